import type { Call, Connection } from '../../protocol/client.js';
import { Refusal } from '../../protocol/refusal.js';
import { checkoutsAround } from '../checkout-identity.js';
import { openWorkspace } from '../open-workspace.js';
import { listRemotes, ProjectRemote, projectOf } from '../project-remote.js';
import { WorkTree } from '../work-tree.js';

/** The project that is meant where none is named and no checkout tells. */
export async function onlyProject(call: Call): Promise<string> {
  const names = (await call('list_projects', {})).projects.map(({ name }) => name);
  if (names.length === 1) return names[0] as string;
  throw new Refusal('invalid-request', 'Nothing says which project is meant.', {
    next: names.length > 0 ? `Name the project: one of ${names.join(', ')}.` : 'Ask a person to add one.',
  });
}

/** The project of the checkout around a folder, if there is one and it tells. */
export async function projectAround(folder: string): Promise<string | undefined> {
  if (checkoutsAround(folder).length === 0) return undefined;
  const tree = WorkTree.around(folder);
  return projectOf(tree, await listRemotes(tree, 'fetch'));
}

/** A clone to keep a packet's objects in: the one around `folder` if it is of the project, else the caller's workspace. */
export async function projectCheckout(
  call: Call,
  folder: string,
  connection: Connection,
  named: string | undefined,
): Promise<{ tree: WorkTree; remote: ProjectRemote }> {
  const here = await projectAround(folder);
  const project = named ?? here ?? (await onlyProject(call));
  const tree = WorkTree.around(project === here ? folder : (await openWorkspace(call, { connection, project })).path);
  return { tree, remote: await ProjectRemote.of(call, tree, connection, project) };
}
