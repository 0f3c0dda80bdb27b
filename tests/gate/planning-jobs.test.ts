import fc from 'fast-check';
import { expect, test } from 'vitest';
import { estimateLandings } from '../../src/gate/estimates.js';
import { type Change, keyOf, seenBy, simulate, type World } from './simulated-queue.js';

const JOBS = ['a', 'b', 'c', 'd'];
const RUNS = Number(process.env.LANDGATE_PROPERTY_RUNS ?? 200);
const place = fc.nat(13);
const rarely = <Value>(value: fc.Arbitrary<Value>) =>
  fc.oneof({ weight: 6, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: value });

/** A job fails when it sees both changes of a clash. With `lint`, every change also needs that job. */
const worlds = fc
  .record({
    drafts: fc.array(
      fc.record({
        jobs: fc.oneof(fc.subarray(JOBS, { maxLength: 1 }), fc.subarray(JOBS)),
        gap: fc.oneof(fc.constant(0), fc.nat(6)),
        priority: rarely(fc.constant(1)),
        base: rarely(place),
        waived: rarely(fc.boolean()),
      }),
      { minLength: 1, maxLength: 14, size: 'max' },
    ),
    lint: fc.boolean(),
    settings: fc.record({ slots: fc.integer({ min: 1, max: 6 }), batch: fc.constantFrom(1, 1, 2, 3, 8) }),
    lengths: fc.array(fc.constantFrom(1, 2, 5, 20), { minLength: 5, maxLength: 5 }),
    isTimed: fc.boolean(),
    clashes: fc.array(fc.tuple(fc.constantFrom(...JOBS, 'lint'), place, fc.option(place, { freq: 2 })), {
      maxLength: 5,
    }),
  })
  .map(({ drafts, lint, settings, lengths, isTimed, clashes }) => {
    let time = 0;
    const changes = drafts.map(({ jobs, gap, priority, base, waived }, index): Change => {
      time += gap;
      const isStacked = base !== undefined && base < index && !priority;
      const all = lint ? [...jobs, 'lint'] : jobs;
      return { id: `${index}`, jobs: all, arrives: time, priority, waived, base: isStacked ? `${base}` : undefined };
    });
    const seconds = Object.fromEntries([...JOBS, 'lint'].map((job, index) => [job, lengths[index]]));
    const passes = (job: string, seen: string[]) =>
      !clashes.some(
        ([name, one, other]) => name === job && seen.includes(`${one}`) && seen.includes(`${other ?? one}`),
      );
    return { changes, settings, seconds, isTimed, passes };
  });

const changeNamed = ({ changes }: World, id: string) => changes.find((change) => change.id === id) as Change;

test('whatever the jobs, every landing ends; none lands without its greens, is blamed in vain or jumps its turn', () => {
  const property = fc.property(worlds, (world) => {
    const { updates, refused, results, landed, endedAt, mostLive } = simulate(world);

    const tip: Change[] = [];
    for (const update of updates) {
      tip.push(...update);
      for (const job of new Set(update.flatMap(({ jobs }) => jobs))) {
        const last = update.findLast(({ jobs }) => jobs.includes(job));
        if (!last?.waived) expect(results.get(keyOf(job, tip))).toBe('green');
      }
    }
    for (const { id, job, onto } of refused) {
      const change = changeNamed(world, id);
      expect(change).toMatchObject({ jobs: expect.arrayContaining([job]) });
      expect(change.waived).toBeFalsy();
      expect(world.passes(job, seenBy(job, [...onto, change]))).toBe(false);
    }
    for (const [index, { id, base, priority = 0 }] of landed.entries()) {
      const later = landed.slice(index + 1).filter(({ arrives = 0 }) => arrives < endedAt[id]);
      expect(later.filter((other) => other.id === base || (other.priority ?? 0) > priority)).toEqual([]);
    }
    expect(landed.length + refused.length).toBe(world.changes.length);
    expect(mostLive).toBeLessThanOrEqual(world.settings.slots);
  });
  fc.assert(property, { seed: 16, numRuns: RUNS });
});

/** Nothing but passing changes a key: no change fails, is waived or has a priority. */
const calmWorlds = worlds.map((world) => ({
  ...world,
  passes: undefined,
  changes: world.changes.map((change) => ({ ...change, priority: 0, waived: false })),
}));

test('a run is cancelled only when no landing has its key any more', () => {
  const property = fc.property(calmWorlds, (world) => {
    for (const { key, wanted } of simulate(world).cancelled) expect(wanted).not.toContain(key);
  });
  fc.assert(property, { seed: 16, numRuns: RUNS });
});

test('being passed costs a landing at most one more run of each job', () => {
  const property = fc.property(calmWorlds, (world) => {
    const { runs, landed } = simulate(world);
    for (const [index, { id, jobs }] of landed.entries()) {
      const hasPassed = landed.slice(index).some((other) => Number(other.id) < Number(id));
      const passers = landed.slice(0, index).filter((other) => Number(other.id) > Number(id));
      for (const job of hasPassed ? [] : jobs) {
        const most = passers.some((passer) => passer.jobs.includes(job)) ? 2 : 1;
        expect(runs.filter((run) => run.id === id && run.job === job).length).toBeLessThanOrEqual(most);
      }
    }
  });
  fc.assert(property, { seed: 16, numRuns: RUNS });
});

const SLOW = { id: 'slow', jobs: ['lint', 'backend'] };
const docs = (id: string, arrives: number) => ({ id, jobs: ['lint'], arrives });
const TWO_SLOTS = { slots: 2, batch: 1 };

test('an endless stream of quick changes passes a slow one, and holds it up only by those that are already ahead', () => {
  const stream = Array.from({ length: 60 }, (_, index) => docs(`docs-${index}`, 2 + index));

  const { endedAt, runs } = simulate({
    changes: [SLOW, ...stream],
    settings: TWO_SLOTS,
    seconds: { lint: 1, backend: 20 },
  });

  expect(endedAt).toMatchObject({ 'docs-0': 3, 'docs-10': 13, slow: 21 });
  expect(runs.filter(({ id }) => id === 'slow').map(({ job }) => job)).toEqual(['backend', 'lint', 'lint']);
});

test.each([
  ['passes where the shared job is short', { lint: 2, backend: 20 }, true, ['docs', 'slow']],
  ['stays behind where the shared job is nearly as long', { lint: 15, backend: 20 }, true, ['slow', 'docs']],
  ['passes where nothing is known', { lint: 15, backend: 20 }, false, ['docs', 'slow']],
])('a change %s', (_, seconds, isTimed, order) => {
  const { landed } = simulate({ changes: [SLOW, docs('docs', 1)], settings: { slots: 3, batch: 1 }, seconds, isTimed });

  expect(landed.map(({ id }) => id)).toEqual(order);
});

test('a change does not pass one that waits for what it must wait for itself', () => {
  const changes = [SLOW, { ...docs('first', 1), base: 'slow' }, { ...docs('second', 1), base: 'slow' }];

  const { landed } = simulate({ changes, settings: TWO_SLOTS, seconds: { lint: 1, backend: 20 }, isTimed: false });

  expect(landed.map(({ id }) => id)).toEqual(['slow', 'first', 'second']);
});

test('24 changes over 4 packages take 6 job durations in 4 slots, in whatever order they come', () => {
  const packages = JOBS.flatMap((job) => Array<string>(6).fill(job));
  const property = fc.property(fc.shuffledSubarray(packages, { minLength: 24 }), (order) => {
    const changes = order.map((job, index) => ({ id: `${index}`, jobs: [job] }));

    expect(simulate({ changes, settings: { slots: 4, batch: 1 }, seconds: { a: 1, b: 1, c: 1, d: 1 } }).time).toBe(6);
  });
  fc.assert(property, { seed: 16, numRuns: 20 });
});

test('an estimate counts the slots, and only the landings ahead that share a job', () => {
  const link = (id: string, job: string, seconds: number | null, elapsed = 0) => ({
    id,
    rank: 0,
    follows: [],
    needs: [{ job, seconds, elapsed, result: elapsed ? ('running' as const) : ('untested' as const) }],
  });
  const links = [
    link('1', 'a', 100, 40),
    link('2', 'b', 5),
    link('3', 'b', 5),
    link('4', 'a', 100),
    link('5', 'c', null),
  ];

  expect(estimateLandings(links, { slots: 2, batch: 1 })).toEqual([60, 5, 10, 110, null]);
  expect(estimateLandings(links, { slots: 1, batch: 2 })).toEqual([60, 65, 65, 165, null]);
});
