import { type Connection, connect } from '../protocol/client.js';
import { isPersonToken, TOKEN_PREFIX } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { type AttachKey, leaveAttachKey, readAttachKey } from './attach-key.js';
import { attachedIdentity, isMainCheckout, mainCheckoutOf, readIdentity, writeIdentity } from './checkout-identity.js';
import { agentFor, CODER, isAttachKey } from './choose-agent.js';
import { CLIENT_FILES } from './client-files.js';
import { type AgentClient, planSettings, writeSettings } from './client-settings.js';
import { connectRemote, withSharedFiles } from './connect-checkout.js';
import { forgeWarnings } from './forge-remotes.js';
import { pointRemoteAtLfsStore } from './lfs-store.js';
import { LINKED_REMOTE as REMOTE } from './link-repository.js';
import { findProject, listRemotes, ProjectRemote, projectNamedBy, projectOf, remoteUrl } from './project-remote.js';
import { removeUnrecordedServers } from './released-settings.js';
import { readRecord } from './settings-record.js';
import { WorkTree } from './work-tree.js';

interface AttachOptions {
  /** Who runs the command. It refuses if nobody does, and is asked only where the attach key will not do. */
  caller: () => Connection;
  project?: string;
  /** Default: the checkout's own, or else a new one that is named after its folder. */
  instance?: string;
  /** For an instance that does not exist yet; default: coder. */
  role?: string;
  clients: AgentClient[];
}

export interface Attached {
  path: string;
  project: string;
  /** Null, as the role is, where the checkout stays its person's. */
  instance: string | null;
  role: string | null;
  remote: string;
  /** The clients' settings files, from the root of the checkout. */
  settings: string[];
  warnings: string[];
}

function connectionFor(tree: WorkTree, key: AttachKey | undefined, options: AttachOptions): Connection {
  const { caller, instance, role = CODER } = options;
  if (!key || role !== CODER || readIdentity(tree.checkout)) return caller();
  if (!instance) return key;
  try {
    return caller();
  } catch (error) {
    // The main checkout is the person's, and only they can give it away.
    if (error instanceof Refusal && !isMainCheckout(tree.checkout)) return key;
    throw error;
  }
}

async function soleProject(connection: Connection): Promise<string> {
  const names = (await connect(connection)('list_projects', {})).projects.map(({ name }) => name);
  if (names[0] && names.length === 1) return names[0];
  throw new Refusal('invalid-request', 'Nothing says which project this repository belongs to.', {
    next: names.length > 0 ? `Run: landgate attach PROJECT, with one of: ${names.join(', ')}` : 'Run: landgate up',
  });
}

async function credentialWarnings(tree: WorkTree): Promise<string[]> {
  const exposed = new RegExp(`${TOKEN_PREFIX.person}[\\w-]{43}`).test(await tree.git(['config', '--list']));
  return exposed ? ["Git's config holds a person's token, which the agent can read. Take it out and revoke it."] : [];
}

/** Keeps the checkout its person's, and makes each worktree that Claude Code creates from it a coder. */
async function equip(
  tree: WorkTree,
  project: string,
  connection: Connection,
  clients: AgentClient[],
): Promise<Attached> {
  const plan = await planSettings(
    tree,
    clients.filter((client) => client === 'claude'),
  );
  if (!isAttachKey(connection))
    await leaveAttachKey(connect(connection), tree.checkout, { url: connection.url, project });
  writeSettings(tree, plan);
  const settings = Object.keys(plan.files);
  return {
    path: tree.checkout.root,
    project,
    instance: null,
    role: null,
    remote: REMOTE,
    settings,
    warnings: plan.warnings,
  };
}

/** A worktree that Claude Code creates gets the hooks of the main checkout, and of no other. */
async function hookNewWorktrees(tree: WorkTree): Promise<string[]> {
  const main = mainCheckoutOf(tree.checkout);
  if (!main || isMainCheckout(tree.checkout) || (attachedIdentity(main) && !readRecord(main))) return [];
  try {
    const mainTree = new WorkTree(main);
    writeSettings(mainTree, await planSettings(mainTree, ['claude'], CLIENT_FILES.claudeHooks), { forOthers: true });
    return [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [`Claude Code's new worktrees will not attach themselves. ${error.message}`];
  }
}

async function attach(tree: WorkTree, options: AttachOptions): Promise<Attached> {
  const { checkout } = tree;
  const path = checkout.root;
  const remotes = await listRemotes(tree, 'fetch');
  const found = readAttachKey(checkout);
  const known = options.project ?? readIdentity(checkout)?.project ?? found?.project ?? projectOf(tree, remotes);
  const key = found?.project === known ? found : undefined;
  const connection = connectionFor(tree, key, options);
  const name = known ?? (await soleProject(connection));
  if (!isAttachKey(connection)) await findProject(connect(connection), name);
  const taken = remotes.find((remote) => remote.name === REMOTE);
  if (taken && projectNamedBy(taken.url) !== name) {
    throw new Refusal('already-exists', `The remote ${REMOTE} of this repository is not ${name}.`, {
      next: `Check the project's name, or run: git remote rename ${REMOTE} OTHER-NAME`,
    });
  }
  const forPerson = isAttachKey(connection) || isPersonToken(connection.token);
  if (forPerson && isMainCheckout(checkout) && !options.instance && !readIdentity(checkout)) {
    if (!options.role) return equip(tree, name, connection, options.clients);
    throw new Refusal('invalid-request', `${path} is your own checkout.`, {
      next: 'Attach a worktree of it. To give this one to an agent, name the agent with --as.',
    });
  }

  if (attachedIdentity(checkout) && !readRecord(checkout)) await removeUnrecordedServers(tree);
  const plan = await planSettings(tree, options.clients);
  const wanted = { path, project: name, instance: options.instance, role: options.role, owned: key !== undefined };
  const { instance, role, token } = await agentFor(connection, wanted);
  const identity = { url: connection.url, token, instance, project: name };
  writeSettings(tree, plan);
  writeIdentity(checkout, 'worktree', identity);
  const warnings = [...(await forgeWarnings(tree)), ...(await credentialWarnings(tree)), ...plan.warnings];
  if (key && options.clients.includes('claude')) warnings.push(...(await hookNewWorktrees(tree)));
  const project = await findProject(connect(identity), name);
  await connectRemote(tree, REMOTE, remoteUrl(identity, project));
  const remote = new ProjectRemote(tree, identity, project, REMOTE);
  await pointRemoteAtLfsStore(tree, remote);
  await remote.fetch();
  return { path, project: name, instance, role, remote: REMOTE, settings: Object.keys(plan.files), warnings };
}

/** Gives one checkout or worktree an instance, a credential and client settings of its own. */
export function attachCheckout(folder: string, options: AttachOptions): Promise<Attached> {
  const tree = WorkTree.around(folder);
  return withSharedFiles(tree, () => attach(tree, options));
}
