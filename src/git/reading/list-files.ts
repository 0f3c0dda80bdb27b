import type { Input, Output } from '../../protocol/operations/operations.js';
import { Cursors, listPage } from '../../protocol/pages.js';
import { treePath } from './file-names.js';
import { type GitOutput, readGit } from './git-output.js';
import { type Round, sideOf } from './round.js';
import { findEntries, LS_TREE, missingPath, treeEntries } from './tree-entries.js';

type Listing = Output<'list_files'>;

async function* filesIn(output: GitOutput, folder?: Buffer): AsyncGenerator<Listing['files'][number]> {
  for await (const { path, kind, bytes } of treeEntries(output, folder)) yield { path, kind, bytes };
}

export async function listFiles(gitDir: string, round: Round, input: Input<'list_files'>): Promise<Listing> {
  const side = sideOf(round, input.side);
  const path = treePath(input.path ?? '');
  const entry = (await findEntries(gitDir, side, [path])).get(path);
  if (path !== '' && !entry) throw missingPath(path, side);
  if (entry && entry.kind !== 'folder')
    return { files: [{ path, kind: entry.kind, bytes: entry.bytes }], cursor: null };

  const cursors = new Cursors('list_files', side.commit, path, input.recursive);
  const args = [...LS_TREE, ...(input.recursive ? ['-r'] : []), entry?.object ?? side.commit];
  const { items, cursor } = await readGit(gitDir, args, (output) =>
    listPage(filesIn(output, entry?.name), cursors, input),
  );
  return { files: items, cursor };
}
