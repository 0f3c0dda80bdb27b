import { deadlineOf, repeatIfKilled } from './command-kinds.js';
import { gitPool } from './git-pool.js';
import { type GitProcess, spawnGit } from './git-process.js';
import { holdOpen, LIFE_MS } from './kept-process.js';

/** The next git is started once requests have paused for this long, by when a landing has been answered. */
const PAUSE_MS = 30;

interface Next {
  /** Starts the git, and then ends it if no request has come. */
  timer: NodeJS.Timeout;
  git?: GitProcess;
}

const nexts = new Map<string, Next>();

function prepare(key: string, start: () => GitProcess): void {
  if (nexts.has(key)) return;
  const park = (): void => {
    const git = start();
    const leave = (): boolean => gitPool().unpark(git);
    git.ended.then(leave, leave);
    holdOpen(git, false);
    gitPool().park(git);
    next.git = git;
    next.timer = setTimeout(() => take(key)?.stop(), LIFE_MS).unref();
  };
  const parkIfPossible = (): void => {
    try {
      park();
    } catch {
      // The next request starts its own git, and hears why that fails.
      nexts.delete(key);
    }
  };
  const next: Next = { timer: setTimeout(parkIfPossible, PAUSE_MS).unref() };
  nexts.set(key, next);
}

function take(key: string): GitProcess | undefined {
  const { timer, git } = nexts.get(key) ?? {};
  nexts.delete(key);
  clearTimeout(timer);
  return git && gitPool().unpark(git) ? git : undefined;
}

/**
 * For a command that answers only at the end of its input, and so cannot be kept: the next one is started ahead of its
 * request. That takes a fifth off a landing, which misses its target in `scripts/bench` without it.
 */
export function askReadyGit(gitDir: string, args: string[], input: string): Promise<string> {
  const key = [gitDir, ...args].join('\0');
  const start = (): GitProcess => spawnGit(gitDir, args, {}, 'own group');
  const ask = async (git: GitProcess): Promise<string> => {
    const chunks: Buffer[] = [];
    holdOpen(git, true);
    git.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
    git.stdin.end(input);
    await git.succeeded().finally(git.limitTo(deadlineOf(args).seconds));
    prepare(key, start);
    return Buffer.concat(chunks).toString();
  };
  return repeatIfKilled(args, async () => {
    const release = await gitPool().enter(gitDir, args);
    try {
      return await ask(take(key) ?? start());
    } finally {
      release();
    }
  });
}

/** For a repository that is closed: ends the gits that wait in it, and calls off those that are about to start. */
export function endReadyGits(gitDir: string): void {
  for (const key of nexts.keys()) if (key.startsWith(`${gitDir}\0`)) take(key)?.stop();
}
