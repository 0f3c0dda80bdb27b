import { alongChain, type JobName, type LaneEntry, lanesOf, type PlannerLink, resultsOf } from './lanes.js';
import { inOrder, passWithSharedJobs, type Standings, standingOf, withClosings } from './passing.js';
import { landable, planChain } from './planner.js';

/** One job, on the chain up to one link. */
export interface JobOfLink {
  id: string;
  job: JobName;
}

export interface QueuePlan {
  /** To be given to the next plan, and to `afterPassing`. */
  standings: Standings;
  /** The order has changed. The chain must be built again before anything else is planned. */
  reorders: boolean;
  /** How many links, from the head, land now in one ref update. */
  land: number;
  /** The reds with no link ahead in their lane, so that the key before each is the tip's. */
  blame: JobOfLink[];
  /** What ought to be running, most useful first. Any other run can be cancelled. */
  test: JobOfLink[];
  /** The same chain may be planned otherwise once more time has gone by. */
  dependsOnTime: boolean;
}

interface Settings {
  batch: number;
  slots: number;
}

const named = ({ link, need }: LaneEntry): JobOfLink => ({ id: link.id, job: need.job });

const isRed = ({ needs }: PlannerLink): boolean => needs.some(({ result }) => result === 'red');

function upTo(lane: LaneEntry[], isEnd: (entry: LaneEntry) => boolean): LaneEntry[] {
  const end = lane.findIndex(isEnd);
  return end < 0 ? lane : lane.slice(0, end);
}

/** The most of the `chosen` links that can go without the others, if of each lane's front only `taken` links may. */
function selfContained(
  links: PlannerLink[],
  chosen: PlannerLink[],
  taken: (front: LaneEntry[]) => number,
): PlannerLink[] {
  const ids = new Set(chosen.map(({ id }) => id));
  for (const lane of lanesOf(links))
    for (const { link } of lane.slice(taken(upTo(lane, ({ link }) => !ids.has(link.id))))) ids.delete(link.id);
  const left = chosen.filter(({ id, follows }) => ids.has(id) && follows.every((other) => ids.has(other)));
  return left.length === chosen.length ? left : selfContained(links, left, taken);
}

/** The chain with the links inside a green batch marked green, since they wait for no run. */
function withCovers(links: PlannerLink[], batch: number): PlannerLink[] {
  const entries = lanesOf(links).flatMap((lane) => lane.slice(0, landable(resultsOf(lane), batch)));
  const covered = new Set(entries.map(({ need }) => need));
  return links.map((link) => ({
    ...link,
    needs: link.needs.map((need) =>
      covered.has(need) && need.result === 'untested' ? { ...need, result: 'green' } : need,
    ),
  }));
}

/** An owed job waits until nothing more may pass its link, and those that have passed are gone. */
function putOffIn(lane: LaneEntry[], standings: Standings): LaneEntry[] {
  return lane.filter(({ link, need }, place) => {
    const { owed, isClosing } = standingOf(standings, link);
    if (need.result !== 'untested' || !owed.includes(need.job)) return false;
    return !isClosing || lane.slice(0, place).some((ahead) => ahead.link.rank > link.rank);
  });
}

/** The runs to start in one lane. It is planned as a chain of its own, as far as nothing stands in its way. */
function startsIn(
  lane: LaneEntry[],
  putOff: Set<LaneEntry>,
  hopeful: Set<PlannerLink>,
  settings: Settings,
): LaneEntry[] {
  const open = upTo(lane, (entry) => putOff.has(entry) || (isRed(entry.link) && entry.need.result !== 'red'));
  const places = planChain(resultsOf(open), settings).test;
  // Batches of different lanes end at different links. So that some can land, each also ends where the others must stop.
  const last = open.findLastIndex(({ link }) => hopeful.has(link));
  const isHalved = open[last + 1]?.need.result === 'red';
  if (last >= 0 && !isHalved && !places.includes(last)) places.push(last);
  return places.flatMap((place) => (open[place]?.need.result === 'untested' ? open[place] : []));
}

function runsFor(links: PlannerLink[], standings: Standings, settings: Settings): LaneEntry[] {
  const lanes = lanesOf(links);
  const putOff = new Set(lanes.flatMap((lane) => putOffIn(lane, standings)));
  const delayed = new Set([...putOff].map(({ link }) => link));
  const unhindered = links.filter((link) => !isRed(link) && !delayed.has(link));
  const hopeful = new Set(selfContained(links, unhindered, (front) => front.length));
  // Behind a red every key of the lane will change. Any other run goes on.
  const running = lanes
    .flatMap((lane) => upTo(lane, ({ need }) => need.result === 'red'))
    .filter(({ need }) => need.result === 'running');

  // A run is the likelier to count, the fewer landings must pass before it.
  const depths = alongChain<number>(links, (link, ahead) =>
    Math.max(0, ...ahead.map(([{ rank }, depth]) => (rank < link.rank ? depth + 1 : 0))),
  );
  const depthOf = ({ link }: LaneEntry): number => depths.get(link) ?? 0;
  const starts = lanes.flatMap((lane) => startsIn(lane, putOff, hopeful, settings));
  if (lanes.length > 1) {
    starts.sort(
      (one, other) =>
        depthOf(one) - depthOf(other) ||
        one.link.rank - other.link.rank ||
        (other.need.seconds ?? 0) - (one.need.seconds ?? 0),
    );
  }
  return [...running, ...starts].slice(0, settings.slots);
}

/** What to land, blame and test in a chain whose links each need some of the gate's jobs. */
export function planQueue(links: PlannerLink[], before: Standings, settings: Settings): QueuePlan {
  const nothing = { standings: before, reorders: false, land: 0, blame: [], test: [], dependsOnTime: false };
  const ready = selfContained(links, links, (front) => landable(resultsOf(front), settings.batch));
  if (ready.some((link, index) => link !== links[index])) {
    // They share no job with those that they pass, so no key changes.
    const order = [...ready, ...links.filter((link) => !ready.includes(link))];
    return { ...nothing, standings: inOrder(order, before), reorders: true };
  }
  if (ready.length > 0) return { ...nothing, land: ready.length };

  const covered = withCovers(links, settings.batch);
  const standings = withClosings(covered, before);
  const blame = lanesOf(links).flatMap(([first]) => (first?.need.result === 'red' ? [named(first)] : []));
  const { after, declined } = passWithSharedJobs(covered, standings);
  if (after) return { ...nothing, standings: after, reorders: true };
  return {
    ...nothing,
    standings,
    blame,
    test: runsFor(links, standings, settings).map(named),
    dependsOnTime: declined,
  };
}
