import { deadlineOf, kindOf, repeatIfKilled } from './command-kinds.js';
import { gitPool } from './git-pool.js';
import { type GitOptions, type GitProcess, spawnGit } from './git-process.js';

export { EMPTY_TREE } from './clean-environment.js';
export type { GitOptions };

export interface CommandOptions extends GitOptions {
  input?: string | Buffer;
  /** Exit statuses, besides 0, that are answers and not failures. */
  answers?: number[];
}

interface TurnOptions extends GitOptions {
  /** In place of `signal`: it ends the wait for a place, and leaves alone a git that has started. */
  unwanted?: AbortSignal;
}

export interface GitResult {
  status: number;
  stdout: Buffer;
}

function startIn(release: () => void, gitDir: string, args: string[], options: GitOptions): GitProcess {
  try {
    const { seconds, silence } = deadlineOf(args);
    const git = spawnGit(gitDir, args, { silence, ...options }, 'own group');
    const lift = git.limitTo(seconds);
    void git.ended.finally(lift).then(release, release);
    return git;
  } catch (error) {
    release();
    throw error;
  }
}

/** Starts git once the pool has a place for it. Hooks are off unless `config` names their folder. */
export async function startGitInTurn(gitDir: string, args: string[], options: TurnOptions = {}): Promise<GitProcess> {
  const release = await gitPool().enter(gitDir, args, { signal: options.unwanted ?? options.signal });
  return startIn(release, gitDir, args, options);
}

/** Starts git at once, also in a full pool. It is for the second half of a pipeline, whose first half holds a place. */
export function startGit(gitDir: string, args: string[], options: GitOptions = {}): GitProcess {
  return startIn(gitPool().take(gitDir, kindOf(args)), gitDir, args, options);
}

export function runGit(gitDir: string, args: string[], options: CommandOptions = {}): Promise<GitResult> {
  return repeatIfKilled(args, async () => {
    const git = await startGitInTurn(gitDir, args, options);
    const chunks: Buffer[] = [];
    git.stdout.on('data', (chunk: Buffer) => chunks.push(chunk));
    git.stdin.end(options.input);
    return { status: await git.succeeded(options.answers), stdout: Buffer.concat(chunks) };
  });
}

/** Git's output without its final newline. */
export async function gitText(gitDir: string, args: string[], options?: CommandOptions): Promise<string> {
  return (await runGit(gitDir, args, options)).stdout.toString().replace(/\n$/, '');
}

export async function gitLines(gitDir: string, args: string[], options?: CommandOptions): Promise<string[]> {
  return (await gitText(gitDir, args, options)).split('\n').filter(Boolean);
}

/** The fields of a command that was given `-z`. */
export async function gitFields(gitDir: string, args: string[], options?: CommandOptions): Promise<string[]> {
  return (await runGit(gitDir, args, options)).stdout.toString().split('\0').slice(0, -1);
}
