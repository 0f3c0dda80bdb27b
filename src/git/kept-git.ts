import type { GitOptions } from './git-process.js';
import { KeptProcess } from './kept-process.js';

export function keepGit(gitDir: string, args: string[], options: GitOptions = {}): KeptProcess {
  return new KeptProcess(gitDir, args, options);
}

const shared = new Map<string, KeptProcess>();

/** The one kept process for this command in this repository. */
export function sharedGit(gitDir: string, args: string[]): KeptProcess {
  const key = [gitDir, ...args].join('\0');
  const kept = shared.get(key) ?? keepGit(gitDir, args);
  shared.set(key, kept);
  return kept;
}
