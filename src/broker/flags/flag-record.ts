import { FLAG_KINDS, type FlagKind, type FlagView } from '../../protocol/flags.js';
import { type CandidateId, SERVICE, taskOf } from '../../protocol/ids.js';
import { CUTS } from '../../protocol/limits.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { Broker } from '../store/broker.js';
import { ANY_EVENT } from '../store/changes.js';
import { appendEvent } from '../store/trail.js';
import { taskById } from '../tasks/tasks.js';

const EVIDENCE_LINES = 24;

export type Answer =
  | { state: 'clear' }
  | { state: 'unanswered'; message: string }
  | { state: 'raised'; paths: string[]; message: string; evidence: string[]; run?: FlagView['run'] };

/** What a check of the tests rests on. It is made again when either changes. */
interface Grounds {
  testPaths: string[] | undefined;
  basis: string;
}

interface FlagCheck {
  kind: FlagKind;
  state: Answer['state'];
  testPaths: string | null;
  basis: string | null;
  finding: string | null;
}

export function checksOf(broker: Broker, id: CandidateId): FlagCheck[] {
  const checks = broker.all<FlagCheck>('SELECT * FROM flag_checks WHERE candidate = ?', id);
  return FLAG_KINDS.flatMap((kind) => checks.filter((check) => check.kind === kind));
}

export function flagsOf(broker: Broker, id: CandidateId): FlagView[] {
  return checksOf(broker, id).flatMap(({ kind, state, finding }) =>
    state === 'raised' ? { kind, ...JSON.parse(String(finding)) } : [],
  );
}

function findingOf(answer: Answer): Omit<FlagView, 'kind'> | { message: string } | null {
  if (answer.state !== 'raised') return answer.state === 'clear' ? null : { message: oneLine(answer.message) };
  const { paths, message, evidence, run = null } = answer;
  const more = evidence.length - EVIDENCE_LINES;
  const lines = evidence.slice(0, EVIDENCE_LINES).map((line) => oneLine(line.slice(0, CUTS.listedPathBytes)));
  return {
    paths: paths.slice(0, CUTS.listedPaths),
    message: oneLine(message),
    evidence: more > 0 ? [...lines, `and ${more} more`] : lines,
    run,
  };
}

/** Stores how a check ended. One of content has no `grounds`, since a candidate never changes: its flag stays raised. */
export function recordAnswer(broker: Broker, id: CandidateId, kind: FlagKind, answer: Answer, grounds?: Grounds): void {
  const { id: task, project } = taskById(broker, taskOf(id));
  const before = checksOf(broker, id).find((check) => check.kind === kind);
  if (before && !grounds && (before.state === 'raised' || answer.state === 'clear')) return;
  if (before?.state === 'raised' && answer.state === 'unanswered') return;
  const finding = findingOf(answer);
  const testPaths = grounds && JSON.stringify(grounds.testPaths ?? null);
  broker.atomically(() => {
    const sql = 'INSERT OR REPLACE INTO flag_checks VALUES (?, ?, ?, ?, ?, ?)';
    broker.run(sql, id, kind, answer.state, testPaths, grounds?.basis, finding);
    if (finding && 'paths' in finding && before?.state !== 'raised')
      appendEvent(broker, 'flag.raised', SERVICE, id, { project, kind, paths: finding.paths });
    broker.changes.announce([ANY_EVENT, task, project]);
  });
}
