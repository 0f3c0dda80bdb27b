import { MERGE } from '../../protocol/actions.js';
import type { EventBody, EventIn, OwnFields } from '../../protocol/events/events.js';
import {
  type CandidateId,
  type CommitId,
  type DecisionId,
  type GateRunId,
  type LandingId,
  type TaskId,
  taskOf,
} from '../../protocol/ids.js';
import type { CombinedFile } from '../../protocol/merges.js';
import { notFound, type RefusalBody } from '../../protocol/refusal.js';
import type { LandingView } from '../../protocol/views.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent, trailHead } from '../store/trail.js';
import { updateCandidate } from '../tasks/candidates.js';
import type { ApprovedWork, Permit } from './check-land.js';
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
  combined: CombinedFile[];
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

export function landingEvent<Name extends EventIn<'landing'>>(
  broker: Broker,
  kind: Name,
  actor: string,
  landing: Landing,
  body: OwnFields<Name, 'project' | 'branch' | 'task' | 'candidate' | 'decision'>,
): number {
  const { id, project, branch, task, candidate, decision } = landing;
  return appendEvent(broker, kind, actor, id, {
    project,
    branch,
    task,
    candidate,
    decision,
    ...body,
  } as EventBody<Name>);
}

export function insertLanding(
  { broker, project }: Lock,
  { task, candidate, decision }: Omit<ApprovedWork, 'branch'>,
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
    const use = { action: MERGE, target: decision.target, classification: 'cross', decision: decision.id } as const;
    appendEvent(broker, 'action.allowed', landing.lander, use.target, { ...use, landing: landing.id });
    updateCandidate(broker, candidate.id, { refusal: null, retryAsked: 0 });
    landingEvent(broker, 'landing.queued', landing.lander, landing, {});
    return landing;
  });
}
