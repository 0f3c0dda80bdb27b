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

/** For a repository that is closed or moved away: a kept process would go on answering from the packs that it has open. */
export async function endSharedGit(gitDir: string): Promise<void> {
  await Promise.all([...shared].map(async ([key, kept]) => key.startsWith(`${gitDir}\0`) && kept.end()));
}
