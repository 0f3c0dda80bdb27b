import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Call, Connection } from '../protocol/client.js';
import { homeAt, workspacesFolder } from '../protocol/home.js';
import { branchRef, type CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import {
  type Checkout,
  type CheckoutIdentity,
  checkoutAt,
  readIdentity,
  selfAndParents,
  writeIdentity,
} from './checkout-identity.js';
import { authorConfig } from './commit-work.js';
import { connectRemote, withSharedFiles } from './connect-checkout.js';
import { prepareFiles } from './fetch-tip.js';
import { pointAtLfsStore } from './lfs-store.js';
import { findProject, type Project, ProjectRemote, remoteUrl } from './project-remote.js';
import { NEVER_RECURSE, WorkTree } from './work-tree.js';

interface WorkspaceOptions {
  /** The one that `call` uses. Its token becomes the workspace's credential. */
  connection: Connection;
  project: string;
  /** The folder that holds all workspaces; default: `workspacesFolder()`. */
  workspaces?: string;
}

interface Workspace {
  path: string;
  project: string;
  instance: string;
  created: boolean;
}

const WORKSPACE_CONFIG = { ...NEVER_RECURSE, 'push.default': 'current' };

function checkoutIn(root: string): Checkout {
  return { root, gitDir: join(root, '.git'), commonDir: join(root, '.git') };
}

function refuseInsideHome(path: string): void {
  const nearest = selfAndParents(path).find(existsSync) ?? path;
  const isHome = (folder: string): boolean =>
    existsSync(homeAt(folder).database) && existsSync(homeAt(folder).business);
  const home = selfAndParents(realpathSync(nearest)).find(isHome);
  if (!home) return;
  throw new Refusal('invalid-request', `The workspace ${path} would lie inside the home folder ${home}.`, {
    next: 'Set LANDGATE_WORKSPACES to a folder outside it.',
  });
}

async function fetchTip(tree: WorkTree, remote: ProjectRemote): Promise<CommitId | undefined> {
  await remote.fetch();
  const ref = remote.trackingRef(remote.project.defaultBranch);
  const tip = await tree.commitAt(ref);
  if (tip) await tree.git(['symbolic-ref', remote.trackingRef('HEAD'), ref]);
  return tip;
}

async function connect(tree: WorkTree, identity: CheckoutIdentity, project: Project): Promise<void> {
  writeIdentity(tree.checkout, 'clone', identity);
  await withSharedFiles(tree, async () => {
    await connectRemote(tree, 'origin', remoteUrl(identity, project));
    await pointAtLfsStore(tree, project);
  });
}

/** The clone is made beside its place and moved there, so that a failure leaves nothing half made. */
async function create(path: string, identity: CheckoutIdentity, project: Project): Promise<void> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const tree = new WorkTree(checkoutIn(mkdtempSync(join(dirname(path), '.opening-'))));
  const branch = project.defaultBranch;
  try {
    await tree.git(['init', '--object-format=sha1', `--initial-branch=${branch}`]);
    await connect(tree, identity, project);
    const settings = { ...WORKSPACE_CONFIG, ...(await authorConfig(tree, identity.instance)) };
    for (const setting of Object.entries(settings)) await tree.git(['config', '--local', ...setting]);
    const remote = new ProjectRemote(tree, identity, project, 'origin');
    const tip = await fetchTip(tree, remote);
    if (tip) {
      await prepareFiles(tree, remote, tip);
      await tree.run('checkout', (git) => git.checkout(['-B', branch, '--track', `refs/remotes/origin/${branch}`]));
    }
    renameSync(tree.checkout.root, path);
  } finally {
    rmSync(tree.checkout.root, { recursive: true, force: true });
  }
}

function otherWorkspace({ checkout }: WorkTree, whose: string, { name }: Project): Refusal {
  return new Refusal('already-exists', `${checkout.root} is a workspace of ${whose} ${name}.`, {
    next: 'Move it away, or set LANDGATE_WORKSPACES to another folder.',
  });
}

/** Files change only where nothing can be lost: a clean default branch moves forward to the tip. */
async function refresh(tree: WorkTree, identity: CheckoutIdentity, project: Project): Promise<void> {
  const remote = new ProjectRemote(tree, identity, project, 'origin');
  const tip = await fetchTip(tree, remote);
  const head = await tree.commitAt('HEAD');
  const baseWith = async (commit: CommitId | undefined): Promise<string | undefined> =>
    tip && commit && tree.git(['merge-base', tip, commit], { answers: [1] });
  const base = await baseWith(head);
  if (base === '') {
    if (readIdentity(tree.checkout)?.url !== identity.url) throw otherWorkspace(tree, "another service's", project);
    // HEAD alone may be on a branch with a history of its own.
    const own = await tree.commitAt(branchRef(project.defaultBranch));
    if ((await baseWith(own)) === '') throw otherWorkspace(tree, 'an earlier', project);
  }
  await connect(tree, identity, project);
  if (!tip || tip === head || base !== head || (await tree.branch()) !== project.defaultBranch) return;
  if ((await tree.changedPaths()).length > 0) return;
  await prepareFiles(tree, remote, tip);
  await tree.changeFiles('checkout', (git) =>
    git.checkout(['--no-overwrite-ignore', '-B', project.defaultBranch, tip]),
  );
}

/** Makes the caller's own clone of a project, or brings it up to date. */
export async function openWorkspace(call: Call, options: WorkspaceOptions): Promise<Workspace> {
  const [{ instance }, project] = await Promise.all([call('whoami', {}), findProject(call, options.project)]);
  const path = join(options.workspaces ?? workspacesFolder(), instance, project.name);
  const identity = { url: options.connection.url, token: options.connection.token, instance, project: project.name };
  refuseInsideHome(path);

  const created = !existsSync(path) || readdirSync(path).length === 0;
  const checkout = checkoutAt(path);
  if (created) await create(path, identity, project);
  else if (checkout && readIdentity(checkout)?.instance === instance)
    await refresh(new WorkTree(checkout), identity, project);
  else {
    throw new Refusal('workspace-dirty', `${path} holds files, and is not a workspace of ${instance}.`, {
      next: 'Move it away, or set LANDGATE_WORKSPACES to another folder.',
    });
  }
  return { path, project: project.name, instance, created };
}
