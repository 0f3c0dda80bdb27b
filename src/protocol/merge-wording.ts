import { shortCommit } from './ids.js';
import type { CombinedFile, Join } from './merges.js';
import { oneLine } from './plain-text.js';
import type { TaskView } from './views.js';

const NAMED_PATHS = 20;

function listed(names: string[], count = names.length): string {
  const named = names.slice(0, NAMED_PATHS).map(oneLine);
  return named.join(', ') + (count > named.length ? ` and ${count - named.length} more` : '');
}

export function describeJoin({ branch, commit, discarded, discardedCount }: Join): string {
  const merges = `It brings ${branch} up to ${shortCommit(commit)}, and so lands as a merge.`;
  if (discardedCount === 0) return merges;
  return `${merges} It discards what ${branch} has changed in ${listed(discarded, discardedCount)}.`;
}

export function describeCombined(files: CombinedFile[]): string {
  return listed(files.map((file) => `${file.path} (${file.with})`));
}

/** The files that merge rules have made of a task's work: for its later rounds, and at its landing. */
export function combinedIn({ rounds, landing }: TaskView): CombinedFile[] {
  const files = [...rounds, ...(landing?.state === 'landed' ? [landing] : [])].flatMap(({ combined }) => combined);
  return [...new Map(files.map((file) => [file.path, file])).values()];
}
