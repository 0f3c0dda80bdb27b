import {
  type CandidateId,
  type CommitId,
  type DecisionId,
  type GateRunId,
  type LandingId,
  SERVICE,
  type TaskId,
  taskOf,
} from '../../protocol/ids.js';
import { notFound, Refusal, type RefusalBody } from '../../protocol/refusal.js';
import type { LandingView } from '../../protocol/views.js';
import { recordAllowed } from '../authority/authority.js';
import { notify } from '../messages/messages.js';
import type { Instance } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent, type EventBody, trailHead } from '../store/trail.js';
import { advanceTask } from '../tasks/advance-task.js';
import { updateCandidate } from '../tasks/candidates.js';
import { authorsOf, taskById } from '../tasks/tasks.js';
import { LATEST_NEWS } from '../tasks/task-news.js';
import type { Permit } from './check-land.js';
import type { Lock } from './lock.js';

export interface Landing {
  seq: number;
  id: LandingId;
  state: LandingView['state'];
  task: TaskId;
  candidate: CandidateId;
  decision: DecisionId;
  project: string;
  branch: string;
  lander: string;
  commit: CommitId | null;
  refusal: RefusalBody | null;
  gateRun: GateRunId | null;
  queuedAt: string;
  endedAt: string | null;
  queuedSeq: number;
  endedSeq: number | null;
}

export interface QueuedLanding extends Landing {
  priority: number;
  title: string;
  stackedOn: CandidateId | null;
}

export function landingById(broker: Broker, id: LandingId): Landing {
  return broker.one('SELECT * FROM landings WHERE id = ?', id) ?? notFound('landing', id);
}

export function hasEnded({ state }: Landing): boolean {
  return state === 'landed' || state === 'refused';
}

export function latestLanding(broker: Broker, task: TaskId): Landing | undefined {
  return broker.one('SELECT * FROM landings WHERE task = ? ORDER BY seq DESC LIMIT 1', task);
}

/** The landing that is under way for the decision, or that spent it. */
export function landingOf(broker: Broker, decision: DecisionId): Landing | undefined {
  return broker.one("SELECT * FROM landings WHERE decision = ? AND state != 'refused'", decision);
}

export function landingView({ id, seq: _seq, queuedSeq: _queued, endedSeq: _ended, ...view }: Landing): LandingView {
  return { landing: id, ...view };
}

export function branchesWithQueue(broker: Broker, project: string): string[] {
  const sql = `SELECT branch FROM branches WHERE project = ? AND EXISTS (
    SELECT 1 FROM landings WHERE project = branches.project AND branch = branches.branch AND endedSeq IS NULL)`;
  return broker.column(sql, project);
}

/** By priority and then arrival, except that a stacked landing waits behind the one that it is stacked on. */
export function queueOf(broker: Broker, project: string, branch: string): QueuedLanding[] {
  const sql = `SELECT landings.*, priority, title, stackedOn FROM landings
    JOIN tasks ON tasks.id = landings.task JOIN candidates ON candidates.id = landings.candidate
    WHERE landings.project = ? AND landings.branch = ? AND endedSeq IS NULL ORDER BY priority DESC, landings.seq`;
  const waiting = broker.all<QueuedLanding>(sql, project, branch);
  const unplaced = new Set(waiting.map(({ task }) => task));
  const ordered: QueuedLanding[] = [];
  while (waiting.length > 0) {
    const next = waiting.findIndex(({ stackedOn }) => !stackedOn || !unplaced.has(taskOf(stackedOn)));
    for (const landing of waiting.splice(Math.max(next, 0), 1)) {
      unplaced.delete(landing.task);
      ordered.push(landing);
    }
  }
  return ordered;
}

/** For each of the branch's queued landings, the place in the trail of the latest event that bears on it. */
export function newsOfQueue(broker: Broker, project: string, branch: string): { id: LandingId; news: number }[] {
  const sql = `SELECT landings.id, ${LATEST_NEWS} AS news FROM landings JOIN candidates ON candidates.id = candidate
    WHERE project = ? AND branch = ? AND endedSeq IS NULL`;
  return broker.all(sql, project, branch);
}

export function landingEvent(
  broker: Broker,
  kind: string,
  actor: string,
  landing: Landing,
  body: EventBody = {},
): number {
  const { id, project, branch, task, candidate, decision } = landing;
  return appendEvent(broker, `landing.${kind}`, actor, id, { project, branch, task, candidate, decision, ...body });
}

/** Every outcome goes to the lander and to the authors. */
export function tellOutcome(broker: Broker, landing: Landing, body: string): void {
  const { id, task, candidate, decision, lander, refusal } = landing;
  const about = { task, candidate, decision, landing: id, code: refusal?.code };
  notify(broker, [lander, ...authorsOf(broker, taskById(broker, task))], 'RESULT', body, about);
}

export function insertLanding(
  { broker, project }: Lock,
  { task, candidate, decision }: Omit<Permit, 'branch'>,
): Landing {
  const ids = { task: task.id, candidate: candidate.id, decision: decision.id, lander: decision.raisedBy };
  const place = { project, branch: task.into, queuedAt: now(), queuedSeq: trailHead(broker).seq };
  return broker.insert<Landing>('landings', { ...ids, ...place });
}

export function queueLanding(lock: Lock, permit: Permit): Landing {
  const { broker } = lock;
  const { decision, candidate } = permit;
  return broker.atomically(() => {
    const landing = insertLanding(lock, permit);
    recordAllowed(broker, landing.lander, decision, { classification: 'cross', decision }, { landing: landing.id });
    updateCandidate(broker, candidate.id, { refusal: null, retryAsked: 0 });
    landingEvent(broker, 'queued', landing.lander, landing);
    return landing;
  });
}

/** Ends the landing, and leaves its decision as it is. A landing that has ended already stays as it ended. */
export function refuseLanding({ broker }: Lock, id: LandingId, refusal: Refusal, actor = SERVICE): Landing {
  return broker.atomically(() => {
    const before = landingById(broker, id);
    if (hasEnded(before)) return before;
    const { code, message, next, fields } = refusal;
    const endedSeq = landingEvent(broker, 'refused', actor, before, { code, message, run: fields.gateRun });
    const ending = { state: 'refused', refusal, gateRun: fields.gateRun, endedAt: now(), endedSeq };
    const landing = broker.update<Landing>('landings', id, ending);
    updateCandidate(broker, landing.candidate, { refusal: refusal.toJSON(), retryAsked: 0 });
    tellOutcome(broker, landing, `${landing.candidate} did not land: ${code}: ${message}\n${next}`);
    if (broker.business.projects.has(landing.project)) advanceTask(broker, landing.task);
    return landing;
  });
}

export function cancelLanding(lock: Lock, caller: Instance, id: LandingId, reason: string | undefined): Landing {
  const { broker } = lock;
  const landing = landingById(broker, id);
  const parties = [landing.lander, ...authorsOf(broker, taskById(broker, landing.task))];
  if (!caller.person && !parties.includes(caller.name)) {
    throw new Refusal('not-owner', `Only its lander, an author or a person can cancel ${id}.`, {
      next: 'Ask one of them.',
    });
  }
  if (hasEnded(landing)) {
    throw new Refusal('invalid-request', `${id} has already ended: it is ${landing.state}.`, {
      next: 'Nothing is left to do.',
    });
  }
  const refusal = new Refusal('landing-cancelled', `${caller.name} cancelled ${id}${reason ? `: ${reason}` : '.'}`);
  return refuseLanding(lock, id, refusal, caller.name);
}

/** Shows which run is testing each of the branch's landings. Those that are not named are only queued. */
export function showGating(broker: Broker, project: string, branch: string, runs: Map<LandingId, GateRunId>): void {
  const gating =
    'SELECT id, gateRun FROM landings WHERE project = ? AND branch = ? AND endedSeq IS NULL AND gateRun NOT NULL';
  const shown = new Map(broker.all<Landing>(gating, project, branch).map(({ id, gateRun }) => [id, gateRun]));
  const changed = [...new Set([...shown.keys(), ...runs.keys()])].filter((id) => shown.get(id) !== runs.get(id));
  if (changed.length === 0) return;
  const sql = 'UPDATE landings SET state = ?, gateRun = ? WHERE id = ? AND endedSeq IS NULL';
  broker.atomically(() => {
    for (const id of changed) broker.run(sql, runs.has(id) ? 'gating' : 'queued', runs.get(id), id);
  });
  broker.changes.announce(changed);
}
