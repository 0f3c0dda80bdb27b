import { CODE_OWNERS_PLACES } from '../protocol/code-owners.js';
import type { CommitId } from '../protocol/ids.js';
import { gitFields, runGit } from './start-git.js';

export interface OwnersFile {
  path: string;
  id: string;
  bytes: number;
  isLink: boolean;
}

export async function findCodeOwners(gitDir: string, commit: CommitId): Promise<OwnersFile | undefined> {
  const entries = await gitFields(gitDir, ['ls-tree', '-z', '--long', commit, '--', ...CODE_OWNERS_PLACES]);
  const files = entries.flatMap((entry) => {
    const [mode, type, id = '', bytes, path = ''] = entry.split(/\s+/);
    return type === 'blob' ? { path, id, bytes: Number(bytes), isLink: mode === '120000' } : [];
  });
  return CODE_OWNERS_PLACES.flatMap((place) => files.filter(({ path }) => path === place))[0];
}

export async function readCodeOwners(gitDir: string, { id }: OwnersFile): Promise<string> {
  return new TextDecoder().decode((await runGit(gitDir, ['cat-file', 'blob', id])).stdout);
}
