import { FLAG_KINDS, type FlagKind } from '../../protocol/flags.js';
import { type CandidateId, taskOf } from '../../protocol/ids.js';
import { testPathsOf } from '../../protocol/test-paths.js';
import type { Project } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';

/** Each kind of flag is in one of these lists, unless its check has ended with the answer no. */
type FlagAnswers = Record<'raised' | 'pending' | 'unanswered', FlagKind[]>;

/** A no that was given under other `testPaths` does not count. */
export function flagAnswers(broker: Broker, { testPaths }: Pick<Project, 'testPaths'>, id: CandidateId): FlagAnswers {
  const sql = `SELECT kind, state FROM flag_checks
    WHERE candidate = ? AND (state = 'raised' OR testPaths IS NULL OR testPaths = ?)`;
  const checks = broker.all<{ kind: FlagKind; state: string }>(sql, id, JSON.stringify(testPaths ?? null));
  const kindsIn = (state: keyof FlagAnswers): FlagKind[] =>
    FLAG_KINDS.filter((kind) => (checks.find((check) => check.kind === kind)?.state ?? 'pending') === state);
  return { raised: kindsIn('raised'), pending: kindsIn('pending'), unanswered: kindsIn('unanswered') };
}

/** Whether flags stop a built-in arbiter. They do where the project checks its tests, unless a person has approved this very round. */
export function flagsBindArbiter(broker: Broker, project: Project, id: CandidateId): boolean {
  const sql = `SELECT instance FROM verdicts
    WHERE task = ? AND candidate = ? AND verdict = 'approve' AND carriedFrom IS NULL AND NOT lapsed`;
  const isPerson = (name: string): boolean => !!broker.business.instances.get(name)?.person;
  return !!testPathsOf(project) && !broker.column<string>(sql, taskOf(id), id).some(isPerson);
}
