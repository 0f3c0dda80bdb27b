import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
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
  // With -d, ls-tree lists folders and gitlinks but no files.
  const entries = await gitFields(gitDir, ['ls-tree', '-r', '-d', '-z', '--full-tree', commit]);
  const entry = entries.find((line) => line.startsWith(GITLINK_MODE));
  return entry === undefined ? undefined : { commit, path: entry.slice(entry.indexOf('\t') + 1) };
}

/** The first gitlink that one of the commits adds or changes, against all of its parents. */
export async function gitlinkAddedBy(
  gitDir: string,
  commits: CommitId[],
  options?: GitOptions,
): Promise<Gitlink | undefined> {
  if (commits.length === 0) return undefined;
  const args = [
    'diff-tree',
    '--stdin',
    '-r',
    '-c',
    '--root',
    '--raw',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
  ];
  const fields = await gitFields(gitDir, args, { ...options, input: `${commits.join('\n')}\n` });
  let commit = '';
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] ?? '';
    // An entry has one colon and one mode for each parent, and then the resulting mode. Its path is the next field.
    const parents = /^:*/.exec(field)?.[0].length ?? 0;
    if (parents === 0) {
      commit = field;
      continue;
    }
    const path = fields[++index] ?? '';
    if (field.slice(parents).split(' ')[parents] === GITLINK_MODE) return { commit: commit as CommitId, path };
  }
  return undefined;
}
