import type { FileKind } from '../../protocol/operations/reading.js';
import { Refusal } from '../../protocol/refusal.js';
import { GITLINK_MODE } from '../gitlinks.js';
import { isQuoted, pathspecs, shownPath } from './file-names.js';
import { type GitOutput, NUL, readGit } from './git-output.js';
import type { Side } from './round.js';

export interface TreeEntry {
  name: Buffer;
  path: string;
  kind: FileKind | 'folder';
  object: string;
  bytes: number | null;
}

const KINDS: Record<string, FileKind> = { '100755': 'executable', '120000': 'symlink', [GITLINK_MODE]: 'submodule' };

export function kindOf(mode: string): FileKind {
  return KINDS[mode] ?? 'file';
}

export const LS_TREE = ['ls-tree', '-z', '--long', '--full-tree'];

/** Parses what LS_TREE prints for the top tree, or for the tree of a folder. */
export async function* treeEntries(output: GitOutput, folder?: Buffer): AsyncGenerator<TreeEntry> {
  const prefix = folder ? [folder, Buffer.from('/')] : [];
  while (!(await output.ended())) {
    const entry = await output.field(NUL);
    const tab = entry.indexOf('\t');
    const [mode = '', type, object = '', size] = entry.toString('latin1', 0, tab).split(/ +/);
    const name = Buffer.concat([...prefix, entry.subarray(tab + 1)]);
    yield {
      name,
      path: shownPath(name),
      kind: type === 'tree' ? 'folder' : kindOf(mode),
      object,
      bytes: type === 'blob' ? Number(size) : null,
    };
  }
}

/** Those of the paths that the tree holds. */
export async function findEntries(gitDir: string, side: Side, paths: string[]): Promise<Map<string, TreeEntry>> {
  const wanted = new Set(paths.filter(Boolean));
  const found = new Map<string, TreeEntry>();
  if (wanted.size === 0) return found;
  const depth = paths.some(isQuoted) ? ['-r', '-t'] : ['-t'];
  return readGit(gitDir, [...LS_TREE, ...depth, side.commit, ...pathspecs([...wanted])], async (output) => {
    for await (const entry of treeEntries(output)) if (wanted.has(entry.path)) found.set(entry.path, entry);
    return found;
  });
}

export function missingPath(path: string, side: Side): Refusal {
  return new Refusal('not-found', `There is no ${path} in ${side.name}.`, {
    path,
    next: 'Check the name with list_files. A deleted file is on the base side.',
  });
}

/** Refuses a path that is on none of the sides, since an empty answer would pass for "nothing there". */
export async function requirePaths(gitDir: string, sides: [Side, ...Side[]], paths: string[]): Promise<void> {
  const found = await Promise.all(sides.map((side) => findEntries(gitDir, side, paths)));
  const missing = paths.find((path) => path !== '' && !found.some((entries) => entries.has(path)));
  if (missing !== undefined) throw missingPath(missing, sides[0]);
}
