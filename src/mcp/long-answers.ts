import { z } from 'zod';
import { CURSOR_BYTES, fittingBytes, jsonBytes } from '../protocol/pages.js';
import { parseInput } from '../protocol/parse-input.js';
import { Refusal } from '../protocol/refusal.js';
import type { Fields, Tool } from './tool.js';

/** Codex cuts a tool's result at about 10 KiB. */
export const PAGE_BYTES = 8000;
/** An answer may pass a page by this much, for the notes that are added to it. */
const NOTE_BYTES = 192;
/** No id or cursor is longer, so none is ever cut. */
const LEAST_CHARACTERS = 200;
const CHARACTERS_PER_ITEM = 20;
const KEPT_ANSWERS = 32;

/** Cuts the texts and lists in a value to a length, and adds what it cuts off to `rest`, under its place. */
function shorten(value: unknown, length: number, place: string, rest: string[]): unknown {
  if (typeof value === 'string') {
    if (value.length <= Math.max(length, LEAST_CHARACTERS)) return value;
    const kept = value.slice(0, Math.max(length, LEAST_CHARACTERS)).replace(/[\ud800-\udbff]$/, '');
    rest.push(`--- ${place}, continued ---\n${value.slice(kept.length)}\n`);
    return `${kept}… [cut: see read_more]`;
  }
  if (Array.isArray(value)) {
    const count = Math.ceil(length / CHARACTERS_PER_ITEM);
    const kept = value.slice(0, count).map((item, index) => shorten(item, length, `${place}[${index}]`, rest));
    const lines = value.slice(count).map((item) => `${JSON.stringify(item)}\n`);
    if (lines.length > 0) rest.push(`--- ${place}, ${lines.length} more ---\n${lines.join('')}`);
    return kept;
  }
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, field]) => [key, shorten(field, length, place ? `${place}.${key}` : key, rest)]),
  );
}

const readMoreInput = z.strictObject({ cursor: z.string().describe('The `more` of the previous answer') });

/** Shortens answers that the service cannot page, such as a long spec or message, and keeps the rest for read_more. */
export class LongAnswers {
  readonly #rests = new Map<number, Buffer>();
  #count = 0;

  readonly readMore: Tool = {
    name: 'read_more',
    description:
      'The texts and list items that were cut from an answer which has a `more` field. Call it until `more` is absent, before you act on that answer.',
    readOnly: true,
    input: readMoreInput,
    output: z.object({ text: z.string() }),
    run: async (input) => this.#page(parseInput(readMoreInput, input, 'read_more').cursor),
  };

  fit(answer: object): Fields {
    if (jsonBytes(answer) <= PAGE_BYTES + NOTE_BYTES) return answer as Fields;
    for (let length = PAGE_BYTES; ; length = Math.floor(length * 0.85)) {
      const rest: string[] = [];
      const shortened = shorten(answer, length, '', rest) as Fields;
      if (jsonBytes(shortened) > PAGE_BYTES && length > 1) continue;
      this.#rests.set(++this.#count, Buffer.from(rest.join('')));
      this.#rests.delete(this.#count - KEPT_ANSWERS);
      return { more: `${this.#count}-0`, ...shortened };
    }
  }

  #page(cursor: string): Fields {
    const [, number, offset] = /^(\d+)-(\d+)$/.exec(cursor) ?? [];
    const rest = this.#rests.get(Number(number))?.subarray(Number(offset));
    if (!rest?.length) {
      throw new Refusal('not-found', 'No answer is kept under that cursor.', { next: 'Ask the first question again.' });
    }
    const length = fittingBytes(rest, PAGE_BYTES - CURSOR_BYTES);
    const text = rest.toString('utf8', 0, length);
    return length < rest.length ? { more: `${number}-${Number(offset) + length}`, text } : { text };
  }
}
