import { existsSync } from 'node:fs';
import { copyFile, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { CLEAN_CONFIG } from '../../git/clean-environment.js';
import { gitFields, runGit } from '../../git/start-git.js';
import { branchRef } from '../../protocol/ids.js';
import { syncPath, syncTree } from '../../protocol/sync-to-disk.js';
import { QUEUE_REFS } from './gate-refs.js';
import { hooksFolder } from './hooks.js';

export async function createRepository(gitDir: string, branch: string): Promise<void> {
  await runGit(gitDir, ['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
  await pointHead(gitDir, branch);
  await syncTree(gitDir);
}

/** Git renames a new HEAD or config into place unsynced, so a power cut can leave it empty. This takes git's lock, and syncs. */
async function replaceFile(gitDir: string, name: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const draft = join(gitDir, `${name}.lock`);
  await writeFile(draft, '', { flag: 'wx' });
  try {
    await fill(draft);
    await syncPath(draft);
    await rename(draft, join(gitDir, name));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  await syncPath(gitDir);
}

/** Sets the branch that a clone checks out. */
export async function pointHead(gitDir: string, branch: string): Promise<void> {
  await replaceFile(gitDir, 'HEAD', (draft) => writeFile(draft, `ref: ${branchRef(branch)}\n`));
}

/** What the repository must say for itself, to a git that the service did not start. Returns the keys that it set. */
export async function configureRepository(gitDir: string, remote: string): Promise<string[]> {
  const wanted = {
    // Without it, a user's global core.hooksPath would switch the hooks off.
    'core.hookspath': hooksFolder(gitDir),
    // To reference-transaction, packing refs looks like deleting them.
    'gc.packrefs': 'false',
    // An admin's gc writes unreachable objects loose. One that a power cut left empty would pass for the object ever after.
    'core.fsync': CLEAN_CONFIG['core.fsync'],
    'receive.autogc': 'false',
    'landgate.remote': remote,
  };
  const present = await gitFields(gitDir, ['config', '--local', '--list', '-z']);
  // Of several values, git uses the last.
  const wrong = Object.entries(wanted).filter(
    ([key, value]) => present.findLast((entry) => entry.startsWith(`${key}\n`)) !== `${key}\n${value}`,
  );
  if (wrong.length === 0) return [];
  await replaceFile(gitDir, 'config', async (draft) => {
    await copyFile(join(gitDir, 'config'), draft);
    for (const [key, value] of wrong) await runGit(gitDir, ['config', '--file', draft, '--replace-all', key, value]);
  });
  return wrong.map(([key]) => key);
}

/** Removes what killed git processes left. Call it only when none that the service started can be alive. */
export async function clearLeftovers(gitDir: string): Promise<void> {
  if (!existsSync(join(gitDir, 'refs'))) return;
  const list = async (folder: string, recursive = false): Promise<string[]> =>
    (await readdir(join(gitDir, folder), { recursive })).map((name) => join(folder, name));
  const refs = await list('refs', true);
  const objects = await list('objects');
  // A lock on the commit graph, or on the index of the packs, would fail every later gc.
  const indexes = objects.filter((name) => name === 'objects/info' || name === 'objects/pack');
  const indexFiles = (await Promise.all(indexes.map((folder) => list(folder, true)))).flat();
  const locks = [...(await list('.')), ...refs, ...objects, ...indexFiles].filter((name) => name.endsWith('.lock'));
  const quarantines = objects.filter((name) => name.startsWith('objects/tmp_objdir-'));
  for (const name of [...locks, 'packed-refs.new', ...quarantines]) {
    await rm(join(gitDir, name), { recursive: true, force: true });
  }
  // The queue's refs are not synced, so a power cut can leave one empty, and git can neither read nor delete that.
  for (const name of refs.filter((ref) => ref.startsWith(`${QUEUE_REFS}/`) && !locks.includes(ref))) {
    const file = join(gitDir, name);
    if ((await readFile(file, 'utf8').catch(() => undefined))?.includes(basename(name)) === false) await rm(file);
  }
}
