import { spawn } from 'node:child_process';
import { KeptProcess } from './kept-process.js';
import { commandLine, type GitOptions, startGit } from './start-git.js';

export function keepGit(gitDir: string, args: string[], options?: GitOptions): KeptProcess {
  return new KeptProcess(args[0], () => startGit(gitDir, args, options));
}

/** Ends each answer of a command that is kept by `keepReady`. No path holds two NULs and a slash. */
export const READY = '\0\0/ready\n';

/**
 * For a command that prints nothing until its input ends. A shell starts it ahead of each request, which is one line.
 * At the end of the input, git is given a line that it refuses, and that ends the loop.
 */
export function keepReady(gitDir: string, args: string[]): KeptProcess {
  const loop = `while { read -r line || line=end; echo "$line"; } | git "$@"; do printf '\\0\\0/ready\\n'; done; exit 1`;
  return new KeptProcess(args[0], () => {
    const line = commandLine(gitDir, args, {});
    return spawn('/bin/sh', ['-c', loop, 'landgate', ...line.args], { env: line.env });
  });
}

const shared = new Map<string, KeptProcess>();

/** The one kept process for this command in this repository. */
export function sharedGit(gitDir: string, args: string[], keep = keepGit): KeptProcess {
  const key = [gitDir, ...args].join('\0');
  const kept = shared.get(key) ?? keep(gitDir, args);
  shared.set(key, kept);
  return kept;
}
