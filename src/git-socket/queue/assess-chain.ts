import { decisionById } from '../../broker/decisions/decisions.js';
import { usualGateSeconds } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import type { QueuedLanding } from '../../broker/landing/landings.js';
import type { Broker } from '../../broker/store/broker.js';
import { pathsOf } from '../../broker/tasks/candidates.js';
import type { JobName, Need, PlannerLink } from '../../gate/lanes.js';
import { type LandingId, taskOf } from '../../protocol/ids.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import type { Chain, Link } from './chain.js';

export interface AssessedNeed extends Need {
  planned: PlannedGateRun;
  run: GateRun | undefined;
}

export interface AssessedLink extends PlannerLink {
  id: LandingId;
  link: Link;
  needs: AssessedNeed[];
}

/** What stays true of a link for as long as the chain and the gate do. */
export interface PlannedLink {
  link: Link;
  runs: PlannedGateRun[];
  /** The links ahead that it may not pass, by `overlapsIn`. */
  overlaps: LandingId[];
}

/** Whether a priority or a stack keeps the landing behind the other. */
export function mustFollow({ priority, stackedOn }: QueuedLanding, other: QueuedLanding): boolean {
  return other.priority > priority || (!!stackedOn && taskOf(stackedOn) === other.task);
}

/** On another parent its command must run again. It leaves the chain meanwhile, and so loses its gate runs and its standing. */
const isRegenerated = ({ combined }: Link): boolean => combined.some((file) => file.with === 'regenerate');

/**
 * For each link, the links ahead that it may not pass, since the order of their merges could matter: those that change
 * one of its paths, or all of them if it would pass a parked landing that does. A regenerated link keeps its place.
 */
export function overlapsIn(broker: Broker, { links, parked }: Chain): LandingId[][] {
  const withPaths = ({ landing }: { landing: QueuedLanding }): { landing: QueuedLanding; paths: string[] } => ({
    landing,
    paths: pathsOf(broker, landing.candidate),
  });
  const [linked, aside] = [links.map(withPaths), parked.map(withPaths)];
  const regenerated = new Set(links.filter(isRegenerated).map(({ landing }) => landing.id));
  return linked.map(({ landing, paths }, index) => {
    const own = new Set(paths);
    const meets = (other: { paths: string[] }): boolean => other.paths.some((path) => own.has(path));
    const isPinned =
      regenerated.has(landing.id) || aside.some((other) => other.landing.seq < landing.seq && meets(other));
    const ahead = linked
      .slice(0, index)
      .filter((other) => isPinned || regenerated.has(other.landing.id) || meets(other));
    return ahead.map((other) => other.landing.id);
  });
}

/** How long each job usually takes. */
export function usualSecondsOf(broker: Broker, project: string): (job: JobName) => number | null {
  const known = new Map<JobName, number | null>();
  return (job) => {
    if (!known.has(job)) known.set(job, usualGateSeconds(broker, project, job));
    return known.get(job) ?? null;
  };
}

/** What the record now says of each link's jobs. `queue` is in the order of priority and arrival. */
export function assessChain(
  broker: Broker,
  project: string,
  chain: PlannedLink[],
  queue: QueuedLanding[],
): AssessedLink[] {
  const usualSeconds = usualSecondsOf(broker, project);
  const linked = new Set(chain.map(({ link }) => link.landing.id));
  return chain.map(({ link, runs, overlaps }, index) => {
    const { id, decision, queuedSeq } = link.landing;
    const isWaived = !!decisionById(broker, decision).waiveGate;
    const needs = runs.map((planned): AssessedNeed => {
      const { state, run } = gateResultOf(broker, planned, queuedSeq);
      const seconds = planned.stepNames.length === 0 ? 0 : usualSeconds(planned.job);
      const elapsed = state === 'running' ? (Date.now() - Date.parse(String(run?.startedAt))) / 1000 : 0;
      return {
        job: planned.job,
        result: isWaived && state !== 'green' ? 'waived' : state,
        seconds,
        elapsed,
        planned,
        run,
      };
    });
    const rank = queue.findIndex((landing) => landing.id === id);
    const landing = queue[rank] ?? link.landing;
    const isPinned =
      isWaived || queue.slice(0, rank).some((other) => !linked.has(other.id) && mustFollow(landing, other));
    const follows = chain
      .slice(0, index)
      .map((ahead) => ahead.link.landing)
      .filter((ahead) => isPinned || overlaps.includes(ahead.id) || mustFollow(landing, ahead));
    return { id, rank, link, needs, follows: follows.map((ahead) => ahead.id) };
  });
}
