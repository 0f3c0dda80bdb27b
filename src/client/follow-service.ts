import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { workspacesFolder } from '../protocol/home.js';
import { replaceFile } from '../protocol/replace-file.js';
import { type Checkout, checkoutAt, readIdentity } from './checkout-identity.js';
import { connectRemote, withSharedFiles } from './connect-checkout.js';
import { readHomeLink, writeHomeLink } from './home-link.js';
import { connectPerson } from './link-repository.js';
import { projectUrl } from './project-remote.js';
import { WorkTree } from './work-tree.js';

function entriesOf(folder: string): { name: string; path: string; isFolder: boolean }[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.map((entry) => ({ name: entry.name, path: join(folder, entry.name), isFolder: entry.isDirectory() }));
}

function foldersIn(folder: string): string[] {
  return entriesOf(folder).flatMap(({ path, isFolder }) => (isFolder ? path : []));
}

/** The identities of a repository's worktrees, and its attach key, each name the service in one line. */
function rewriteCredentials({ commonDir }: Checkout, from: string, to: string): void {
  for (const { name, path, isFolder } of [commonDir, ...foldersIn(join(commonDir, 'worktrees'))].flatMap(entriesOf)) {
    if (isFolder || !/^landgate-[a-z-]+$/.test(name)) continue;
    const lines = readFileSync(path, 'utf8').split('\n');
    const at = lines.indexOf(`landgate-url=${from}`);
    if (at < 0) continue;
    replaceFile(path, lines.with(at, `landgate-url=${to}`).join('\n'), 0o600);
  }
}

/** Points a repository that is linked to `home`, with all its worktrees, at the URL that the service has. */
export async function followInRepository(commonDir: string, home: string, url: string): Promise<void> {
  const tree = new WorkTree({ root: commonDir, gitDir: commonDir, commonDir });
  const link = readHomeLink(tree.checkout);
  if (link?.home !== home || link.url === url) return;
  await withSharedFiles(tree, async () => {
    rewriteCredentials(tree.checkout, link.url, url);
    await connectPerson(tree, { ...link, url });
    writeHomeLink(tree.checkout, { ...link, url });
  });
}

/** The same for each workspace that knows the service by its last URL. */
export async function followInWorkspaces(from: string, to: string): Promise<void> {
  for (const folder of foldersIn(workspacesFolder()).flatMap(foldersIn)) {
    const checkout = checkoutAt(folder);
    const identity = checkout && readIdentity(checkout);
    if (!checkout || identity?.url !== from) continue;
    const tree = new WorkTree(checkout);
    await withSharedFiles(tree, () => connectRemote(tree, 'origin', projectUrl(to, identity.project)));
    rewriteCredentials(checkout, from, to);
  }
}
