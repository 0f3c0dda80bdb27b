import { type CommandOptions, startGitInTurn } from '../start-git.js';

export const NUL = 0;
export const NEWLINE = 10;

/** Git's output, read piece by piece. It holds no more than one chunk and what the caller asks to keep. */
export class GitOutput {
  #chunk: Buffer = Buffer.alloc(0);
  readonly #chunks: AsyncIterator<Buffer>;
  /** How many bytes have been read or skipped. */
  position = 0;

  constructor(chunks: AsyncIterator<Buffer>) {
    this.#chunks = chunks;
  }

  async ended(): Promise<boolean> {
    if (this.#chunk.length > 0) return false;
    const next = await this.#chunks.next();
    if (!next.done) this.#chunk = next.value;
    return next.done === true;
  }

  /** The next bytes, which stay unread. */
  async peek(count: number): Promise<Buffer> {
    const bytes = await this.read(count);
    this.#chunk = Buffer.concat([bytes, this.#chunk]);
    this.position -= bytes.length;
    return bytes;
  }

  async read(count: number): Promise<Buffer> {
    const end = this.position + count;
    const pieces: Buffer[] = [];
    while (this.position < end && !(await this.ended())) pieces.push(this.#take(end - this.position));
    return Buffer.concat(pieces);
  }

  async skip(count: number): Promise<void> {
    const end = this.position + count;
    while (this.position < end && !(await this.ended())) this.#take(end - this.position);
  }

  /** Reads past the next delimiter, and returns the first `keep` bytes of what came before it. */
  async field(delimiter: number, keep = Number.POSITIVE_INFINITY): Promise<Buffer> {
    const pieces: Buffer[] = [];
    let room = keep;
    while (!(await this.ended())) {
      const at = this.#chunk.indexOf(delimiter);
      const piece = this.#take(at < 0 ? this.#chunk.length : at);
      if (room > 0) pieces.push(piece.subarray(0, room));
      room -= piece.length;
      if (at >= 0) {
        this.#take(1);
        break;
      }
    }
    return Buffer.concat(pieces);
  }

  #take(count: number): Buffer {
    const piece = this.#chunk.subarray(0, count);
    this.#chunk = this.#chunk.subarray(piece.length);
    this.position += piece.length;
    return piece;
  }
}

/** Runs git for as long as `use` reads from it. A failure of git is thrown where its output ends. */
export async function readGit<Result>(
  gitDir: string,
  args: string[],
  use: (output: GitOutput) => Promise<Result>,
  { answers = [], input, ...options }: CommandOptions = {},
): Promise<Result> {
  const git = await startGitInTurn(gitDir, args, options);
  git.stdin.end(input);
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* git.stdout;
    } finally {
      // The output of a git that was stopped breaks off, and its ending says why.
      await git.succeeded(answers);
    }
  }
  try {
    return await use(new GitOutput(chunks()));
  } finally {
    git.stop();
  }
}
