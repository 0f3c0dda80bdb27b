import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { oneLine } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import { GitFailure } from './git-failure.js';
import { gitlinkInTree, submoduleRefusal } from './gitlinks.js';
import { runGit } from './start-git.js';

export interface GateCheckout {
  gitDir: string;
  commit: CommitId;
  /** The checkout knows `base` as this branch, and as `origin/` this branch. */
  branch: string;
  base: CommitId;
  folder: string;
  /** Where those who use the checkout find the bare repository's objects. */
  objects: string;
}

/** Git gives no cause when it cannot write a file's content, and a tree has no say in that. */
const MACHINE_FAULTS = [
  /: (No space left on device|(Disk )?quota exceeded|Read-only file system|(Input\/output|I\/O) error)$/im,
  /: (Permission denied|Operation not permitted|Too many open files.*|Resource temporarily unavailable)$/m,
  /: (Cannot allocate memory|Stale file handle|File too large)$/m,
  /^(error|fatal): (unable to (write|read|unpack)|out of memory|mmap failed|inflate|(packed|loose) object|bad object)/im,
  /^fatal: (.*index\.lock|failed to unpack tree object)/m,
];
const QUOTED_LENGTH = 1000;

/** There is no end to what a tree can hold that git or a file system will not take, so the machine's faults are listed. */
function blameTree(error: unknown): never {
  if (!(error instanceof GitFailure) || error.killed || error.timedOut) throw error;
  if (MACHINE_FAULTS.some((fault) => fault.test(error.stderr))) throw error;
  throw new Refusal('gate-failed', `The tree cannot be checked out: ${oneLine(error.stderr.slice(0, QUOTED_LENGTH))}`);
}

/**
 * Writes the commit's files, and their index in an otherwise empty `.git`. A Refusal blames the commit; any other error
 * means that the gate cannot be run.
 */
export async function checkOutFiles(gitDir: string, commit: CommitId, folder: string): Promise<void> {
  const gitlink = await gitlinkInTree(gitDir, commit);
  if (gitlink) throw submoduleRefusal(gitlink);

  mkdirSync(join(folder, '.git'), { recursive: true });
  await runGit(gitDir, ['read-tree', '--reset', '-u', '--no-recurse-submodules', commit], {
    cwd: folder,
    // The commit's own .gitattributes apply, as they do in its author's checkout.
    env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, '.git', 'index'), GIT_ATTR_SOURCE: undefined },
    config: { 'core.fsync': 'none' },
  }).catch(blameTree);
}

/**
 * As `checkOutFiles`, in a repository that borrows the bare one's objects and tags, with HEAD detached at the commit.
 * Its few files are written directly: `git init` and `git checkout` would cost more than the rest of a short gate.
 */
export async function checkOutForGate({ gitDir, commit, branch, base, folder, objects }: GateCheckout): Promise<void> {
  const listTags = runGit(gitDir, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/tags/']);
  const [, tags] = await Promise.all([checkOutFiles(gitDir, commit, folder), listTags]);

  const own = join(folder, '.git');
  mkdirSync(join(own, 'objects', 'info'), { recursive: true });
  mkdirSync(join(own, 'refs'));
  writeFileSync(join(own, 'objects', 'info', 'alternates'), `${objects}\n`);
  writeFileSync(join(own, 'HEAD'), `${commit}\n`);
  writeFileSync(join(own, 'config'), '[core]\n\trepositoryformatversion = 0\n\tbare = false\n');
  const branches = `${base} ${branchRef(branch)}\n${base} refs/remotes/origin/${branch}\n`;
  writeFileSync(join(own, 'packed-refs'), Buffer.concat([Buffer.from(branches), tags.stdout]));
}
