import { checkLand, type LandRequest, type Permit } from '../../broker/landing/check-land.js';
import { storeIntent } from '../../broker/landing/intents.js';
import {
  hasEnded,
  type Landing,
  landingById,
  landingOf,
  queueLanding,
  queueOf,
  refuseLanding,
} from '../../broker/landing/landings.js';
import { requireLandingAllowance } from '../../broker/landing/landing-allowance.js';
import type { Lock } from '../../broker/landing/lock.js';
import { recordLand } from '../../broker/landing/record-land.js';
import { addPaths } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { secureCommits } from '../../git/secure-commits.js';
import type { TaskId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Link } from '../queue/chain.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { baseState } from './base-state.js';
import { clearanceOf } from './clearance.js';
import { noticeDrift } from './drift.js';
import { signLandings } from './sign-landings.js';

/** The first half of a landing: check it, and store it as queued. The queue then merges and gates it, with no lock held. */
export function landWork(repository: Repository, request: LandRequest): Promise<{ landing: Landing; joined: boolean }> {
  const { broker, project } = repository;
  return repository.withLock(async (lock) => {
    const task = taskById(broker, request.task);
    await noticeDrift(repository, lock, task.into);
    const ahead = queueOf(broker, project, task.into).map((landing) => landing.task);
    const permit = checkLand(lock, request, await baseState(repository, task, ahead));
    const underWay = landingOf(broker, permit.decision.id);
    if (!underWay) requireLandingAllowance(broker, permit.candidate.id);
    return { landing: underWay ?? queueLanding(lock, permit), joined: underWay !== undefined };
  });
}

/** Checks a queued landing again. One that fails leaves the queue, with its decision unspent. */
export async function checkAgain(
  repository: Repository,
  lock: Lock,
  landing: Landing,
  ahead: TaskId[],
): Promise<Permit | undefined> {
  if (hasEnded(landingById(lock.broker, landing.id))) return undefined;
  try {
    return checkLand(lock, landing, await baseState(repository, taskById(lock.broker, landing.task), ahead));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refuseLanding(lock, landing.id, error);
    return undefined;
  }
}

/** The second half: put the front of the chain on the branch. If anything is no longer as it was, nothing moves. */
export function landLinks(repository: Repository, pins: Pins, name: string, links: Link[]): Promise<void> {
  return repository.withLock(async (lock) => {
    const branch = await noticeDrift(repository, lock, name);
    const permits: Permit[] = [];
    for (const { landing, paths } of links) {
      addPaths(lock, landing.candidate, paths);
      const permit = await checkAgain(
        repository,
        lock,
        landing,
        permits.map(({ task }) => task.id),
      );
      if (permit?.task.title !== landing.title) return;
      permits.push(permit);
    }
    const [first, last] = [links[0], links.at(-1)];
    const members = clearanceOf(lock, links, permits);
    if (branch.paused || first?.parent !== branch.tip || !last || !members) return;

    const move = { kind: 'land', branch: name, from: branch.tip, to: last.commit, members } as const;
    const signed = await signLandings(lock, repository.gitDir, pins, move);
    if (!signed) return;
    const commits = signed.members.map(({ commit }) => commit);
    await secureCommits(repository.gitDir, branch.tip, commits);
    const intent = storeIntent(lock, signed);
    await repository.moveBranch(lock, intent);
    recordLand(lock, intent);
  });
}
