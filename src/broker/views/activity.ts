import type { GateRunId, TaskId } from '../../protocol/ids.js';
import type { Phases } from '../../protocol/operations/console.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';

type Activity = Output<'show_activity'>;

const DAY_MS = 86_400_000;
const PLOTTED_LANDINGS = 40;
const PLOTTED_GATE_RUNS = 60;

/** The moments on a landed task's way, in the order in which they happen. */
export interface Milestones {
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

const DAILY = `SELECT date(endedAt, ?) AS day, sum(state = 'landed') AS landed, sum(state = 'refused') AS refused
  FROM landings WHERE ${IN_PERIOD} GROUP BY day`;

const GATE_RUNS = `SELECT id, state, startedAt, endedAt FROM gate_runs
  WHERE state IN ('green', 'red', 'timeout') AND startedAt IS NOT NULL AND ${IN_PERIOD} ORDER BY endedSeq`;

const FLAKY_STEPS = `SELECT project, value ->> 'name' AS step, sum(value ->> 'state' = 'flaky') AS flaky, count(*) AS runs
  FROM gate_runs, json_each(steps) WHERE ${IN_PERIOD}
  GROUP BY project, step HAVING flaky > 0 ORDER BY flaky DESC, project, step LIMIT 20`;

export function showActivity(
  broker: Broker,
  viewer: Instance,
  { project, days, utcOffsetMinutes }: Input<'show_activity'>,
): Activity {
  if (project) projectNamed(broker, project);
  const offset = utcOffsetMinutes * 60_000;
  const firstDay = Math.floor((Date.now() + offset) / DAY_MS) - days + 1;
  const period = [new Date(firstDay * DAY_MS - offset).toISOString(), project, viewer.name];

  const counted = broker.all<Activity['days'][number]>(DAILY, `${utcOffsetMinutes} minutes`, ...period);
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
    days: Array.from({ length: days }, (_, index) => {
      const day = new Date((firstDay + index) * DAY_MS).toISOString().slice(0, 10);
      return counted.find((row) => row.day === day) ?? { day, landed: 0, refused: 0 };
    }),
    medianSecondsToLand: median(landed.map((at) => seconds(at.firstRoundAt, at.landedAt))),
    medianGateSeconds: median(gateRuns.filter((run) => run.green).map((run) => run.seconds)),
    landed: landed.slice(-PLOTTED_LANDINGS).map((at) => ({ task: at.task, at: at.landedAt, seconds: phasesOf(at) })),
    gateRuns: gateRuns.slice(-PLOTTED_GATE_RUNS),
    flakySteps: broker.all(FLAKY_STEPS, ...period),
  };
}
