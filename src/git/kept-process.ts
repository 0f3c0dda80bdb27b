import type { Socket } from 'node:net';
import { DEADLINES } from '../protocol/limits.js';
import { repeatIfKilled } from './command-kinds.js';
import { GitFailure } from './git-failure.js';
import { gitPool } from './git-pool.js';
import { type GitOptions, type GitProcess, spawnGit } from './git-process.js';

/** Git frees little while it runs, and holds repacked files open, so no process is kept for longer than this. */
export const LIFE_MS = 60_000;

interface Running {
  git: GitProcess;
  ended: Promise<void>;
  onOutput?: (chunk: Buffer) => void;
  onEnd?: (reason: Error) => void;
}

/**
 * A command that answers request after request on standard input, which spares a spawn for each. It is started when it
 * is needed, and the pool may end it between requests. It exits at the end of its input, so it never outlives this
 * process for long.
 */
export class KeptProcess {
  readonly #gitDir: string;
  readonly #args: string[];
  readonly #options: GitOptions;
  #running: Running | undefined;
  #lastInLine: Promise<unknown> = Promise.resolve();

  constructor(gitDir: string, args: string[], options: GitOptions) {
    this.#gitDir = gitDir;
    this.#args = args;
    this.#options = options;
  }

  async ask(request: string, ending: string): Promise<string> {
    return (await this.askBytes(request, ending)).toString();
  }

  /** Gives the output up to and including `ending`. A failure is thrown only once the process has gone. */
  askBytes(request: string, ending: string): Promise<Buffer> {
    const since = performance.now();
    return this.#inTurn(async () => {
      const release = await gitPool().enter(this.#gitDir, this.#args, { since });
      return repeatIfKilled(this.#args, () => this.#exchange(request, ending)).finally(release);
    });
  }

  /** Resolves once every request so far is answered and the process has gone. */
  end(): Promise<void> {
    return this.#inTurn(() => this.#stop());
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#lastInLine.then(work);
    this.#lastInLine = turn.catch(() => {});
    return turn;
  }

  async #stop(): Promise<void> {
    if (!this.#running) return;
    const { git, ended } = this.#running;
    gitPool().unpark(git);
    holdOpen(git, true);
    git.stop();
    await ended;
  }

  async #exchange(request: string, ending: string): Promise<Buffer> {
    if (this.#running && !gitPool().unpark(this.#running.git)) await this.#stop();
    this.#running ??= this.#launch();
    const running = this.#running;
    const { git } = running;
    const chunks: Buffer[] = [];
    let tail = '';
    holdOpen(git, true);
    await new Promise<void>((resolve, reject) => {
      running.onEnd = reject;
      running.onOutput = (chunk) => {
        chunks.push(chunk);
        tail = (tail + chunk.subarray(-ending.length).toString('latin1')).slice(-ending.length);
        if (tail === ending) resolve();
      };
      git.stdin.write(request);
    }).finally(git.limitTo(DEADLINES.gitCommand));
    running.onOutput = running.onEnd = undefined;
    holdOpen(git, false);
    gitPool().park(git);
    return Buffer.concat(chunks);
  }

  #launch(): Running {
    const git = spawnGit(this.#gitDir, this.#args, this.#options, 'childless');
    const retirement = setTimeout(() => void this.end(), LIFE_MS).unref();
    const ended = git.ended
      .then(({ stderr, status, timedOut }) => new GitFailure(this.#args[0], stderr, status, timedOut))
      .catch((error: Error) => error)
      .then((reason) => {
        clearTimeout(retirement);
        gitPool().unpark(git);
        this.#running = undefined;
        running.onEnd?.(reason);
      });
    const running: Running = { git, ended };
    git.stdout.on('data', (chunk: Buffer) => running.onOutput?.(chunk));
    return running;
  }
}

/** An idle child must not keep a command from exiting. */
export function holdOpen(git: GitProcess, hold: boolean): void {
  const pipes = ([git.stdin, git.stdout, git.stderr] as Socket[]).filter((pipe) => !pipe.destroyed);
  for (const handle of [git, ...pipes]) {
    if (hold) handle.ref();
    else handle.unref();
  }
}
