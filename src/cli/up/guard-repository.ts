import { leaveAttachKey } from '../../client/attach-key.js';
import { isRelated } from '../../client/foreign-checkout.js';
import { readHomeLink } from '../../client/home-link.js';
import { pointRemoteAtLfsStore } from '../../client/lfs-store.js';
import { LINKED_REMOTE, linkRepository } from '../../client/link-repository.js';
import { listRemotes, type Project, ProjectRemote, projectNamedBy, projectUrl } from '../../client/project-remote.js';
import type { WorkTree } from '../../client/work-tree.js';
import { type Call, type Connection, connect } from '../../protocol/client.js';
import type { Home } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';
import { withProgress } from '../progress.js';
import type { Plan } from './plan-project.js';
import { freeName, sourceFolder } from './source-repository.js';
import { alone, changeUpState, readUpState } from './up-state.js';

export interface Guarded {
  project: Project;
  /** The settings that it was imported with, if that happened just now. */
  plan?: Plan;
  warnings: string[];
}

/** The project that a remote `landgate` from before the link names. It must be one of the service at `url`. */
export async function projectOfRemote(tree: WorkTree, url: string | undefined): Promise<string | undefined> {
  const remote = (await listRemotes(tree, 'fetch')).find(({ name }) => name === LINKED_REMOTE);
  if (!remote || readHomeLink(tree.checkout)) return undefined;
  const project = projectNamedBy(remote.url);
  if (project && url && remote.url === projectUrl(url, project)) return project;
  throw new Refusal('already-exists', `This repository has a remote ${LINKED_REMOTE} that leads somewhere else.`, {
    next: `Name that service's home with --home, or run: git remote rename ${LINKED_REMOTE} OTHER-NAME`,
  });
}

/** The project that was imported from this very folder, by `project add` or by an `up` that was cut short. */
async function importedFrom(call: Call, folder: string, projects: Project[]): Promise<Project | undefined> {
  for (const project of projects) {
    const query = { subject: project.name, kind: 'project.added', newestFirst: true, limit: 1 };
    if ((await call('read_trail', query)).events[0]?.body.from === folder) return project;
  }
  return undefined;
}

/** The repository's project, or else the name that it is to get. */
async function findOrName(tree: WorkTree, connection: Connection, named?: string): Promise<Project | string> {
  const call = connect(connection);
  const { projects } = await call('list_projects', {});
  const known = readHomeLink(tree.checkout)?.project ?? (await projectOfRemote(tree, connection.url));
  if (named && known && named !== known && projects.some(({ name }) => name === known)) {
    throw new Refusal('already-exists', `This repository is the project ${known}.`, {
      next: 'Leave --project out, or first run: landgate detach',
    });
  }
  const name = named ?? known;
  const folder = sourceFolder(tree);
  const found = name ? projects.find((one) => one.name === name) : await importedFrom(call, folder, projects);
  // Under a name that no remote has, the refs of an earlier project cannot pass for this one's.
  if (found && (await isRelated(tree, new ProjectRemote(tree, connection, found, 'landgate-up')))) return found;
  if (found && name) {
    throw new Refusal('already-exists', `There is a project ${name}, and it shares no history with this checkout.`, {
      next: known ? 'Check out its branch, or first run: landgate detach' : 'Choose another name with --project.',
    });
  }
  return (
    name ??
    freeName(
      folder,
      projects.map((one) => one.name),
    )
  );
}

/** Imports the repository unless it is a project already, and makes the checkout the person's own in that project. */
export async function guardRepository(
  tree: WorkTree,
  home: Home,
  connection: Connection,
  wishes: { name?: string; plan: () => Promise<Plan> },
): Promise<Guarded> {
  const call = connect(connection);
  const add = async (name: string): Promise<Guarded> => {
    const plan = await wishes.plan();
    const { warnings, ...project } = await withProgress(
      call('add_project', { ...plan, name }),
      () => `Importing ${name}`,
    );
    return { project, plan, warnings };
  };
  const found = await findOrName(tree, connection, wishes.name);
  const guarded = typeof found === 'string' ? await add(found) : { project: found, warnings: [] };

  const { project } = guarded;
  const { url } = connection;
  await alone(home, () => {
    const repositories = [...new Set([...readUpState(home).repositories, tree.checkout.commonDir])];
    changeUpState(home, { repositories, unfinished: undefined });
  });
  await leaveAttachKey(call, tree.checkout, { url, project: project.name });
  await linkRepository(tree, { home: home.root, project: project.name, url }, project.defaultBranch);
  const remote = new ProjectRemote(tree, connection, project, LINKED_REMOTE);
  await pointRemoteAtLfsStore(tree, remote);
  await remote.fetch();
  return guarded;
}
