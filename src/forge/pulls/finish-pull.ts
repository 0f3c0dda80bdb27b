import { sightingOf } from '../../broker/forge/mirror-record.js';
import type { PullRecord } from '../../broker/forge/pull-requests.js';
import { branchOf } from '../../broker/landing/branches.js';
import { latestLanding } from '../../broker/landing/landings.js';
import type { Broker } from '../../broker/store/broker.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import { isAncestor } from '../../git/refs.js';
import { followPull } from './follow-pull.js';
import type { Pass } from './pass.js';

/** How long the forge gets to see for itself that a pull request is merged. Once closed, it would never be shown so. */
const NOTICE_SECONDS = 60;

function isMirrored(broker: Broker, { id, project, into }: Task): boolean {
  const mirrored = sightingOf(broker, branchOf(broker, project, into))?.mirroredSeq ?? 0;
  return mirrored >= (latestLanding(broker, id)?.endedSeq ?? Infinity);
}

/** Has a pull request shown as merged, or else closes it, once its task has landed and the forge has that commit. */
export async function finishPull(pass: Pass, record: PullRecord): Promise<void> {
  const { forge, repository } = pass;
  const { broker, gitDir } = repository;
  const { number, head } = record;
  const task = record.task && taskById(broker, record.task);
  if (record.state !== 'open' || record.finished || record.refusal || !head) return;
  if (!task?.commit || !isMirrored(broker, task)) return;

  const pull = await forge.pull(number);
  if (!pull) return;
  // What has since been pushed, or aimed at another branch, becomes a task of its own.
  if (pull.state !== 'open' || pull.head !== head || pull.base !== task.into) return followPull(pass, pull);
  const outcome = await forge.markMerged(number, task.commit, await isAncestor(gitDir, head, task.commit));
  if (outcome === 'later' && pass.mayWaitFor(`${number} merged`, NOTICE_SECONDS)) return;
  if (outcome !== 'merged') await forge.close(number);
  await followPull(pass, { ...pull, state: outcome === 'merged' ? 'merged' : 'closed' });
}
