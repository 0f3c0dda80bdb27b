import type { Output } from '../../protocol/client.js';
import { shortCommit } from '../../protocol/ids.js';
import { spelledOut } from '../../protocol/spelled-out.js';
import { indent, type Lines, print, table } from '../output.js';

export type Diff = Output<'read_diff'>;

const COLOURS: Record<string, number> = { '+': 32, '-': 31, '@': 36, d: 1 };

function kindNote({ kind, oldKind }: Diff['files'][number]): string {
  if (kind && oldKind && kind !== oldKind) return `${oldKind} to ${kind}`;
  return kind && kind !== 'file' ? kind : '';
}

export function diffSummary({ candidate, base, commit, files }: Diff): Lines {
  const rows = files.map((file) => [
    file.status,
    file.binary ? 'binary' : `+${file.added} -${file.removed}`,
    kindNote(file),
    file.oldPath && file.oldPath !== file.path ? `${file.oldPath} -> ${file.path}` : file.path,
    file.note && `(${file.note})`,
  ]);
  const count = `${files.length} file${files.length === 1 ? '' : 's'}`;
  return [`${candidate}: ${shortCommit(base)}..${shortCommit(commit)}, ${count}`, indent(table(rows))];
}

export function printDiff(diff: Diff): void {
  print(diffSummary(diff));
  // A carriage return is spelled out even at the end of a line, where it may be the whole change.
  const patch = spelledOut(diff.patch.replaceAll('\r', '\\u{d}'));
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  const paint = (line: string): string => `\x1b[${COLOURS[line.charAt(0)]}m${line}\x1b[m`;
  process.stdout.write(`\n${coloured ? patch.replace(/^([-+@]|diff ).*/gm, paint) : patch}`);
}
