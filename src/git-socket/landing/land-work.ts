import { isPausedFor } from '../../broker/landing/branches.js';
import { checkLand, type LandRequest, type Permit } from '../../broker/landing/check-land.js';
import { type CarriedOut, storeIntent } from '../../broker/landing/intents.js';
import {
  hasEnded,
  type Landing,
  landingById,
  landingOf,
  queueLanding,
  queueOf,
} from '../../broker/landing/landings.js';
import { requireLandingAllowance } from '../../broker/landing/landing-allowance.js';
import type { Lock } from '../../broker/landing/lock.js';
import { addPaths } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { secureCommits } from '../../git/secure-commits.js';
import type { TaskId } from '../../protocol/ids.js';
import { keepRefusal, orRefusal, Refusal } from '../../protocol/refusal.js';
import type { Link } from '../queue/chain.js';
import type { BareRepository } from '../repository/bare-repository.js';
import type { Pins } from '../repository/pins.js';
import { baseState } from './base-state.js';
import { clearanceOf } from './clearance.js';
import { noticeDrift } from './drift.js';
import { signLandings } from './sign-landings.js';

/** The first half of a landing: check it, and store it as queued. The queue then merges and gates it, with no lock held. */
export async function landWork(
  repository: BareRepository,
  lock: Lock,
  request: LandRequest,
): Promise<{ landing: Landing; joined: boolean }> {
  const { broker, project } = lock;
  const task = taskById(broker, request.task);
  await noticeDrift(repository, lock, task.into);
  const ahead = queueOf(broker, project, task.into).map((landing) => landing.task);
  const permit = checkLand(lock, request, await baseState(repository, task, ahead));
  const underWay = landingOf(broker, permit.decision.id);
  if (!underWay) requireLandingAllowance(broker, permit.candidate.id);
  return { landing: underWay ?? queueLanding(lock, permit), joined: underWay !== undefined };
}

/** Checks a queued landing again. */
export async function checkAgain(
  repository: BareRepository,
  lock: Lock,
  landing: Landing,
  ahead: TaskId[],
): Promise<Permit | Refusal> {
  const base = await baseState(repository, taskById(lock.broker, landing.task), ahead);
  return orRefusal(() => checkLand(lock, landing, base));
}

/** With neither, something is no longer as it was, and the queue looks again. */
export interface Outcome {
  /** The branch has moved. The caller records that with `finishMove`; failing that, whoever takes the lock next does. */
  moved?: CarriedOut;
  /** These must leave the queue, with their decisions unspent. */
  stopped?: { landings: Landing[]; refusal: Refusal };
}

/** The second half: put the front of the chain on the branch, all of it or none. */
export async function landLinks(
  repository: BareRepository,
  lock: Lock,
  pins: Pins,
  name: string,
  links: Link[],
): Promise<Outcome> {
  const branch = await noticeDrift(repository, lock, name);
  const permits: Permit[] = [];
  for (const { landing, paths } of links) {
    addPaths(lock, landing.candidate, paths);
    if (hasEnded(landingById(lock.broker, landing.id))) return {};
    const ahead = permits.map(({ task }) => task.id);
    const permit = await checkAgain(repository, lock, landing, ahead);
    if (permit instanceof Refusal) return { stopped: { landings: [landing], refusal: permit } };
    if (permit.task.title !== landing.title || isPausedFor(lock.broker, landing.task)) return {};
    permits.push(permit);
  }
  const cleared = await clearanceOf(repository.gitDir, lock, links, permits);
  if (!cleared || links[0]?.parent !== branch.tip) return {};

  const members = await signLandings(repository, pins, branch, cleared).catch(keepRefusal);
  if (members instanceof Refusal)
    return { stopped: { landings: links.map(({ landing }) => landing), refusal: members } };
  await secureCommits(
    repository.gitDir,
    branch.tip,
    members.map(({ commit }) => commit),
  );
  const intent = storeIntent(lock, permits, members);
  return intent ? { moved: await repository.moveBranch(lock, intent) } : {};
}
