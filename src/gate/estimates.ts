import { alongChain, type Need, type PlannerLink, secondsLeft } from './lanes.js';

/**
 * In how many seconds each link lands, if all pass and their jobs take the free slots in turn. Null where a job that
 * has never passed is in the way.
 */
export function estimateLandings(
  links: PlannerLink[],
  { slots, batch }: { slots: number; batch: number },
): (number | null)[] {
  const lengthOf = (need: Need): number =>
    need.seconds === null && ['untested', 'running'].includes(need.result) ? Infinity : secondsLeft(need);
  const running = links.flatMap(({ needs }) => needs.filter(({ result }) => result === 'running'));
  const freeAt = Array.from({ length: slots }, (_, slot) => (running[slot] ? lengthOf(running[slot]) : 0));
  const batches = new Map<Need['job'], { room: number; end: number }>();
  const endOf = (need: Need): number => {
    if (need.result !== 'untested') return lengthOf(need);
    const open = batches.get(need.job);
    if (open && open.room-- > 0) return open.end;
    const start = Math.min(...freeAt);
    const end = start + lengthOf(need);
    freeAt[freeAt.indexOf(start)] = end;
    batches.set(need.job, { room: batch - 1, end });
    return end;
  };
  const ends = alongChain<number>(links, ({ needs }, ahead) =>
    Math.max(0, ...needs.map(endOf), ...ahead.map(([, end]) => end)),
  );
  return [...ends.values()].map((end) => (end === Infinity ? null : Math.ceil(end)));
}
