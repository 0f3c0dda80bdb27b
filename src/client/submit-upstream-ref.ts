import type { Call } from '../protocol/client.js';
import { Refusal } from '../protocol/refusal.js';
import { checkoutsAround } from './checkout-identity.js';
import { listRemotes, projectOf } from './project-remote.js';
import type { SubmitOptions, Submitted } from './submit-work.js';
import { WorkTree } from './work-tree.js';

/** The project of the checkout around the folder, or else the only one that has a mirror. */
async function projectMeant(call: Call, folder: string): Promise<string> {
  const tree = checkoutsAround(folder).map((checkout) => new WorkTree(checkout))[0];
  const own = tree && projectOf(tree, await listRemotes(tree, 'fetch'));
  if (own) return own;
  const [only, ...others] = (await call('show_mirror', {})).mirrors;
  if (only && others.length === 0) return only.project;
  throw new Refusal('invalid-request', `${only ? 'Several projects have' : 'No project has'} a mirror.`, {
    next: only ? 'Name one with --project.' : 'A person runs: landgate project forge PROJECT --mirror URL',
  });
}

/** Has the service fetch a ref of the mirror and submit it. No checkout is needed, and none is touched. */
export async function submitUpstreamRef(
  call: Call,
  folder: string,
  options: SubmitOptions & { ref: string; commit?: string },
): Promise<Submitted> {
  const { ref, commit, task, title, into, reviewers, decision } = options;
  const project = options.project ?? (await projectMeant(call, folder));
  const round = await call('submit_upstream', { project, ref, commit, task, title, into, reviewers, decision });
  return { ...round, committed: false, added: [], uncommitted: [] };
}
