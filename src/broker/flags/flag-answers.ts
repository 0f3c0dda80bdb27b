import { FLAG_KINDS, type FlagKind } from '../../protocol/flags.js';
import type { CandidateId } from '../../protocol/ids.js';
import type { Project } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';

/** Each kind of flag is in one of these lists, unless its check has ended with the answer no. */
export type FlagAnswers = Record<'raised' | 'pending' | 'unanswered', FlagKind[]>;

/** A no that was given under other `testPaths` does not count. */
export function flagAnswers(broker: Broker, { testPaths }: Pick<Project, 'testPaths'>, id: CandidateId): FlagAnswers {
  const sql = `SELECT kind, state FROM flag_checks
    WHERE candidate = ? AND (state = 'raised' OR testPaths IS NULL OR testPaths = ?)`;
  const checks = broker.all<{ kind: FlagKind; state: string }>(sql, id, JSON.stringify(testPaths ?? null));
  const kindsIn = (state: keyof FlagAnswers): FlagKind[] =>
    FLAG_KINDS.filter((kind) => (checks.find((check) => check.kind === kind)?.state ?? 'pending') === state);
  return { raised: kindsIn('raised'), pending: kindsIn('pending'), unanswered: kindsIn('unanswered') };
}
