import { existsSync, readdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Connection } from '../protocol/client.js';
import { replaceFile } from '../protocol/replace-file.js';

/** The instance that a checkout acts as. */
export interface CheckoutIdentity extends Connection {
  instance: string;
  project: string;
}

/** A work tree and its git folders, found without starting git. */
export interface Checkout {
  root: string;
  gitDir: string;
  /** Shared by all the worktrees of a repository. */
  commonDir: string;
}

/** `attach` names one worktree; a workspace's identity covers the worktrees that are added to it. */
type IdentityScope = 'worktree' | 'clone';

const FILE = { worktree: 'landgate-worktree', clone: 'landgate-clone' } as const;

/** Identity files are in the format of git's credential helpers, and git passes over the keys that it does not know. */
export const CREDENTIAL_HELPER =
  `!f() { test "$1" = get || return 0; cat "$(git rev-parse --git-dir)/${FILE.worktree}" 2>/dev/null ||` +
  ` cat "$(git rev-parse --git-common-dir)/${FILE.clone}" 2>/dev/null; }; f`;

function pointer(file: string): string {
  return resolve(dirname(file), readFileSync(file, 'utf8').replace(/^gitdir: |\r?\n$/g, ''));
}

export function checkoutAt(root: string): Checkout | undefined {
  const dotGit = join(root, '.git');
  const entry = statSync(dotGit, { throwIfNoEntry: false });
  if (!entry) return undefined;
  const gitDir = entry.isDirectory() ? dotGit : pointer(dotGit);
  const common = join(gitDir, 'commondir');
  return { root, gitDir, commonDir: existsSync(common) ? pointer(common) : gitDir };
}

export function selfAndParents(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...selfAndParents(parent)];
}

/** The checkouts that hold a folder, innermost first. */
export function checkoutsAround(folder: string): Checkout[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return selfAndParents(realpathSync(folder)).flatMap((root) => checkoutAt(root) ?? []);
}

function identityFile(checkout: Checkout, scope: IdentityScope): string {
  return join(scope === 'worktree' ? checkout.gitDir : checkout.commonDir, FILE[scope]);
}

export function readCredential(file: string): CheckoutIdentity | undefined {
  if (!existsSync(file)) return undefined;
  const lines = readFileSync(file, 'utf8').split(/\r?\n/);
  const field = (key: string): string => lines.find((line) => line.startsWith(`${key}=`))?.slice(key.length + 1) ?? '';
  return {
    instance: field('username'),
    token: field('password'),
    url: field('landgate-url'),
    project: field('landgate-project'),
  };
}

export function writeCredential(file: string, identity: CheckoutIdentity): void {
  const lines = [
    'landgate-version=1',
    `landgate-url=${identity.url}`,
    `landgate-project=${identity.project}`,
    `username=${identity.instance}`,
    `password=${identity.token}`,
  ];
  replaceFile(file, `${lines.join('\n')}\n`, 0o600);
}

/** The identity that `attach` gave this very worktree. */
export function attachedIdentity(checkout: Checkout): CheckoutIdentity | undefined {
  return readCredential(identityFile(checkout, 'worktree'));
}

export function readIdentity(checkout: Checkout): CheckoutIdentity | undefined {
  return attachedIdentity(checkout) ?? readCredential(identityFile(checkout, 'clone'));
}

export function writeIdentity(checkout: Checkout, scope: IdentityScope, identity: CheckoutIdentity): void {
  writeCredential(identityFile(checkout, scope), identity);
}

export function removeAttachedIdentity(checkout: Checkout): void {
  rmSync(identityFile(checkout, 'worktree'), { force: true });
}

/** Whether any worktree of the repository is attached. */
export function hasAttachedWorktree({ commonDir }: Checkout): boolean {
  const linked = join(commonDir, 'worktrees');
  const gitDirs = existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : [];
  return [commonDir, ...gitDirs].some((gitDir) => existsSync(join(gitDir, FILE.worktree)));
}

export function isMainCheckout({ gitDir, commonDir }: Checkout): boolean {
  return gitDir === commonDir;
}

/** The checkout that the repository's other worktrees were added to. A bare repository has none. */
export function mainCheckoutOf(checkout: Checkout): Checkout | undefined {
  const main = isMainCheckout(checkout) ? checkout : checkoutAt(dirname(checkout.commonDir));
  return main?.gitDir === checkout.commonDir ? main : undefined;
}
