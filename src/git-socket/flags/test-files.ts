import { basename, dirname } from 'node:path/posix';
import { type ChangedFile, changedFiles } from '../../git/changed-paths.js';
import { touches } from '../../protocol/globs.js';
import type { TreeId } from '../../protocol/ids.js';
import { DEFAULT_TEST_PATHS } from '../../protocol/test-paths.js';

export async function changedTests(
  gitDir: string,
  testPaths: string[],
  from: TreeId,
  to: TreeId,
): Promise<ChangedFile[]> {
  return (await changedFiles(gitDir, from, to)).filter(({ path }) => touches([path], testPaths));
}

/** A runner finds its tests by folder and by the form of their names, so a rename is harmless only if it keeps both. */
function placeOf(path: string, object: string, testPaths: string[]): string {
  const globs = [...testPaths, ...DEFAULT_TEST_PATHS].filter((glob) => touches([path], [glob]));
  return JSON.stringify([object, dirname(path), basename(path).replace(/^[^.]*/, ''), globs]);
}

/** The new path of each file that was only renamed, by its old one. */
export function renamesIn(files: ChangedFile[], testPaths: string[]): Map<string, string> {
  const added = new Map<string, string>();
  for (const { path, before, after } of files)
    if (after && !before) added.set(placeOf(path, after.object, testPaths), path);
  const renames = new Map<string, string>();
  for (const { path, before, after } of files) {
    const to = before && !after && added.get(placeOf(path, before.object, testPaths));
    if (to) renames.set(path, to);
  }
  return renames;
}

export function deletedIn(files: ChangedFile[], testPaths: string[]): string[] {
  const renames = renamesIn(files, testPaths);
  return files.flatMap(({ path, after }) => (after || renames.has(path) ? [] : path));
}
