import { characterStart } from './pages.js';

/** As many whole characters from the start of the text as fit in so many bytes of UTF-8. */
export function firstBytes(text: string, count: number): string {
  const bytes = Buffer.from(text.slice(0, count + 1));
  return bytes.toString('utf8', 0, characterStart(bytes, count));
}
