import type { GateRunId, TaskId } from '../../protocol/ids.js';
import type { Phases } from '../../protocol/operations/console.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { RefusalCode } from '../../protocol/refusal-codes.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { calendarAtOffset, calendarIn, lastDays } from './calendar.js';

type Activity = Output<'show_activity'>;

const PLOTTED_LANDINGS = 40;
const PLOTTED_GATE_RUNS = 60;

/** The moments on a landed task's way, in the order in which they happen. */
interface Milestones {
  firstRoundAt: string;
  lastRoundAt: string;
  raisedAt: string;
  resolvedAt: string;
  gateStartedAt: string | null;
  gateEndedAt: string | null;
  landedAt: string;
}

function seconds(from: string, to: string): number {
  return Math.max(0, Date.parse(to) - Date.parse(from)) / 1000;
}

/** The phases add up to the whole time. An early gate run costs only what it ran past the answer. */
export function phasesOf(at: Milestones): Phases {
  const { resolvedAt, gateStartedAt, gateEndedAt, landedAt } = at;
  const gate =
    gateStartedAt && gateEndedAt ? seconds(gateStartedAt > resolvedAt ? gateStartedAt : resolvedAt, gateEndedAt) : 0;
  return {
    rework: seconds(at.firstRoundAt, at.lastRoundAt),
    review: seconds(at.lastRoundAt, at.raisedAt),
    decision: seconds(at.raisedAt, resolvedAt),
    queue: Math.max(0, seconds(resolvedAt, landedAt) - gate),
    gate,
  };
}

function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? null : (low + high) / 2;
}

const LANDED = `SELECT landings.task, first.at AS firstRoundAt, last.at AS lastRoundAt, raisedAt, resolvedAt,
    gate_runs.startedAt AS gateStartedAt, gate_runs.endedAt AS gateEndedAt, landings.endedAt AS landedAt
  FROM landings
  JOIN candidates AS first ON first.task = landings.task AND first.round = 1
  JOIN candidates AS last ON last.id = landings.candidate
  JOIN decisions ON decisions.id = landings.decision
  LEFT JOIN gate_runs ON gate_runs.id = landings.gateRun
  WHERE landings.state = 'landed' AND landings.endedAt >= ? AND landings.project = coalesce(?, landings.project)
    AND sees(?, landings.project, NULL)
  ORDER BY landings.endedSeq`;

const IN_PERIOD = 'endedAt >= ? AND project = coalesce(?, project) AND sees(?, project, NULL)';

/** The codes of landings that someone took out of the queue. */
const WITHDRAWN: RefusalCode[] = [
  'task-held',
  'task-closed',
  'landing-cancelled',
  'decision-revoked',
  'candidate-changed',
];

const ENDINGS = `SELECT substr(endedAt, 1, 16) || 'Z' AS minute, count(*) AS count,
    iif(refusal ->> 'code' IN (SELECT value FROM json_each(?)) AND state = 'refused', 'withdrawn', state) AS ending
  FROM landings WHERE ${IN_PERIOD} GROUP BY minute, ending`;

interface Endings {
  minute: string;
  ending: 'landed' | 'refused' | 'withdrawn';
  count: number;
}

const GATE_RUNS = `SELECT id, state, startedAt, endedAt FROM gate_runs
  WHERE state IN ('green', 'red', 'timeout') AND startedAt IS NOT NULL AND ${IN_PERIOD} ORDER BY endedSeq`;

const FLAKY_STEPS = `SELECT project, job, value ->> 'name' AS step, sum(value ->> 'state' = 'flaky') AS flaky, count(*) AS runs
  FROM gate_runs, json_each(steps) WHERE ${IN_PERIOD}
  GROUP BY project, job, step HAVING flaky > 0 ORDER BY flaky DESC, project, step LIMIT 20`;

export function showActivity(
  broker: Broker,
  viewer: Instance,
  { project, days, timeZone, utcOffsetMinutes }: Input<'show_activity'>,
): Activity {
  if (project) projectNamed(broker, project);
  const calendar = timeZone ? calendarIn(timeZone) : calendarAtOffset(utcOffsetMinutes);
  const dates = lastDays(calendar, days);
  const period = [new Date(calendar.startOf(String(dates[0]))).toISOString(), project, viewer.name];

  const daily = new Map(dates.map((day) => [day, { day, landed: 0, refused: 0, withdrawn: 0 }]));
  for (const { minute, ending, count } of broker.all<Endings>(ENDINGS, WITHDRAWN, ...period)) {
    const day = daily.get(calendar.dayOf(Date.parse(minute)));
    if (day) day[ending] += count;
  }
  const landed = broker.all<Milestones & { task: TaskId }>(LANDED, ...period);
  const gateRuns = broker
    .all<{ id: GateRunId; state: string; startedAt: string; endedAt: string }>(GATE_RUNS, ...period)
    .map(({ id, state, startedAt, endedAt }) => ({
      run: id,
      at: endedAt,
      green: state === 'green',
      seconds: seconds(startedAt, endedAt),
    }));

  return {
    days: [...daily.values()],
    medianSecondsToLand: median(landed.map((at) => seconds(at.firstRoundAt, at.landedAt))),
    medianGateSeconds: median(gateRuns.filter((run) => run.green).map((run) => run.seconds)),
    landed: landed.slice(-PLOTTED_LANDINGS).map((at) => ({ task: at.task, at: at.landedAt, seconds: phasesOf(at) })),
    gateRuns: gateRuns.slice(-PLOTTED_GATE_RUNS),
    gateRunCount: gateRuns.length,
    flakySteps: broker.all(FLAKY_STEPS, ...period),
  };
}
