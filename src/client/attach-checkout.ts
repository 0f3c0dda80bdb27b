import type { Call, Connection } from '../protocol/client.js';
import { HUMAN } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { writeIdentity } from './checkout-identity.js';
import { connectRemote, withSharedFiles } from './connect-checkout.js';
import { forgeWarnings } from './forge-remotes.js';
import { pointRemoteAtLfsStore } from './lfs-store.js';
import { type AgentClient, planSettings, writeSettings } from './mcp-settings.js';
import { findProject, listRemotes, ProjectRemote, projectNamedBy, remoteUrl } from './project-remote.js';
import { WorkTree } from './work-tree.js';

export interface AttachOptions {
  /** The one that `call` uses: a person's, or that of the instance itself. */
  connection: Connection;
  project: string;
  instance: string;
  /** For an instance that does not exist yet; default: coder. */
  role?: string;
  clients: AgentClient[];
}

export interface Attached {
  path: string;
  project: string;
  instance: string;
  role: string;
  remote: string;
  /** MCP settings files, from the root of the checkout. */
  settings: string[];
  warnings: string[];
}

const REMOTE = 'landgate';

async function tokenFor(call: Call, options: AttachOptions, path: string): Promise<{ role: string; token: string }> {
  const { instance } = options;
  const [caller, { instances }] = await Promise.all([call('whoami', {}), call('list_instances', {})]);
  const existing = instances.find(({ name }) => name === instance);
  const role = existing?.role ?? options.role ?? 'coder';
  if (role === HUMAN) {
    throw new Refusal('invalid-request', `${instance} is a person, and an agent must not act as one.`, {
      next: 'Attach under a new name, such as coder-1.',
    });
  }
  if (options.role && options.role !== role) {
    throw new Refusal('already-exists', `${instance} exists, with the role ${role}.`);
  }
  if (caller.instance === instance) return { role, token: options.connection.token };
  if (caller.role !== HUMAN) {
    throw new Refusal('people-only', `You are ${caller.instance} here, and only a person attaches another instance.`, {
      next: `A person runs, outside this checkout: landgate attach ${options.project} --as ${instance} --checkout ${path}`,
    });
  }
  if (!existing) await call('add_instance', { name: instance, role });
  return { role, token: (await call('create_token', { instance, label: path.slice(-200) })).token };
}

/** Gives one checkout or worktree an instance, a credential and MCP settings of its own. */
export async function attachCheckout(call: Call, folder: string, options: AttachOptions): Promise<Attached> {
  const tree = WorkTree.around(folder);
  const path = tree.checkout.root;
  const project = await findProject(call, options.project);
  const settings = options.clients.map((client) => planSettings(path, client));
  const taken = (await listRemotes(tree, 'fetch')).find(({ name }) => name === REMOTE);
  if (taken && projectNamedBy(taken.url) !== project.name) {
    throw new Refusal('already-exists', `The remote ${REMOTE} of this repository is not ${project.name}.`, {
      next: `Check the project's name, or run: git remote rename ${REMOTE} OTHER-NAME`,
    });
  }

  const { role, token } = await tokenFor(call, options, path);
  const identity = { url: options.connection.url, token, instance: options.instance, project: project.name };
  writeIdentity(tree.checkout, 'worktree', identity);
  const warnings = await forgeWarnings(tree);
  await withSharedFiles(tree, async () => {
    await connectRemote(tree, REMOTE, remoteUrl(identity, project));
    const remote = new ProjectRemote(tree, identity, project, REMOTE);
    await pointRemoteAtLfsStore(tree, remote);
    await remote.fetch();
    for (const file of settings) {
      if (!(await writeSettings(tree, file))) continue;
      warnings.push(
        `${file.path} is tracked, so git now overlooks every change to it here. ` +
          `To undo that: git update-index --no-skip-worktree ${file.path}`,
      );
    }
  });
  const files = settings.map((file) => file.path);
  return { path, project: project.name, instance: options.instance, role, remote: REMOTE, settings: files, warnings };
}
