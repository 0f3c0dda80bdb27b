import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { CLEAN_CONFIG, CLEAN_ENV } from './clean-environment.js';
import { GitFailure } from './git-failure.js';
import { gitPool } from './git-pool.js';

/** How long git has to clear up after itself. */
const GRACE_MS = 2000;
const LOOKS_PER_SILENCE = 8;
const STDERR_LENGTH = 1024 * 1024;

/** A time in which no byte goes to git or is taken from it. */
export interface Silence {
  seconds: number;
  /** While this is true, git is waiting for the service. */
  excused?(): boolean;
  /** Gives git a reason to end by itself, shortly before it is stopped. */
  hangUp?(): void;
}

export interface GitOptions {
  env?: Record<string, string | undefined>;
  config?: Record<string, string>;
  cwd?: string;
  /** What the child gets as descriptors 3 and up. */
  descriptors?: (number | 'pipe' | 'ignore')[];
  signal?: AbortSignal;
  /** A silence this long counts as a deadline passed. */
  silence?: Silence;
}

export interface Ending {
  /** Null after a signal. */
  status: number | null;
  stderr: string;
  timedOut: boolean;
}

export interface GitProcess extends ChildProcessWithoutNullStreams {
  /** Settles once git has gone and its pipes are closed. It rejects only if git could not be started. */
  ended: Promise<Ending>;
  /** Gives the status if that is 0 or one of `answers`, and else throws. */
  succeeded(answers?: number[]): Promise<number>;
  /** Sets a deadline, and returns the way to lift it. */
  limitTo(seconds: number): () => void;
  /** Ends git and its children, and discards what they have yet to say. */
  stop(): void;
}

/** Git leaves its children running when it is killed, so a command that may have some leads a process group. */
type Grouping = 'own group' | 'childless';

const isReaped = (child: ChildProcessWithoutNullStreams): boolean => (child.exitCode ?? child.signalCode) !== null;

function terminate(child: ChildProcessWithoutNullStreams, grouping: Grouping): void {
  const send = (signal: NodeJS.Signals): void => {
    // Until git is reaped, neither its id nor its group's can be another's.
    if (!child.pid || isReaped(child)) return;
    try {
      process.kill(grouping === 'own group' ? -child.pid : child.pid, signal);
    } catch {
      // macOS refuses a signal to a group whose members have all exited.
    }
  };
  // On SIGTERM git removes its lock files. A process that is suspended hears it only once it continues.
  send('SIGTERM');
  send('SIGCONT');
  const impatience = setTimeout(() => send('SIGKILL'), GRACE_MS).unref();
  child.once('close', () => clearTimeout(impatience));
  for (const pipe of child.stdio) pipe?.destroy();
}

/** Returns the way to stop watching. */
function watchSilence(child: ChildProcessWithoutNullStreams, silence: Silence, onSilent: () => void): () => void {
  const pipes = [child.stdin, child.stdout, child.stderr] as Socket[];
  let [bytes, quietLooks] = [0, 0];
  const timer = setTimeout(
    () => {
      const now = pipes.reduce((sum, pipe) => sum + pipe.bytesRead + (pipe.bytesWritten ?? 0), 0);
      quietLooks = now !== bytes || silence.excused?.() ? 0 : quietLooks + 1;
      bytes = now;
      if (quietLooks < LOOKS_PER_SILENCE) timer.refresh();
      else onSilent();
    },
    (silence.seconds * 1000) / LOOKS_PER_SILENCE,
  );
  return () => clearTimeout(timer);
}

/** The only spawn of git for the service. Its caller holds a place in the pool, and sets a deadline. */
export function spawnGit(gitDir: string, args: string[], options: GitOptions, grouping: Grouping): GitProcess {
  const { signal, silence } = options;
  signal?.throwIfAborted();
  gitPool().makeRoom();
  const config = Object.entries({ ...CLEAN_CONFIG, ...options.config }).flatMap((entry) => ['-c', entry.join('=')]);
  const child = spawn('git', [...config, ...args], {
    cwd: options.cwd,
    env: { PATH: process.env.PATH, GIT_DIR: gitDir, ...CLEAN_ENV, ...options.env },
    stdio: ['pipe', 'pipe', 'pipe', ...(options.descriptors ?? [])],
    detached: grouping === 'own group',
  }) as ChildProcessWithoutNullStreams;
  // Out of descriptors, Node gives a child no pipes, and emits the error later.
  child.on('error', () => {});
  if (!child.stdin) throw Object.assign(new Error('Too many files are open to start git.'), { code: 'EMFILE' });
  // A git that exits without reading all its input says why in its status.
  child.stdin.on('error', () => {});
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    if (stderr.length < STDERR_LENGTH) stderr += chunk;
  });

  let over = false;
  let overdue: string | undefined;
  const stop = (): void => {
    if (!over) terminate(child, grouping);
    over = true;
  };
  const limitTo = (seconds: number): (() => void) => {
    const timer = setTimeout(() => {
      overdue ??= `Git did not finish within ${seconds} seconds.`;
      stop();
    }, seconds * 1000);
    return () => clearTimeout(timer);
  };
  const onSilent = (): void => {
    overdue ??= `Git was silent for ${silence?.seconds} seconds.`;
    silence?.hangUp?.();
    setTimeout(stop, silence?.hangUp ? GRACE_MS : 0).unref();
  };
  const stopWatching = silence && watchSilence(child, silence, onSilent);
  signal?.addEventListener('abort', stop);

  const ended = once(child, 'close')
    .then(([status]): Ending => ({ status, stderr: overdue ?? stderr.trim(), timedOut: overdue !== undefined }))
    .finally(() => {
      over = true;
      stopWatching?.();
      signal?.removeEventListener('abort', stop);
    });
  ended.catch(() => {});
  const succeeded = async (answers: number[] = []): Promise<number> => {
    const { status, stderr: said, timedOut } = await ended;
    signal?.throwIfAborted();
    // Git 2.39 takes a tree that is missing, as after a prune, for an empty one, and merges on.
    const isWrong = timedOut || (args[0] === 'merge-tree' && /^error: Could not read /m.test(said));
    if (!isWrong && status !== null && (status === 0 || answers.includes(status))) return status;
    throw new GitFailure(args[0], said, status, timedOut);
  };
  return Object.assign(child, { ended, succeeded, limitTo, stop });
}
