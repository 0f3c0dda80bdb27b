import { readFileSync } from 'node:fs';
import { Refusal } from '../../protocol/refusal.js';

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

/** V8 gives either a position, or the token with the text around it: up to ten characters on each side. */
function faultPosition(message: string, text: string): number | undefined {
  const [, token = '', cut, around] = /^Unexpected token '(.)', (\.\.\.)?"(.*)"(?:\.\.\.)? is not/s.exec(message) ?? [];
  if (around) return text.indexOf(around) + (cut ? 10 : around.indexOf(token));
  const position = /at position (\d+)/.exec(message)?.[1];
  return position ? Number(position) : undefined;
}

export function parseJson(text: string, source: string): unknown {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = faultPosition(message, text);
    const line = position === undefined ? '' : `, on line ${lineAt(text, position)}`;
    // The parser's message can quote the file, which may hold a secret.
    const cause = message.replace(/, (\.\.\.)?".*$/s, '');
    throw new Refusal('invalid-business', `${source} is not valid JSON${line}: ${cause}.`);
  }
  requireDistinctKeys(text, source);
  return parsed;
}
