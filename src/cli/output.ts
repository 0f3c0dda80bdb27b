import { oneLine, printable, printableJson } from '../protocol/plain-text.js';

export { shellWord } from '../protocol/plain-text.js';

const flags = process.argv.slice(2, process.argv.includes('--') ? process.argv.indexOf('--') : undefined);

/** Read from the arguments themselves, so that it also holds when they fail to parse. */
export const wantsJson = flags.includes('--json');

/** Lines of output. Parts that are false, null or undefined are left out. */
export type Lines = string | false | null | undefined | Lines[];

function joinLines(lines: Lines): string {
  return flatten(lines).join('\n');
}

function flatten(lines: Lines): string[] {
  if (Array.isArray(lines)) return lines.flatMap(flatten);
  return typeof lines === 'string' ? [lines] : [];
}

function write(stream: NodeJS.WriteStream, lines: Lines): void {
  const text = joinLines(lines);
  if (text) stream.write(`${printable(text)}\n`);
}

/** All text for people goes through here or `printError`, which spell out whatever could steer a terminal. */
export function print(lines: Lines): void {
  write(process.stdout, lines);
}

export function printError(lines: Lines): void {
  write(process.stderr, lines);
}

/** A remark beside a result. It goes to standard error, so that `$(landgate …)` holds the result alone. */
export function note(lines: Lines): void {
  if (!wantsJson) printError(lines);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${printableJson(value)}\n`);
}

/** Prints a result: as it is under `--json`, and otherwise as `render` words it. */
export function show<Result>(result: Result, render: (result: Result) => Lines): void {
  if (wantsJson) printJson(result);
  else print(render(result));
}

type Cell = string | number | false | null | undefined;

/** Aligned columns. Every cell is kept to one line, so no cell can pose as another row. */
export function table(rows: Cell[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => (cell || cell === 0 ? oneLine(String(cell)) : '')));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const padded = (cell: string, column: number, row: string[]): string =>
    column === row.length - 1 ? cell : cell.padEnd(widths[column] ?? 0);
  return cells.map((row) => row.map(padded).join('  ').trimEnd());
}

/** A table under headings, or the words for an empty one. */
export function listing(headings: string[], rows: Cell[][], empty: string): string[] {
  return rows.length > 0 ? table([headings, ...rows]) : [empty];
}

/** Labelled values, without those that are missing. */
export function facts(values: Record<string, Cell>): string[] {
  return indent(table(Object.entries(values).filter(([, value]) => value || value === 0)));
}

export function indent(lines: Lines): string[] {
  return flatten(lines).map((line) => line.replace(/^(?=.)/gm, '  '));
}

/** Someone's own words, marked on every line so that they cannot pose as Landgate's. */
export function quoted(text: string | null | undefined): string[] {
  return text
    ? printable(text.trimEnd())
        .split('\n')
        .map((line) => `  | ${line}`)
    : [];
}
