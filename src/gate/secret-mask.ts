const MASK = '***';

/** Shorter parts of a secret, such as the `true` in `DEBUG=true`, would be masked all over a log. */
const SHORTEST_PART = 6;

/** The parts of a secret that a program may print alone: each line, and each value in `KEY=value` or `"key": "value"`. */
export function partsOfSecret(secret: string): string[] {
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  const values = lines.map((line) => /[=:]\s*(.*)$/.exec(line)?.[1] ?? '');
  const bare = values.map((value) => /^(["'])(.*?)\1/.exec(value)?.[2] ?? value.replace(/\s+#.*/, ''));
  return [...lines, ...bare].filter((part) => part.length >= SHORTEST_PART);
}

/** Masks secrets in a stream of bytes, wherever its chunks end. Bytes are held as latin1, one to a character. */
export class SecretMask {
  readonly #secrets: string[];
  readonly #pattern: RegExp;
  #held = '';

  constructor(secrets: string[]) {
    this.#secrets = [...new Set(secrets)]
      .filter(Boolean)
      .map((secret) => Buffer.from(secret).toString('latin1'))
      .sort((one, other) => other.length - one.length);
    this.#pattern = new RegExp(this.#secrets.map((secret) => secret.replace(/[^\w\s]/g, '\\$&')).join('|'), 'g');
  }

  /** What can be shown so far. An ending that may be the start of a secret is held back. */
  push(chunk: Buffer): Buffer {
    if (this.#secrets.length === 0) return chunk;
    const text = this.#held + chunk.toString('latin1');
    return this.#release(text, Math.min(...this.#secrets.map((secret) => unfinishedAt(text, secret))));
  }

  /** What was held back, once no more is coming. */
  flush(): Buffer {
    return this.#release(this.#held, this.#held.length);
  }

  #release(text: string, upTo: number): Buffer {
    let shown = '';
    let done = 0;
    for (const match of text.matchAll(this.#pattern)) {
      if (match.index >= upTo) break;
      shown += text.slice(done, match.index) + MASK;
      done = match.index + match[0].length;
    }
    this.#held = text.slice(Math.max(done, upTo));
    return Buffer.from(shown + text.slice(done, upTo), 'latin1');
  }
}

/** Where the text ends in only the start of the secret; the text's length if it does not. */
function unfinishedAt(text: string, secret: string): number {
  let index = text.indexOf(secret.charAt(0), text.length - secret.length + 1);
  while (index !== -1 && !secret.startsWith(text.slice(index))) index = text.indexOf(secret.charAt(0), index + 1);
  return index === -1 ? text.length : index;
}
