import { alongChain, type JobName, type Need, needsJob, type PlannerLink, secondsLeft } from './lanes.js';

/** What passing has done to one landing. Forgetting it costs gate runs, and no promise. */
export interface Standing {
  /** Its seniors that it has passed. */
  passed: string[];
  /** Its jobs whose keys were changed by those that passed it. They are put off, so that each runs only once more. */
  owed: JobName[];
  /** Only those jobs are left, so from now on no landing may pass it that would change one of its keys. */
  isClosing: boolean;
}

export type Standings = ReadonlyMap<string, Standing>;

const UNTOUCHED: Standing = { passed: [], owed: [], isClosing: false };

export const standingOf = (standings: Standings, { id }: { id: string }): Standing => standings.get(id) ?? UNTOUCHED;

/** The queue with each landing ahead of those that it has passed, unless a priority or a stack now forbids that. */
export function afterPassing<Landing extends { id: string }>(
  queue: Landing[],
  standings: Standings,
  mustFollow: (landing: Landing, other: Landing) => boolean,
): Landing[] {
  const order: Landing[] = [];
  for (const landing of queue) {
    const { passed } = standingOf(standings, landing);
    const barrier = passed.length > 0 ? order.findLastIndex((other) => mustFollow(landing, other)) : Infinity;
    const place = passed.length > 0 ? order.findIndex(({ id }, index) => index > barrier && passed.includes(id)) : -1;
    order.splice(place < 0 ? order.length : place, 0, landing);
  }
  return order;
}

/** The standings that put the chain in this order. */
export function inOrder(links: PlannerLink[], standings: Standings): Standings {
  return new Map(
    links.map((link, index) => {
      const passed = links.slice(index).flatMap(({ id, rank }) => (rank < link.rank ? [id] : []));
      return [link.id, { ...standingOf(standings, link), passed }];
    }),
  );
}

const isOpen = ({ result }: Need): boolean => result === 'untested' || result === 'running';

/**
 * The jobs that each link waits on, itself or through its seniors, apart from those that are put off. Waiting on a
 * junior does not count, or a stream of passers could keep each other going.
 */
function awaitedJobs(links: PlannerLink[], standings: Standings): Map<PlannerLink, JobName[]> {
  return alongChain<JobName[]>(links, (link, ahead) => {
    const own = link.needs.filter(isOpen).map(({ job }) => job);
    const seniors = ahead.flatMap(([{ rank }, jobs]) => (rank < link.rank ? jobs : []));
    const { owed } = standingOf(standings, link);
    return [...new Set([...own, ...seniors])].filter((job) => !owed.includes(job));
  });
}

/** Drops the landings that have left, and marks those that have only their owed jobs left. */
export function withClosings(links: PlannerLink[], standings: Standings): Standings {
  if (standings.size === 0) return standings;
  const awaited = awaitedJobs(links, standings);
  return new Map(
    links.flatMap((link) => {
      const standing = standings.get(link.id);
      if (!standing) return [];
      const isClosing = standing.isClosing || (standing.owed.length > 0 && awaited.get(link)?.length === 0);
      return [[link.id, { ...standing, isClosing }]];
    }),
  );
}

const sharedNeeds = (link: PlannerLink, other: PlannerLink): Need[] =>
  link.needs.filter(({ job }) => needsJob(other, job));

/** The link as it is once these others have changed places with it. A job that has nothing to run stays green. */
function rekeyed(link: PlannerLink, others: PlannerLink[]): PlannerLink {
  const needs = link.needs.map((need) =>
    need.result !== 'waived' && need.seconds !== 0 && others.some((other) => needsJob(other, need.job))
      ? { ...need, result: 'untested' as const, elapsed: 0 }
      : need,
  );
  return { ...link, needs };
}

function moved(links: PlannerLink[], from: number, to: number): PlannerLink[] {
  const passer = links[from] as PlannerLink;
  const passed = links.slice(to, from);
  const behind = passed.map((link) => rekeyed(link, [passer]));
  return [...links.slice(0, to), rekeyed(passer, passed), ...behind, ...links.slice(from + 1)];
}

/** When the last of the links could land, if no run had to wait for a slot. */
function secondsToLand(links: PlannerLink[]): number {
  const seconds = alongChain<number>(links, ({ needs }, ahead) =>
    Math.max(0, ...needs.map(secondsLeft), ...ahead.map(([, theirs]) => theirs)),
  );
  return [...seconds.values()].at(-1) ?? 0;
}

/** The places that the link may move to, the furthest first. Each lies straight ahead of a link that it shares a job with. */
function placesFor(
  links: PlannerLink[],
  from: number,
  standings: Standings,
  awaited: Map<PlannerLink, JobName[]>,
): number[] {
  const passer = links[from] as PlannerLink;
  const places: number[] = [];
  if (passer.needs.some(({ result }) => result === 'red')) return places;
  const bound = links.flatMap((link) => (passer.follows.includes(link.id) ? (awaited.get(link) ?? []) : []));
  const isAnother = (job: JobName): boolean => !needsJob(passer, job) && !bound.includes(job);
  for (const [index, link] of [...links.slice(0, from).entries()].reverse()) {
    if (passer.follows.includes(link.id)) break;
    if (sharedNeeds(link, passer).length === 0) continue;
    const waitsOnAnother = awaited.get(link)?.some(isAnother);
    if (!waitsOnAnother || link.rank > passer.rank || standingOf(standings, link).isClosing) break;
    places.unshift(index);
  }
  return places;
}

/** What the passer saves, less the time that the passed will spend on jobs which they did not owe already. */
function gainOf(links: PlannerLink[], from: number, to: number, standings: Standings): number {
  const costs = links.slice(to, from).map((link) => {
    const { owed } = standingOf(standings, link);
    const longest = (needs: Need[]): number => Math.max(0, ...needs.map(({ seconds }) => seconds ?? 0));
    const before = longest(link.needs.filter(({ job }) => owed.includes(job)));
    return Math.max(0, longest(sharedNeeds(link, links[from] as PlannerLink)) - before);
  });
  const saved = secondsToLand(links.slice(0, from + 1)) - secondsToLand(moved(links, from, to).slice(0, to + 1));
  return costs.reduce((gain, cost) => gain - cost, saved);
}

/**
 * Moves links ahead of those that they share a job with, where these wait on a job that the passer does not need.
 * `declined` says that only the estimates stood against a pass, which may look better as time goes by.
 */
export function passWithSharedJobs(chain: PlannerLink[], before: Standings): { after?: Standings; declined: boolean } {
  const standings = new Map(before);
  let links = chain;
  let awaited = awaitedJobs(links, standings);
  let declined = false;
  for (let from = 1; from < links.length; from++) {
    const places = placesFor(links, from, standings, awaited);
    if (places.length === 0) continue;
    const isTimed = links.slice(0, from + 1).every(({ needs }) => needs.every(({ seconds }) => seconds !== null));
    const to = places.find((place) => !isTimed || gainOf(links, from, place, standings) > 0);
    declined ||= to === undefined;
    if (to === undefined) continue;
    for (const link of links.slice(to, from)) {
      const standing = standingOf(standings, link);
      const shared = sharedNeeds(link, links[from] as PlannerLink).map(({ job }) => job);
      standings.set(link.id, { ...standing, owed: [...new Set([...standing.owed, ...shared])] });
    }
    links = moved(links, from, to);
    awaited = awaitedJobs(links, standings);
  }
  return { after: links === chain ? undefined : inOrder(links, standings), declined };
}
