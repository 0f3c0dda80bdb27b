import { existsSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { gitFields, runGit } from '../git/start-git.js';
import { branchRef } from '../protocol/ids.js';
import { hooksFolder } from './hooks.js';

export async function createRepository(gitDir: string, branch: string): Promise<void> {
  await runGit(gitDir, ['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
  await pointHead(gitDir, branch);
}

/** Sets the branch that a clone checks out. */
export async function pointHead(gitDir: string, branch: string): Promise<void> {
  await runGit(gitDir, ['symbolic-ref', 'HEAD', branchRef(branch)]);
}

/** What the repository must say for itself, to a git that the service did not start. */
export async function configureRepository(gitDir: string, remote: string): Promise<void> {
  const wanted = {
    // Without it, a user's global core.hooksPath would switch the hooks off.
    'core.hookspath': hooksFolder(gitDir),
    // To reference-transaction, packing refs looks like deleting them.
    'gc.packrefs': 'false',
    'receive.autogc': 'false',
    'landgate.remote': remote,
  };
  const present = await gitFields(gitDir, ['config', '--local', '--list', '-z']);
  for (const [key, value] of Object.entries(wanted)) {
    if (!present.includes(`${key}\n${value}`)) await runGit(gitDir, ['config', '--local', '--replace-all', key, value]);
  }
}

/** Removes what killed git processes left. Call it only when none that the service started can be alive. */
export async function clearLeftovers(gitDir: string): Promise<void> {
  if (!existsSync(join(gitDir, 'refs'))) return;
  const refs = (await readdir(join(gitDir, 'refs'), { recursive: true })).map((name) => join('refs', name));
  const locks = [...(await readdir(gitDir)), ...refs].filter((name) => name.endsWith('.lock'));
  const quarantines = (await readdir(join(gitDir, 'objects'))).filter((name) => name.startsWith('tmp_objdir-'));
  for (const name of [...locks, 'packed-refs.new', ...quarantines.map((folder) => join('objects', folder))]) {
    await rm(join(gitDir, name), { recursive: true, force: true });
  }
}
