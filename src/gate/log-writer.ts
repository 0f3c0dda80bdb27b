import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { SecretMask } from './secret-mask.js';

const MIB = 1024 * 1024;
export const LOG_START_BYTES = 8 * MIB;
export const LOG_END_BYTES = MIB;
const TAIL_BYTES = 4000;
const NEWLINE = 0x0a;

/**
 * Writes one run's log. Its start goes to disk as it comes. Past that only the end is kept, in a ring that is written
 * on close. Writes are synchronous, so that a program which prints fast waits for the disk and fills no queue.
 */
export class LogWriter {
  /** The first write that failed. Output is still taken after it, so that no step blocks. */
  failure: Error | undefined;
  readonly #file: number;
  readonly #mask: SecretMask;
  readonly #ring = Buffer.allocUnsafe(LOG_END_BYTES);
  readonly #startBytes: number;
  #total = 0;

  constructor(path: string, secrets: string[], startBytes = LOG_START_BYTES) {
    this.#startBytes = startBytes;
    mkdirSync(dirname(path), { recursive: true });
    this.#file = openSync(path, 'a', 0o600);
    this.#mask = new SecretMask(secrets);
  }

  write(chunk: Buffer | string): void {
    this.#keep(this.#mask.push(typeof chunk === 'string' ? Buffer.from(chunk) : chunk));
  }

  /** A line of Landgate's own. */
  note(text: string): void {
    this.#keep(this.#mask.flush());
    const midLine = this.#total > 0 && this.#last(1)[0] !== NEWLINE;
    this.write(Buffer.from(`${midLine ? '\n' : ''}landgate: ${text}\n`));
  }

  /** The last lines, without colours. */
  tail(): string {
    const text = stripVTControlCharacters(this.#last(TAIL_BYTES).toString()).trimEnd();
    const firstBreak = text.indexOf('\n');
    return this.#total > TAIL_BYTES && firstBreak < text.length / 2 ? text.slice(firstBreak + 1) : text;
  }

  close(): void {
    this.#keep(this.#mask.flush());
    const unwritten = this.#total - this.#startBytes;
    if (unwritten > LOG_END_BYTES) this.#store(`landgate: ${unwritten - LOG_END_BYTES} bytes are left out here\n`);
    if (unwritten > 0) this.#store(this.#last(unwritten));
    closeSync(this.#file);
  }

  #keep(bytes: Buffer): void {
    const room = this.#startBytes - this.#total;
    if (room >= 0) this.#store(bytes.subarray(0, room));
    if (room >= 0 && bytes.length > room)
      this.#store('\nlandgate: the log is full; its end follows when the run ends\n');
    for (let copied = 0; copied < bytes.length; ) {
      copied += bytes.copy(this.#ring, (this.#total + copied) % LOG_END_BYTES, copied);
    }
    this.#total += bytes.length;
  }

  #last(count: number): Buffer {
    const end = this.#total % LOG_END_BYTES;
    const start = end - Math.min(count, this.#total, LOG_END_BYTES);
    if (start >= 0) return this.#ring.subarray(start, end);
    return Buffer.concat([this.#ring.subarray(start), this.#ring.subarray(0, end)]);
  }

  #store(data: Buffer | string): void {
    try {
      writeFileSync(this.#file, data);
    } catch (error) {
      this.failure ??= error as Error;
    }
  }
}
