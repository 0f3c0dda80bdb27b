import { type CandidateId, taskOf } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import type { Landing } from './landings.js';

const HOUR_MS = 60 * 60 * 1000;

/** A landing that the queue refuses leaves rows, messages and a log, so a lander that loops on one is stopped. */
export function requireLandingAllowance(broker: Broker, candidate: CandidateId): void {
  const limit = LIMITS.refusedLandingsPerCandidatePerHour;
  const sql =
    "SELECT * FROM landings WHERE task = ? AND candidate = ? AND state = 'refused' AND endedAt > ? ORDER BY seq";
  const refused = broker.all<Landing>(sql, taskOf(candidate), candidate, new Date(Date.now() - HOUR_MS).toISOString());
  if (refused.length < limit) return;
  const code = refused.at(-1)?.refusal?.code;
  throw new Refusal(
    'limit-exceeded',
    `${limit} landings of ${candidate} were refused within an hour, the last as ${code}.`,
    {
      next: 'Mend the cause and submit a new round, or land again in an hour.',
    },
  );
}
