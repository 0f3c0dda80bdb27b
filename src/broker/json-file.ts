import { readFileSync } from 'node:fs';
import { Refusal } from '../protocol/refusal.js';

/** TextDecoder drops the byte order mark that Windows editors write. */
export function readText(file: string): string {
  try {
    return new TextDecoder().decode(readFileSync(file));
  } catch (error) {
    throw new Refusal('invalid-business', `${file} cannot be read: ${(error as Error).message}.`, { unreadable: true });
  }
}

export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's message can quote the file, which may hold a secret.
    const cause = (error as Error).message.replace(/, (\.\.\.)?".*$/s, '');
    const position = /at position (\d+)/.exec(cause)?.[1];
    const line = position ? `, on line ${text.slice(0, Number(position)).split('\n').length}` : '';
    throw new Refusal('invalid-business', `${source} is not JSON in UTF-8${line}: ${cause}.`);
  }
}
