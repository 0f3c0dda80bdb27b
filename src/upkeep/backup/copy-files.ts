import { copyFile, mkdir, open, readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isWithin } from '../../sandbox/host-paths.js';

async function unlessGone<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/**
 * Copies a folder that is in use. It follows links, unless one leads to a folder that holds the copy, and passes over
 * what vanishes and the entries that `skip` names.
 */
export async function copyFiles(from: string, to: string, skip?: RegExp): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const name of (await unlessGone(readdir(from))) ?? []) {
    if (skip?.test(name)) continue;
    const [source, target] = [join(from, name), join(to, name)];
    const found = await unlessGone(stat(source));
    if (found?.isFile()) await unlessGone(copyFile(source, target));
    const folder = found?.isDirectory() && (await unlessGone(realpath(source)));
    if (folder && !isWithin(await realpath(to), folder)) await copyFiles(source, target);
  }
}

export async function syncToDisk(path: string): Promise<void> {
  const handle = await open(path);
  await handle.sync().finally(() => handle.close());
}

export async function syncFolder(folder: string): Promise<void> {
  for (const name of await readdir(folder, { recursive: true })) await syncToDisk(join(folder, name));
  await syncToDisk(folder);
}
