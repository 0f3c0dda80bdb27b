import { constants, existsSync } from 'node:fs';
import { chmod, copyFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { objectBytes, readObject } from '../git/content/small-objects.js';
import { findInTree } from '../git/find-in-tree.js';
import { credentialFileOf } from '../git/forge/credential-file.js';
import { fetchLfs, lfsObjectIn } from '../git/forge/fetch-lfs.js';
import { findPointers, inCheckout, type LfsPointer } from '../git/forge/lfs-pointers.js';
import { runGit } from '../git/start-git.js';
import type { Home } from '../protocol/home.js';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { GateJob } from './gate-job.js';
import type { LogWriter } from './log-writer.js';
import type { Scratch } from './scratch.js';

const NUL = Buffer.from([0]);
/** How git-lfs reports the store's answer about one object, as against a store that does not answer. */
const OBJECT_MISSING = /\[[0-9a-f]{64}\][^[]*\[(404|410)\]/;
const SEARCHED_BYTES = 2 ** 20;

/** No file can be given to Git LFS unless an attributes file names it. Most commits have none, which spares a process. */
async function mayUseLfs(gitDir: string, commit: CommitId): Promise<boolean> {
  const files = await findInTree(gitDir, commit, (kind, name) => kind === 'file' && /^\.gitattributes$/i.test(name));
  for (const { id } of files)
    if ((await objectBytes(gitDir, id)) > SEARCHED_BYTES || (await readObject(gitDir, id)).includes('lfs')) return true;
  return false;
}

/**
 * Puts the content of Git LFS files in the place of their pointers. The download happens outside the sandbox, so no step
 * sees a credential. A Refusal blames the commit; any other error means that the gate cannot be run.
 */
export async function placeLfsFiles(
  home: Home,
  job: GateJob,
  scratch: Scratch,
  log: LogWriter,
  signal: AbortSignal,
): Promise<void> {
  const { project, gitDir, commit, lfsUrl } = job;
  if (job.gate.lfs === 'pointers' || !(await mayUseLfs(gitDir, commit))) return;
  const pointers = await findPointers(gitDir, scratch.checkout);
  const [first] = pointers;
  if (!first) return;
  if (!lfsUrl) {
    throw new Error(
      `${first.path.toString()} is a Git LFS pointer, and ${project} has no lfsUrl. ` +
        `A person runs: landgate project forge ${project} --lfs-url URL. To test on pointers, set gate.lfs to "pointers".`,
    );
  }

  const store = join(home.root, 'lfs', project);
  const objectOf = ({ path, oid }: LfsPointer): string => {
    if (oid) return lfsObjectIn(store, oid);
    throw new Refusal('gate-failed', `${path.toString()} is a Git LFS pointer of a form that Landgate cannot fetch.`);
  };
  const firstAbsent = (): LfsPointer | undefined => pointers.find((pointer) => !existsSync(objectOf(pointer)));
  if (firstAbsent()) {
    log.note(`fetching Git LFS files from ${lfsUrl}`);
    const forge = { url: lfsUrl, credentialFile: credentialFileOf(home, project) };
    const { ok, said } = await fetchLfs(forge, { gitDir, commit, store, scratch: scratch.root }, signal);
    const absent = firstAbsent();
    if (absent && !ok && !OBJECT_MISSING.test(said))
      throw new Error(`Git LFS files could not be fetched from ${lfsUrl}: ${said}`);
    if (absent)
      throw new Refusal(
        'gate-failed',
        `The Git LFS store lacks ${absent.path.toString()}. Its author uploads it with: git lfs push`,
      );
  }

  for (const pointer of pointers) {
    const { mode } = await stat(pointer.file);
    await copyFile(objectOf(pointer), pointer.file, constants.COPYFILE_FICLONE);
    await chmod(pointer.file, mode);
  }
  // Or a step's `git diff --exit-code` would take each of them for a change.
  await runGit(gitDir, ['update-index', '--assume-unchanged', '-z', '--stdin'], {
    ...inCheckout(scratch.checkout),
    input: Buffer.concat(pointers.flatMap(({ path }) => [path, NUL])),
  });
}
