import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import { NO_OBJECT } from '../refs.js';
import { gitFields, gitText, runGit } from '../start-git.js';

/** A file's content and kind. */
export interface Entry {
  mode: string;
  object: string;
}

export async function withScratchFolder<Result>(use: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), 'landgate-merge-'));
  return use(folder).finally(() => rm(folder, { recursive: true, force: true }));
}

/** Gives `use` the variables with which git sees an index of its own that holds the tree. */
export function withIndex<Result>(
  gitDir: string,
  tree: TreeId | CommitId,
  use: (env: Record<string, string>) => Promise<Result>,
): Promise<Result> {
  return withScratchFolder(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, 'index') };
    await runGit(gitDir, ['read-tree', '--no-sparse-checkout', tree], { env });
    return use(env);
  });
}

/** The input of `git update-index -z --index-info`. A path with no entry is removed. */
export function indexInfo(files: Map<string, Entry | undefined>): string {
  return [...files].map(([path, entry]) => `${entry?.mode ?? 0} ${entry?.object ?? NO_OBJECT}\t${path}\0`).join('');
}

export async function replaceFiles(
  gitDir: string,
  tree: TreeId,
  files: Map<string, Entry | undefined>,
): Promise<TreeId> {
  if (files.size === 0) return tree;
  return withIndex(gitDir, tree, async (env) => {
    await runGit(gitDir, ['update-index', '-z', '--index-info'], { env, input: indexInfo(files) });
    return (await gitText(gitDir, ['write-tree'], { env })) as TreeId;
  });
}

/** How `to` has each file in which it differs from `from`. */
export async function differingFiles(
  gitDir: string,
  from: TreeId,
  to: TreeId,
): Promise<Map<string, Entry | undefined>> {
  const fields = await gitFields(gitDir, ['diff-tree', '-r', '-z', '--raw', '--no-renames', from, to]);
  const files = new Map<string, Entry | undefined>();
  for (let at = 0; at < fields.length; at += 2) {
    const [, mode = '', , object = ''] = String(fields[at]).split(' ');
    files.set(String(fields[at + 1]), object === NO_OBJECT ? undefined : { mode, object });
  }
  return files;
}

/** The tree, with these paths as `source` has them. */
export async function takeFiles(gitDir: string, tree: TreeId, source: TreeId, paths: string[]): Promise<TreeId> {
  if (paths.length === 0 || tree === source) return tree;
  const wanted = new Set(paths);
  const files = [...(await differingFiles(gitDir, tree, source))].filter(([path]) => wanted.has(path));
  return replaceFiles(gitDir, tree, new Map(files));
}
