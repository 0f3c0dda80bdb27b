import { advanceOpenTasks } from '../broker/advance-task.js';
import type { Broker } from '../broker/broker.js';
import type { Business } from '../broker/business.js';
import { recordBusiness } from '../broker/business-record.js';
import type { Held } from '../broker/held.js';
import { revokeOrphanedTokens } from '../broker/tokens.js';
import { planProtection } from './protection.js';
import type { Repository } from './repository.js';

type Locks = [Repository, Held][];

function withAllLocks(
  [first, ...rest]: Repository[],
  work: (locks: Locks) => Promise<void>,
  locks: Locks = [],
): Promise<void> {
  return first ? first.withLock((held) => withAllLocks(rest, work, [...locks, [first, held]])) : work(locks);
}

/** Puts a business in force, whole or not at all. It holds every repository's lock, so no landing is half way. */
export function applyBusiness(
  broker: Broker,
  repositories: Repository[],
  business: Business,
  actor: string,
): Promise<void> {
  return withAllLocks(repositories, async (locks) => {
    const steps: ((actor: string) => void)[] = [];
    for (const [repository, held] of locks) {
      const settings = business.projects.get(repository.project);
      if (settings) steps.push(await planProtection(repository, held, settings.protect));
    }
    const before = broker.business;
    try {
      broker.atomically(() => {
        broker.business = business;
        recordBusiness(broker, business, actor);
        revokeOrphanedTokens(broker, actor);
        for (const step of steps) step(actor);
        advanceOpenTasks(broker);
      });
    } catch (error) {
      broker.business = before;
      throw error;
    }
  });
}
