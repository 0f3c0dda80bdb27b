import { planQueue } from '../../src/gate/job-planner.js';
import type { PlannerLink } from '../../src/gate/lanes.js';
import { afterPassing, type Standings } from '../../src/gate/passing.js';

export interface Change {
  id: string;
  jobs: string[];
  arrives?: number;
  priority?: number;
  /** The change that it is stacked on, or shares a file with. */
  base?: string;
  waived?: boolean;
}

export interface World {
  changes: Change[];
  settings: { slots: number; batch: number };
  seconds: Record<string, number>;
  /** Whether the planner is told how long jobs take. */
  isTimed?: boolean;
  /** Judges a job on the changes that it sees. */
  passes?: (job: string, seen: string[]) => boolean;
}

const mustFollow = (change: Change, other: Change) =>
  (other.priority ?? 0) > (change.priority ?? 0) || change.base === other.id;

/** What the job sees of these changes. */
export const seenBy = (job: string, changes: Change[]) =>
  changes.flatMap(({ id, jobs }) => (jobs.includes(job) ? id : [])).sort();

export const keyOf = (job: string, changes: Change[]) => `${job}: ${seenBy(job, changes).join()}`;

/** Plays the queue with the planner until every change has ended. Results are kept by key, as the record keeps them. */
export function simulate({ changes, settings, seconds, isTimed = true, passes = () => true }: World) {
  const results = new Map<string, 'green' | 'red'>();
  const live = new Map<string, { began: number; ends: number; passes: boolean }>();
  const story = {
    results,
    landed: [] as Change[],
    updates: [] as Change[][],
    refused: [] as { id: string; job: string; onto: Change[] }[],
    runs: [] as { id: string; job: string; key: string }[],
    cancelled: [] as { key: string; wanted: string[] }[],
    endedAt: {} as Record<string, number>,
    mostLive: 0,
    time: 0,
  };
  let standings: Standings = new Map();
  const arrivals = changes.toSorted((one, other) => (one.arrives ?? 0) - (other.arrives ?? 0));

  for (let turn = 0; Object.keys(story.endedAt).length < changes.length; turn++) {
    if (turn > 20_000) throw new Error('The queue never ends.');
    const waiting = arrivals.filter(({ id }) => !(id in story.endedAt));
    const queue = waiting
      .filter(({ arrives = 0 }) => arrives <= story.time)
      .sort((one, other) => (other.priority ?? 0) - (one.priority ?? 0));
    const chain = afterPassing(queue, standings, mustFollow).slice(0, 32);
    const upTo = (id: string) => [...story.landed, ...chain.slice(0, chain.findIndex((one) => one.id === id) + 1)];
    const links = chain.map((change, index): PlannerLink => {
      const needs = change.jobs.map((job) => {
        const key = keyOf(job, upTo(change.id));
        const state = results.get(key) ?? (live.has(key) ? 'running' : 'untested');
        const elapsed = story.time - (live.get(key)?.began ?? story.time);
        const result = change.waived && state !== 'green' ? 'waived' : state;
        return { job, result, seconds: isTimed ? seconds[job] : null, elapsed } as const;
      });
      const follows = chain.slice(0, index).filter((ahead) => change.waived || mustFollow(change, ahead));
      return { id: change.id, rank: queue.indexOf(change), needs, follows: follows.map(({ id }) => id) };
    });
    const plan = planQueue(links, standings, settings);
    standings = plan.standings;
    if (plan.reorders) continue;
    const [blamed] = plan.blame;
    if (plan.land > 0) {
      story.updates.push(chain.slice(0, plan.land));
      story.landed.push(...chain.slice(0, plan.land));
      for (const { id } of chain.slice(0, plan.land)) story.endedAt[id] = story.time;
      continue;
    }
    if (blamed) {
      story.refused.push({ id: blamed.id, job: String(blamed.job), onto: [...story.landed] });
      story.endedAt[blamed.id] = story.time;
      continue;
    }

    const wanted = plan.test.map(({ id, job }) => ({ id, job: String(job), key: keyOf(String(job), upTo(id)) }));
    for (const key of live.keys()) {
      if (wanted.some((run) => run.key === key)) continue;
      live.delete(key);
      story.cancelled.push({ key, wanted: chain.flatMap(({ id, jobs }) => jobs.map((job) => keyOf(job, upTo(id)))) });
    }
    for (const { id, job, key } of wanted.filter((run) => !live.has(run.key))) {
      live.set(key, { began: story.time, ends: story.time + seconds[job], passes: passes(job, seenBy(job, upTo(id))) });
      story.runs.push({ id, job, key });
    }
    story.mostLive = Math.max(story.mostLive, live.size);
    if (live.size === 0 && chain.length > 0) throw new Error('The queue stands still.');
    const coming = waiting.map(({ arrives = 0 }) => arrives).filter((time) => time > story.time);
    story.time = Math.min(...[...live.values()].map(({ ends }) => ends), ...coming);
    for (const [key, run] of live) {
      if (run.ends > story.time) continue;
      results.set(key, run.passes ? 'green' : 'red');
      live.delete(key);
    }
  }
  return story;
}
