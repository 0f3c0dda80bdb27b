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

/** Lines of the new version, both ends included. `to` is infinite until the file's length is known. */
export interface Range {
  from: number;
  to: number;
}

/** What is to be shown around the hunks. */
export interface Context {
  /** The lines of the new version, once they have been read. */
  lines?: string[];
  shown: Range[];
}

/** Lines that follow each other: the unit that is drawn and highlighted at once. */
export interface Block {
  /** The hidden lines before it. Those at the end of the file have a block with no lines. */
  gap?: Range;
  heading?: string;
  lines: DiffLine[];
}

const BLOCK_LINES = 250;
/** Git ends a hunk with this many kept lines, unless the file ends sooner. */
const KEPT_AROUND = 3;

function lineOf(raw: string, place: Omit<DiffLine, 'text' | 'ending'>): DiffLine {
  const crlf = raw.endsWith('\r');
  return { ...place, text: spelledOut(crlf ? raw.slice(0, -1) : raw), ending: crlf ? 'CRLF' : undefined };
}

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
    const old = kind === 'added' ? undefined : oldStart++;
    lines.push(lineOf(raw.slice(1), { kind, old, new: kind === 'removed' ? undefined : newStart++ }));
  }
  return lines;
}

/** Whether lines may follow the last hunk. */
export function mayGoOn(patch: string): boolean {
  const last = patch.split('\n').slice(-KEPT_AROUND - 1, -1);
  return !patch.includes('\n@@ ') || last.every((row) => row.startsWith(' '));
}

/** Cuts a file's lines into blocks as they are added. */
class Blocks {
  readonly #blocks: Block[] = [];
  #gap?: Range;

  add(line: DiffLine, heading?: string): void {
    const last = this.#blocks.at(-1);
    if (last && !this.#gap && !heading && last.lines.length < BLOCK_LINES) last.lines.push(line);
    else this.#blocks.push({ gap: this.#gap, heading, lines: [line] });
    this.#gap = undefined;
  }

  /** Unchanged lines. `shift` leads from their new numbers to their old ones. */
  addKept({ from, to }: Range, shift: number, { lines, shown }: Context): void {
    if (!lines) this.#gap = from <= to ? { from, to } : undefined;
    for (const [index, raw] of lines?.slice(from - 1, to).entries() ?? []) {
      const number = from + index;
      if (shown.some((range) => range.from <= number && number <= range.to))
        this.add(lineOf(raw, { kind: 'kept', old: number + shift, new: number }));
      else this.#gap = { from: this.#gap?.from ?? number, to: number };
    }
  }

  /** Whether the next line goes on from the last. */
  get joins(): boolean {
    return this.#blocks.length > 0 && !this.#gap;
  }

  end(): Block[] {
    return this.#gap ? [...this.#blocks, { gap: this.#gap, lines: [] }] : this.#blocks;
  }
}

/** Without a context, the patch is taken to be all that there is. */
export function blocksOf(patch: string, context?: Context): Block[] {
  const headings = patch.match(/(?<=\n)@@ [^\n]*/g) ?? [];
  const hunks = parsePatch(patch).flatMap((file) => file.hunks);
  const blocks = new Blocks();
  let [next, shift] = [1, 0];
  for (const [index, hunk] of hunks.entries()) {
    if (context) blocks.addKept({ from: next, to: hunk.newStart - 1 }, shift, context);
    const heading = context && blocks.joins ? undefined : printable(headings[index]?.trimEnd() ?? '');
    for (const [at, line] of linesOf(hunk).entries()) blocks.add(line, at === 0 ? heading : undefined);
    next = hunk.newStart + hunk.newLines;
    shift = hunk.oldStart + hunk.oldLines - next;
  }
  if (context && mayGoOn(patch)) blocks.addKept({ from: next, to: Number.POSITIVE_INFINITY }, shift, context);
  const ended = blocks.end();
  const all = ended.flatMap(({ lines }) => lines);
  // In a file that uses CRLF throughout, the marks would say no more than its header does.
  if (all.every((line) => line.ending)) for (const line of all) if (line.ending === 'CRLF') line.ending = undefined;
  return ended;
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
