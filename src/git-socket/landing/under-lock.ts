import { type Branch, branchOf } from '../../broker/landing/branches.js';
import type { LandRequest } from '../../broker/landing/check-land.js';
import { finishAcceptance, finishMove } from '../../broker/landing/finish-move.js';
import { hasEnded, type Landing, landingById } from '../../broker/landing/landings.js';
import type { Lock } from '../../broker/landing/lock.js';
import { noteWorkRefusal, refuseLanding } from '../../broker/landing/refuse-landing.js';
import type { DecisionId, TaskId } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Link } from '../queue/chain.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { createBranch } from './create-branch.js';
import { checkAgain, landLinks, landWork } from './land-work.js';
import { reconcile } from './reconcile.js';

// The callers of the core. Each takes the lock, lets the core act, and does what follows from its answer.

export function requestLanding(repository: Repository, request: LandRequest): ReturnType<typeof landWork> {
  return repository.withLock((lock) =>
    landWork(repository, lock, request).catch((error: unknown) => {
      noteWorkRefusal(lock, error);
      throw error;
    }),
  );
}

/** Whether a queued landing would still pass. One that would not leaves the queue, with its decision unspent. */
export async function staysQueued(
  repository: Repository,
  lock: Lock,
  landing: Landing,
  ahead: TaskId[],
): Promise<boolean> {
  if (hasEnded(landingById(lock.broker, landing.id))) return false;
  const answer = await checkAgain(repository, lock, landing, ahead);
  if (answer instanceof Refusal) refuseLanding(lock, landing.id, answer);
  return !(answer instanceof Refusal);
}

export function landFront(repository: Repository, pins: Pins, name: string, links: Link[]): Promise<void> {
  return repository.withLock(async (lock) => {
    // Before the move, so that a start after a kill can record it too.
    for (const { landing, combined } of links)
      if (combined.length + landing.combined.length > 0)
        lock.broker.update<Landing>('landings', landing.id, { combined });
    const { moved, stopped } = await landLinks(repository, lock, pins, name, links);
    if (moved) finishMove(lock, moved);
    if (stopped) for (const { id } of stopped.landings) refuseLanding(lock, id, stopped.refusal);
  });
}

export function startBranch(repository: Repository, person: string, input: Input<'create_branch'>): Promise<Branch> {
  return repository.withLock(async (lock) => {
    finishMove(lock, await createBranch(repository, lock, person, input));
    return branchOf(lock.broker, lock.project, input.branch);
  });
}

export function endDrift(
  repository: Repository,
  person: string,
  input: Input<'reconcile'>,
): Promise<{ branch: Branch; spent: DecisionId[] }> {
  return repository.withLock(async (lock) => {
    const done = await reconcile(repository, lock, person, input);
    if ('moved' in done) finishMove(lock, done.moved);
    else finishAcceptance(lock, done.branch, done.acceptance);
    const spent = 'moved' in done ? [] : done.acceptance.landed.map(({ decision }) => decision.id);
    return { branch: branchOf(lock.broker, lock.project, input.branch), spent };
  });
}
