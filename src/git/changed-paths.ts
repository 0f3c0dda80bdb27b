import { randomUUID } from 'node:crypto';
import type { CommitId, TreeId } from '../protocol/ids.js';
import { GitFailure } from './git-failure.js';
import { GITLINK_MODE } from './gitlinks.js';
import { sharedGit } from './kept-git.js';
import { treeOf } from './refs.js';

export interface ChangedPaths {
  /** A renamed file is here under both of its names. */
  paths: string[];
  /** Those that are new, in their own bytes, which need not be UTF-8. */
  added: Buffer[];
  /** What each of them is before and after. */
  files: ChangedFile[];
  /** The first of them that ends up as a submodule. */
  gitlink: string | undefined;
}

const DIFF_TREES = ['diff-tree', '--stdin', '-r', '--raw', '-z', '--no-renames', '--ignore-submodules=none'];

export async function changedPaths(gitDir: string, from: CommitId, to: CommitId): Promise<ChangedPaths> {
  return changedInTrees(gitDir, await treeOf(gitDir, from), await treeOf(gitDir, to));
}

/** A file as one tree has it. */
export interface FileVersion {
  mode: string;
  object: string;
}

export interface ChangedFile {
  /** In its own bytes, which need not be UTF-8. */
  name: Buffer;
  path: string;
  before: FileVersion | undefined;
  after: FileVersion | undefined;
}

const versionOf = (mode = '', object = ''): FileVersion | undefined =>
  Number(mode) === 0 ? undefined : { mode, object };

export async function changedFiles(gitDir: string, from: TreeId, to: TreeId): Promise<ChangedFile[]> {
  const trees = `${from} ${to}\n`;
  // Git repeats the trees before their diff, and then any line that is not an id. No path can guess this one.
  const ending = `end ${randomUUID()}\n`;
  const answer = (await sharedGit(gitDir, DIFF_TREES).askBytes(trees + ending, ending)).toString('latin1');
  if (!answer.startsWith(trees)) throw new GitFailure('diff-tree', `cannot read ${trees.trim()}`, 1);
  return [...answer.slice(trees.length).matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, bytes = '']) => {
      const name = Buffer.from(bytes, 'latin1');
      return { name, path: String(name), before: versionOf(oldMode, oldId), after: versionOf(newMode, newId) };
    },
  );
}

export async function changedInTrees(gitDir: string, from: TreeId, to: TreeId): Promise<ChangedPaths> {
  const files = await changedFiles(gitDir, from, to);
  return {
    paths: files.map(({ path }) => path),
    added: files.flatMap(({ name, before }) => (before ? [] : [name])),
    files,
    gitlink: files.find(({ after }) => after?.mode === GITLINK_MODE)?.path,
  };
}
