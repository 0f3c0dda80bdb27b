import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { GitFailure } from './git-failure.js';

/** Git frees little while it runs, and holds repacked files open, so no process is kept for longer than this. */
const LIFE_MS = 60_000;

interface Running {
  child: ChildProcessWithoutNullStreams;
  ended: Promise<void>;
  onOutput?: (chunk: Buffer) => void;
  onEnd?: (reason: Error) => void;
}

/**
 * A command that answers request after request on standard input, which spares a spawn for each. It is started
 * when it is needed. It exits at the end of its input, so it never outlives this process for long.
 */
export class KeptProcess {
  readonly #start: () => ChildProcessWithoutNullStreams;
  readonly #command: string | undefined;
  #running: Running | undefined;
  #lastInLine: Promise<unknown> = Promise.resolve();

  /** `command` names it in a failure. */
  constructor(command: string | undefined, start: () => ChildProcessWithoutNullStreams) {
    this.#start = start;
    this.#command = command;
  }

  async ask(request: string, ending: string): Promise<string> {
    return (await this.askBytes(request, ending)).toString();
  }

  /** Gives the output up to and including `ending`. A failure is thrown only once the process has gone. */
  askBytes(request: string, ending: string): Promise<Buffer> {
    return this.#inTurn(async () => {
      this.#running ??= this.#launch();
      const running = this.#running;
      const chunks: Buffer[] = [];
      let tail = '';
      holdOpen(running.child, true);
      await new Promise<void>((resolve, reject) => {
        running.onEnd = reject;
        running.onOutput = (chunk) => {
          chunks.push(chunk);
          tail = (tail + chunk.subarray(-ending.length).toString('latin1')).slice(-ending.length);
          if (tail === ending) resolve();
        };
        running.child.stdin.write(request);
      });
      holdOpen(running.child, false);
      return Buffer.concat(chunks);
    });
  }

  /** Resolves once every request so far is answered and the process has gone. */
  end(): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#running) return;
      const { child, ended } = this.#running;
      holdOpen(child, true);
      child.stdin.end();
      await ended;
    });
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.#lastInLine.then(work);
    this.#lastInLine = turn.catch(() => {});
    return turn;
  }

  #launch(): Running {
    const child = this.#start();
    // Out of descriptors, Node gives a child no pipes and emits the error later, when the next line has thrown.
    child.on('error', () => {});
    // A child that has gone says why in its status.
    child.stdin.on('error', () => {});
    const retirement = setTimeout(() => void this.end(), LIFE_MS).unref();
    const ended = Promise.all([text(child.stderr), once(child, 'close')])
      .then(([stderr, [status]]) => new GitFailure(this.#command, stderr.trim(), status))
      .catch((error: Error) => error)
      .then((reason) => {
        clearTimeout(retirement);
        this.#running = undefined;
        running.onEnd?.(reason);
      });
    const running: Running = { child, ended };
    child.stdout.on('data', (chunk: Buffer) => running.onOutput?.(chunk));
    return running;
  }
}

/** An idle child must not keep a command from exiting. */
function holdOpen(child: ChildProcessWithoutNullStreams, hold: boolean): void {
  for (const handle of [child, child.stdin as Socket, child.stdout as Socket, child.stderr as Socket]) {
    if (hold) handle.ref();
    else handle.unref();
  }
}
