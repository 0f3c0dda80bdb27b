import { createHash } from 'node:crypto';
import { Refusal } from './refusal.js';

/** What a page sets aside for its cursor. */
export const CURSOR_BYTES = 48;

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** The nearest place at or before `at` where a UTF-8 character starts. */
export function characterStart(bytes: Buffer, at: number): number {
  let start = at;
  while (start > Math.max(at - 3, 0) && ((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return start;
}

/** How many of the bytes fit in `room` as a JSON string: whole lines if any fit, and always whole characters. */
export function fittingBytes(bytes: Buffer, room: number): number {
  let end = Math.min(bytes.length, room);
  while (end > 0) {
    end = characterStart(bytes, end);
    const size = jsonBytes(bytes.toString('utf8', 0, end)) - '""'.length;
    if (size <= room) break;
    end = Math.floor((end * room) / size);
  }
  if (end <= 0) return 0;
  return end === bytes.length ? end : bytes.lastIndexOf('\n', end - 1) + 1 || end;
}

/** Writes and reads the cursors of one question. A cursor of any other question, or round, is refused. */
export class Cursors {
  readonly #question: string;

  constructor(...question: unknown[]) {
    this.#question = JSON.stringify(question);
  }

  at(...position: number[]): string {
    const check = createHash('sha256').update(`${this.#question}${position.join()}`);
    return [check.digest('hex').slice(0, 10), ...position].join('-');
  }

  /** The position that a cursor holds, or none for the first page. */
  read(cursor: string | null | undefined): number[] {
    if (!cursor) return [];
    const position = cursor.split('-').slice(1).map(Number);
    if (position.every(Number.isSafeInteger) && this.at(...position) === cursor) return position;
    throw new Refusal('invalid-request', 'The cursor is not from this question, or the task has a newer round.', {
      next: 'Repeat the other fields unchanged with each cursor, or start again without one.',
    });
  }
}

interface ListPage<Item> {
  items: Item[];
  cursor: string | null;
}

/** The page of a list that a cursor points at. It holds at least one item, however large. */
export async function listPage<Item>(
  list: AsyncIterable<Item>,
  cursors: Cursors,
  { cursor, pageBytes }: { cursor?: string | null; pageBytes: number },
): Promise<ListPage<Item>> {
  const [start = 0] = cursors.read(cursor);
  const items: Item[] = [];
  let room = pageBytes - 2 * CURSOR_BYTES;
  let seen = 0;
  for await (const item of list) {
    if (seen++ < start) continue;
    room -= jsonBytes(item) + ','.length;
    if (room < 0 && items.length > 0) return { items, cursor: cursors.at(start + items.length) };
    items.push(item);
  }
  return { items, cursor: null };
}
