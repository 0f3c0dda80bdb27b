import type { PatchedFile } from './attach-patches.js';

/** A symbolic link or a run bit matters to a reviewer, and shows in no line of the patch. */
export function kindMark({ kind, oldKind }: PatchedFile): string | null {
  if (kind && oldKind && kind !== oldKind) return `${oldKind} → ${kind}`;
  return kind === 'file' ? null : kind;
}

/** How the lines of the patch end on each side, unless that is LF on both. */
export function endingsMark({ patch }: Pick<PatchedFile, 'patch'>): string | null {
  if (!patch.includes('\r\n')) return null;
  const rows = patch.slice(patch.indexOf('\n@@ ')).split('\n');
  const [before, after] = ['-', '+'].map((sign) => {
    const ended = rows.filter((row, at) => [' ', sign].includes(row.charAt(0)) && !rows[at + 1]?.startsWith('\\'));
    const endings = new Set(ended.map((row) => (row.endsWith('\r') ? 'CRLF' : 'LF')));
    return [...endings].toSorted().join(' and ');
  });
  const mark = before && after && before !== after ? `${before} → ${after}` : after || before;
  return mark && mark !== 'LF' ? mark : null;
}
