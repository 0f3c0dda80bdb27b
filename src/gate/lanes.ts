import type { LinkResult } from './planner.js';

/** Null stands for the plain steps. */
export type JobName = string | null;

/** A job whose key a link changes, and what is known of the new key. */
export interface Need {
  job: JobName;
  result: LinkResult;
  /** How long the job usually takes; null if it has never passed. */
  seconds: number | null;
  /** How long its run has been going. */
  elapsed: number;
}

/** A link of the chain, as the planner sees it. */
export interface PlannerLink {
  id: string;
  /** Its place by priority and arrival alone. Those with a lower one are its seniors. */
  rank: number;
  needs: Need[];
  /** The links that it must stay behind, whatever the jobs say. */
  follows: string[];
}

export interface LaneEntry {
  link: PlannerLink;
  need: Need;
}

/** A lane is the part of the chain that one job sees: the links that change its key, in order. */
export function lanesOf(links: PlannerLink[]): LaneEntry[][] {
  const lanes = new Map<JobName, LaneEntry[]>();
  for (const link of links) {
    for (const need of link.needs) {
      const lane = lanes.get(need.job) ?? [];
      lane.push({ link, need });
      lanes.set(need.job, lane);
    }
  }
  return [...lanes.values()];
}

export const resultsOf = (lane: LaneEntry[]): LinkResult[] => lane.map(({ need }) => need.result);

export const needsJob = ({ needs }: PlannerLink, job: JobName): boolean => needs.some((need) => need.job === job);

/** Whether the link cannot land before one that is ahead of it, as the chain stands. */
function dependsOn(link: PlannerLink, ahead: PlannerLink): boolean {
  return link.follows.includes(ahead.id) || link.needs.some(({ job }) => needsJob(ahead, job));
}

/** A value for each link, made from those of the links ahead on which it depends. */
export function alongChain<Value>(
  links: PlannerLink[],
  valueFor: (link: PlannerLink, ahead: [PlannerLink, Value][]) => Value,
): Map<PlannerLink, Value> {
  const values = new Map<PlannerLink, Value>();
  for (const link of links) {
    const ahead = [...values].filter(([other]) => dependsOn(link, other));
    values.set(link, valueFor(link, ahead));
  }
  return values;
}

/** A run that has outlasted its usual time is taken to be half done. */
export function secondsLeft({ result, seconds, elapsed }: Need): number {
  if (result !== 'untested' && result !== 'running') return 0;
  return elapsed > (seconds ?? 0) ? elapsed : (seconds ?? 0) - elapsed;
}
