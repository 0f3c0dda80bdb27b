import { createReadStream } from 'node:fs';
import { Refusal } from '../protocol/refusal.js';

const LARGEST_BYTES = 65_536;

/** The text of a small file, such as a token or a key, or with `-` of standard input. */
export async function readSmallText(file: string): Promise<string> {
  let bytes = Buffer.alloc(0);
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > LARGEST_BYTES) break;
    }
  } catch (error) {
    // Its name is not repeated: a token may have been typed in its place.
    throw new Refusal('invalid-request', `The file could not be read (${(error as NodeJS.ErrnoException).code}).`, {
      next: 'Give the path of a file, or - for standard input.',
    });
  }
  if (bytes.length > LARGEST_BYTES)
    throw new Refusal('limit-exceeded', `${file} has over ${LARGEST_BYTES} bytes.`, { next: 'Check the path.' });
  // Windows PowerShell's `>` writes UTF-16.
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes).trim();
}
