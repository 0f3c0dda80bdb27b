import { protectedBranches } from '../landing/protected-branches.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { mirrorView } from './mirror-view.js';

/** How a project stands now. */
export interface ProjectGauges {
  openTasks: number;
  openDecisions: number;
  queuedLandings: number;
  queueAge: number;
  runningGates: number;
  paused: number;
  drifted: number;
  red: number;
  mirrorFailing: number;
  forgeFailing: number;
  mirrorDiverged: number;
  mirrorLag: number;
}

/** A landing or a gate run that has ended. */
export interface Ending {
  project: string;
  /** Its state, or a refused landing's code. */
  outcome: string;
  seconds: number | null;
}

function ageOf(time: string | null | undefined): number {
  return time ? Math.max(0, (Date.now() - Date.parse(time)) / 1000) : 0;
}

export function gaugesOf(broker: Broker, name: string): ProjectGauges {
  const project = projectNamed(broker, name);
  const count = (rows: string): number =>
    broker.column<number>(`SELECT count(*) FROM ${rows} AND project = ?`, project.name)[0] ?? 0;
  const sql = 'SELECT queuedAt FROM landings WHERE project = ? AND branch = ? AND endedSeq IS NULL ORDER BY seq';
  const branches = protectedBranches(broker, project);
  const queues = branches.map(({ branch }) => broker.column<string>(sql, project.name, branch));
  const mirror = mirrorView(broker, project.name);
  const mirrored = mirror?.branches ?? [];
  return {
    openTasks: count("tasks WHERE state = 'open'"),
    openDecisions: count("decisions WHERE state = 'open'"),
    queuedLandings: queues.flat().length,
    queueAge: Math.max(0, ...queues.map(([oldest]) => ageOf(oldest))),
    runningGates: count("gate_runs WHERE state = 'running'"),
    paused: branches.filter(({ paused }) => paused).length,
    drifted: branches.filter(({ drifted }) => drifted).length,
    red: branches.filter(({ redTip }) => redTip).length,
    mirrorFailing: Number(mirror?.state === 'failing'),
    forgeFailing: Number(!!mirror?.forge?.failure),
    mirrorDiverged: mirrored.filter(({ state }) => state === 'diverged').length,
    mirrorLag: Math.max(0, ...mirrored.map(({ behindSince }) => ageOf(behindSince))),
  };
}

const secondsFrom = (start: string): string => `max(0, unixepoch(endedAt, 'subsec') - unixepoch(${start}, 'subsec'))`;

// These three read the events after `seq` up to `last`, so their cost does not grow with the trail.

export function landingsEnded(broker: Broker, seq: number, last: number): Ending[] {
  const sql = `SELECT project, coalesce(refusal ->> 'code', state) AS outcome, ${secondsFrom('queuedAt')} AS seconds
    FROM events JOIN landings ON id = subject
    WHERE kind IN ('landing.landed', 'landing.refused') AND events.seq > ? AND events.seq <= ? AND endedSeq = events.seq`;
  return broker.all(sql, seq, last);
}

export function gateRunsEnded(broker: Broker, seq: number, last: number): Ending[] {
  const sql = `SELECT project, state AS outcome, ${secondsFrom('startedAt')} AS seconds
    FROM events JOIN gate_runs ON id = subject WHERE kind = 'gate.ended' AND events.seq > ? AND events.seq <= ?`;
  return broker.all(sql, seq, last);
}

export function refusalsMade(broker: Broker, seq: number, last: number): { code: string; count: number }[] {
  const sql = `SELECT body ->> 'code' AS code, count(*) AS count FROM events
    WHERE kind = 'action.refused' AND seq > ? AND seq <= ? GROUP BY code
    UNION ALL SELECT key, value FROM events, json_each(body, '$.codes')
    WHERE kind = 'refusals.counted' AND seq > ? AND seq <= ?`;
  return broker.all(sql, seq, last, seq, last);
}
