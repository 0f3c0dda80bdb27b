import { createReadStream, existsSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';

/** A line as a terminal would leave it: without colours, and with only the last state of a progress bar. */
function shown(line: string): string {
  const plain = stripVTControlCharacters(line).trimEnd();
  return plain.slice(plain.lastIndexOf('\r') + 1);
}

/** A log's lines, a few at a time, so that other work goes on between them. `LogWriter` bounds the log's size. */
export async function* logLines(path: string): AsyncGenerator<string[]> {
  if (!existsSync(path)) return;
  let unfinished = '';
  for await (const chunk of createReadStream(path, 'utf8') as AsyncIterable<string>) {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    yield lines.map(shown);
  }
  if (unfinished) yield [shown(unfinished)];
}

const LONGEST_LINE = 300;

/** Cuts a long line down to the part around `index`. */
export function shortLine(line: string, index = 0): string {
  if (line.length <= LONGEST_LINE) return line;
  const start = Math.max(0, index - LONGEST_LINE / 3);
  const end = start + LONGEST_LINE;
  // A cut may fall inside a character, and UTF-8 has no halves.
  return Buffer.from(`${start > 0 ? '…' : ''}${line.slice(start, end)}${end < line.length ? '…' : ''}`).toString();
}
