import { readFileSync } from 'node:fs';
import { Refusal } from '../protocol/refusal.js';

export function unreadable(path: string, error: unknown): Refusal {
  return new Refusal('invalid-business', `${path} cannot be read: ${(error as Error).message}.`, { unreadable: true });
}

/** TextDecoder drops the byte order mark that Windows editors write. */
export function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw unreadable(file, error);
  }
}

function lineAt(text: string, position: number): number {
  return text.slice(0, position).split('\n').length;
}

/** JSON.parse keeps the last of two equal keys, which would drop a rule that its owner believes to be in force. */
function requireDistinctKeys(json: string, source: string): void {
  const objects: Set<string>[] = [];
  for (const { 0: token, 1: quoted, 2: colon, index } of json.matchAll(/("(?:[^"\\]|\\.)*")(\s*:)?|[{}]/g)) {
    if (token === '{') objects.push(new Set());
    if (token === '}') objects.pop();
    if (!quoted || !colon) continue;
    const key: string = JSON.parse(quoted);
    if (objects.at(-1)?.has(key)) {
      throw new Refusal('invalid-business', `${source} repeats the key ${quoted}, on line ${lineAt(json, index)}.`);
    }
    objects.at(-1)?.add(key);
  }
}

export function parseJson(text: string, source: string): unknown {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    // The parser's message can quote the file, which may hold a secret.
    const cause = (error as Error).message.replace(/, (\.\.\.)?".*$/s, '');
    const position = /at position (\d+)/.exec(cause)?.[1];
    const line = position ? `, on line ${lineAt(text, Number(position))}` : '';
    throw new Refusal('invalid-business', `${source} is not JSON in UTF-8${line}: ${cause}.`);
  }
  requireDistinctKeys(text, source);
  return parsed;
}
