import { createHash } from 'node:crypto';
import type { ChangedFile } from '../../protocol/operations/reading.js';
import { type Comparison, compareVersions, type Pair } from './compare-versions.js';
import type { FileChange } from './file-changes.js';
import { headerPath, shownPath } from './file-names.js';
import { hugeNote, NUL_NOTE } from './notes.js';
import { kindOf } from './tree-entries.js';

export interface FilePatch {
  file: Omit<ChangedFile, 'generated'>;
  patch: Buffer;
}

/** No larger version is compared, and one batch takes in no more, which bounds the memory that a page needs. */
export const HUGE_BYTES = 4 * 1024 * 1024;

const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed', T: 'retyped' };

function largest({ before, after }: Pair): number {
  return before?.object === after?.object ? 0 : Math.max(before?.bytes ?? 0, after?.bytes ?? 0);
}

/** As in git's own patches, a file that changes its type is deleted and added. */
function pairsOf({ letter, before, after }: FileChange): Pair[] {
  return letter === 'T' ? [{ before }, { after }] : [{ before, after }];
}

function header(change: FileChange, { before, after }: Pair, { binary, hunks }: Comparison): string {
  const [from, to] = [headerPath('a/', before?.name ?? change.name), headerPath('b/', change.name)];
  const lines = [`diff --git ${from} ${to}`];
  if (!before) lines.push(`new file mode ${after?.mode}`);
  else if (!after) lines.push(`deleted file mode ${before.mode}`);
  else if (before.mode !== after.mode) lines.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  if (before && change.letter === 'R') {
    lines.push(`similarity index ${change.similarity}%`);
    lines.push(`rename from ${headerPath('', before.name)}`, `rename to ${headerPath('', change.name)}`);
  }
  if (before?.object !== after?.object) {
    const objects = [before, after].map((version) => version?.object.slice(0, 7) ?? '0000000').join('..');
    lines.push(`index ${objects}${before?.mode === after?.mode ? ` ${after?.mode}` : ''}`);
  }
  const [minus, plus] = [before ? from : '/dev/null', after ? to : '/dev/null'];
  // A tab tells `patch` where a name with a space ends.
  const label = (name: string): string => (name.includes(' ') ? `${name}\t` : name);
  if (binary) lines.push(`Binary files ${minus} and ${plus} differ`);
  if (hunks) lines.push(`--- ${label(minus)}`, `+++ ${label(plus)}`);
  return `${lines.join('\n')}\n`;
}

function countLines(hunks: string, sign: '+' | '-'): number {
  let count = 0;
  for (let at = hunks.indexOf(`\n${sign}`); at >= 0; at = hunks.indexOf(`\n${sign}`, at + 1)) count++;
  return count;
}

/** Long enough that no author can make two changes with the same one. */
function digestOf({ before, after }: FileChange): string {
  const versions = [before, after].map((version) => version && [shownPath(version.name), version.mode, version.object]);
  return createHash('sha256').update(JSON.stringify(versions)).digest('base64url').slice(0, 27);
}

function filePatch(change: FileChange, pairs: Pair[], comparisons: Map<Pair, Comparison>): FilePatch {
  const { before, after } = change;
  const notes = change.note ? [change.note] : [];
  const pieces: Buffer[] = [];
  const counts = { binary: false, added: 0, removed: 0 };
  for (const pair of pairs) {
    const huge = largest(pair) > HUGE_BYTES;
    const comparison = comparisons.get(pair) ?? { binary: huge, hunks: '' };
    pieces.push(Buffer.from(header(change, pair, comparison)), Buffer.from(comparison.hunks, 'latin1'));
    counts.added += countLines(comparison.hunks, '+');
    counts.removed += countLines(comparison.hunks, '-');
    if (comparison.binary) {
      const note = huge ? hugeNote(largest(pair)) : NUL_NOTE;
      counts.binary = true;
      notes.push(note);
      pieces.push(Buffer.from(`# ${note}\n`));
    }
  }
  const file = {
    path: shownPath(change.name),
    oldPath: before && change.letter === 'R' ? shownPath(before.name) : null,
    status: STATUSES[change.letter] ?? 'modified',
    kind: after ? kindOf(after.mode) : null,
    oldKind: before ? kindOf(before.mode) : null,
    ...counts,
    digest: digestOf(change),
    note: notes.join(' ') || null,
  };
  return { file, patch: Buffer.concat(pieces) };
}

function* batches(changes: FileChange[], size: number): Generator<FileChange[]> {
  let batch: FileChange[] = [];
  let bytes = 0;
  for (const change of changes) {
    batch.push(change);
    bytes += largest(change);
    if (batch.length < size && bytes < HUGE_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** The patch of each change, in git's format, made a batch at a time as the caller reads on. */
export async function* filePatches(
  gitDir: string,
  changes: FileChange[],
  { batchSize, asText }: { batchSize: number; asText: boolean },
): AsyncGenerator<FilePatch> {
  for (const batch of batches(changes, batchSize)) {
    const paired = batch.map((change) => ({ change, pairs: pairsOf(change) }));
    const small = paired.flatMap(({ pairs }) => pairs).filter((pair) => largest(pair) <= HUGE_BYTES);
    const comparisons = await compareVersions(gitDir, small, asText);
    for (const { change, pairs } of paired) yield filePatch(change, pairs, comparisons);
  }
}
