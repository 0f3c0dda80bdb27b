import { parsePatch, type StructuredPatchHunk } from 'diff';
import { printable } from '../../protocol/plain-text.js';
import { spelledOut } from '../../protocol/spelled-out.js';

export interface DiffLine {
  kind: 'added' | 'removed' | 'kept';
  old?: number;
  new?: number;
  text: string;
  /** Something about how the line ends that would otherwise be invisible. */
  ending?: 'CRLF' | 'no newline';
}

/** A hunk, or a slice of a long one: the unit that is drawn and highlighted at once. */
export interface Block {
  heading?: string;
  lines: DiffLine[];
}

const BLOCK_LINES = 250;

function linesOf(hunk: StructuredPatchHunk): DiffLine[] {
  const lines: DiffLine[] = [];
  let { oldStart, newStart } = hunk;
  for (const raw of hunk.lines) {
    const previous = lines.at(-1);
    if (raw.startsWith('\\') && previous) {
      previous.ending = 'no newline';
      continue;
    }
    const kind = raw.startsWith('+') ? 'added' : raw.startsWith('-') ? 'removed' : 'kept';
    const crlf = raw.endsWith('\r');
    lines.push({
      kind,
      old: kind === 'added' ? undefined : oldStart++,
      new: kind === 'removed' ? undefined : newStart++,
      text: spelledOut(raw.slice(1, crlf ? -1 : undefined)),
      ending: crlf ? 'CRLF' : undefined,
    });
  }
  return lines;
}

export function blocksOf(patch: string): Block[] {
  const headings = patch.match(/(?<=\n)@@ [^\n]*/g) ?? [];
  const hunks = parsePatch(patch).flatMap((file) => file.hunks.map(linesOf));
  const all = hunks.flat();
  // In a file that uses CRLF throughout, the marks would say nothing.
  if (all.every((line) => line.ending)) for (const line of all) if (line.ending === 'CRLF') line.ending = undefined;
  return hunks.flatMap((lines, hunk) =>
    Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, slice) => ({
      heading: slice === 0 ? printable(headings[hunk]?.trimEnd() ?? '') : undefined,
      lines: lines.slice(slice * BLOCK_LINES, (slice + 1) * BLOCK_LINES),
    })),
  );
}

export type Pair = [left: DiffLine | undefined, right: DiffLine | undefined];

/** Rows for two columns: each run of removed lines stands beside the added lines that follow it. */
export function pairLines(lines: DiffLine[]): Pair[] {
  const pairs: Pair[] = [];
  let unmatched = 0;
  for (const line of lines) {
    if (line.kind === 'removed') pairs.push([line, undefined]);
    else if (line.kind === 'added') {
      pairs[unmatched] = [pairs[unmatched]?.[0], line];
      unmatched++;
    } else unmatched = pairs.push([line, line]);
  }
  return pairs;
}
