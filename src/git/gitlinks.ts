import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { findInTree } from './find-in-tree.js';
import { type GitOptions, gitFields } from './start-git.js';

export const GITLINK_MODE = '160000';

export interface Gitlink {
  commit: CommitId;
  path: string;
}

export function submoduleRefusal({ commit, path }: Gitlink, next?: string): Refusal {
  return new Refusal('submodule-refused', `Commit ${commit} has a submodule at ${path}.`, { commit, path, next });
}

/** The first gitlink in a commit's tree. */
export async function gitlinkInTree(gitDir: string, commit: CommitId): Promise<Gitlink | undefined> {
  const [entry] = await findInTree(gitDir, commit, (kind) => kind === 'gitlink');
  return entry && { commit, path: entry.path };
}

export interface Walked {
  /** Newest first. */
  commits: CommitId[];
  /** The first that one of them adds or changes, against all of its parents. */
  gitlink: Gitlink | undefined;
}

const LOG_CHANGES = 'log --stdin --format=%H -z --raw -c --root --no-renames --no-mailmap --ignore-submodules=none';

/** The history of `tips`, without that of `excluded`, which are ids or options such as `--branches`. */
export async function walkCommits(
  gitDir: string,
  tips: string[],
  excluded: string[],
  options?: GitOptions,
): Promise<Walked> {
  const args = [...LOG_CHANGES.split(' '), '--not', ...excluded];
  const fields = await gitFields(gitDir, args, { ...options, input: `${tips.join('\n')}\n` });
  const walked: Walked = { commits: [], gitlink: undefined };
  for (let index = 0; index < fields.length; index++) {
    const field = (fields[index] ?? '').trimStart();
    // An entry has one colon and one mode for each parent, and then the resulting mode. Its path is the next field.
    const parents = /^:*/.exec(field)?.[0].length ?? 0;
    if (parents === 0) {
      if (field) walked.commits.push(field as CommitId);
      continue;
    }
    const path = fields[++index] ?? '';
    if (field.slice(parents).split(' ')[parents] === GITLINK_MODE)
      walked.gitlink ??= { commit: walked.commits.at(-1) as CommitId, path };
  }
  return walked;
}
