import { type CandidateId, type CommitId, ruleOf, type TaskId } from '../../protocol/ids.js';
import type { Broker } from '../store/broker.js';

/** A step of a protected branch: a landing, or a tip that a person imported, created or accepted. */
export interface Move {
  commit: CommitId;
  /** `read` is the round that a person approved, if one did. */
  landed?: { task: TaskId; read: CandidateId | undefined };
}

/** How far a reader has followed a branch. */
export interface Cursor {
  tip: number;
  landing: number;
}

/** A part of a branch's past: the moves of `branch`, up to the commit at which the next part's branch began. */
export interface Stretch {
  branch: string;
  until?: CommitId;
}

interface LandedRow {
  commit: CommitId;
  task: TaskId;
  candidate: CandidateId;
  endedSeq: number;
  resolvedBy: string | null;
  resolvedByPerson: number;
}

const NEXT_TIP =
  'SELECT seq, "commit", cause FROM tips WHERE seq > ? AND project = ? AND branch = ? ORDER BY seq LIMIT 1';
const NEXT_LANDING = `SELECT landings."commit", landings.task, landings.candidate, endedSeq, resolvedBy, resolvedByPerson
  FROM landings JOIN decisions ON decisions.id = decision
  WHERE landings.project = ? AND branch = ? AND endedSeq > ? AND landings.state = 'landed' ORDER BY endedSeq LIMIT 1`;
const FIRST_TIP = 'SELECT seq, "commit" FROM tips WHERE project = ? AND branch = ? ORDER BY seq LIMIT 1';
const OLDER_BRANCH_AT = `SELECT branch FROM tips WHERE project = ? GROUP BY branch HAVING min(seq) < ? AND (max("commit" = ?)
  OR branch IN (SELECT branch FROM landings WHERE project = ? AND "commit" = ? AND state = 'landed')) ORDER BY min(seq)`;
const APPROVALS = `SELECT instance, coalesce(carriedFrom, candidate) AS round FROM verdicts
  WHERE task = ? AND candidate = ? AND verdict = 'approve' AND NOT lapsed ORDER BY carriedFrom NOT NULL`;

/** A rule's approval is an administrator's, but nobody has read the change. */
function roundReadByPerson(
  broker: Broker,
  { task, candidate, resolvedBy, resolvedByPerson }: LandedRow,
): CandidateId | undefined {
  if (resolvedByPerson && !ruleOf(resolvedBy)) return candidate;
  return broker
    .all<{ instance: string; round: CandidateId }>(APPROVALS, task, candidate)
    .find(({ instance }) => broker.business.instances.get(instance)?.person)?.round;
}

/** Oldest first. A branch that began where another protected branch once stood has that branch's past. */
export function pastOf(broker: Broker, project: string, branch: string, until?: CommitId): Stretch[] {
  const first = broker.one<{ seq: number; commit: CommitId }>(FIRST_TIP, project, branch);
  if (!first) return [{ branch, until }];
  const [source] = broker.column<string>(OLDER_BRANCH_AT, project, first.seq, first.commit, project, first.commit);
  return [...(source ? pastOf(broker, project, source, first.commit) : []), { branch, until }];
}

/** The move after the cursor, and the cursor after that move. A batch has one tip, and a move for each of its landings. */
export function nextMove(broker: Broker, project: string, branch: string, at: Cursor): [Move, Cursor] | undefined {
  const tip = broker.one<{ seq: number; commit: CommitId; cause: string }>(NEXT_TIP, at.tip, project, branch);
  if (!tip) return undefined;
  const landing = tip.cause === 'landed' && broker.one<LandedRow>(NEXT_LANDING, project, branch, at.landing);
  if (!landing) return [{ commit: tip.commit }, { ...at, tip: tip.seq }];
  const { commit, task, endedSeq } = landing;
  return [
    { commit, landed: { task, read: roundReadByPerson(broker, landing) } },
    { tip: commit === tip.commit ? tip.seq : at.tip, landing: endedSeq },
  ];
}
