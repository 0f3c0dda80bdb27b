import type { CommitId } from '../protocol/ids.js';
import { oneLine } from '../protocol/plain-text.js';
import { type InputTree, inputTree } from './input-tree.js';
import { treeOf } from './refs.js';
import { storeObject } from './store-object.js';
import { writeCommit } from './write-commit.js';

async function storeTree(gitDir: string, { id, source, content, folders }: InputTree): Promise<void> {
  if (id === source || content.length === 0) return;
  for (const folder of folders.values()) await storeTree(gitDir, folder);
  await storeObject(gitDir, 'tree', content);
}

/** Writes a commit that holds a job's inputs and leads to nothing else: it has no parent, and names no task. */
export async function writeInputsCommit(
  gitDir: string,
  commit: CommitId,
  job: { name: string; inputs: string[]; tree?: string },
): Promise<CommitId> {
  const cut = await inputTree(gitDir, await treeOf(gitDir, commit), job.inputs);
  if (job.tree && job.tree !== cut.id) {
    throw new Error(
      `The inputs of the job ${oneLine(job.name)} are the tree ${cut.id} here, and ${job.tree} to the service. ` +
        'Run the same version of Landgate on both.',
    );
  }
  await storeTree(gitDir, cut);
  return writeCommit(gitDir, { tree: cut.id, parents: [], message: `Job ${oneLine(job.name)}\n` });
}
