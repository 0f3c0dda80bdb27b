import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planChain, shareSlots } from '../../src/gate/planner.js';

const RESULTS = { '.': 'untested', '>': 'running', G: 'green', R: 'red', W: 'waived' };

/**
 * Plays the queue with the planner until every change has ended. `passes` judges a tree, given as the changes in it.
 * `durations` says how long each run takes, in turn, and `arrivals` when each change joins.
 */
function drain({ count, passes, settings, waived = [], durations = [1], arrivals = [] }) {
  const link = (change) => ({ change, result: waived.includes(change) ? 'waived' : 'untested' });
  const story = { landed: [], updates: [], refused: [], runs: 0, time: 0 };
  let chain = [];
  let joined = 0;
  for (let turn = 0; joined < count || chain.length > 0; turn++) {
    if (turn > 10_000) throw new Error('The queue never ends.');
    while (joined < count && (arrivals[joined] ?? 0) <= story.time) chain.push(link(joined++));
    const plan = planChain(
      chain.map(({ result }) => result),
      settings,
    );
    if (plan.land > 0) {
      const links = chain.splice(0, plan.land);
      story.landed.push(...links.map(({ change }) => change));
      story.updates.push(links);
    } else if (plan.blame !== null) {
      story.refused.push({ change: chain[plan.blame].change, onto: [...story.landed] });
      chain = chain.filter((_, index) => index !== plan.blame).map(({ change }) => link(change));
    } else {
      for (const [index, each] of chain.entries()) {
        if (each.result === 'running' && !plan.test.includes(index)) each.result = 'untested';
        if (each.result !== 'untested' || !plan.test.includes(index)) continue;
        const tree = [...story.landed, ...chain.slice(0, index + 1).map(({ change }) => change)];
        Object.assign(each, { result: 'running', tree, ends: story.time + durations[story.runs++ % durations.length] });
      }
      const running = chain.filter(({ result }) => result === 'running');
      if (running.length === 0 && chain.length > 0) throw new Error('The queue stands still.');
      story.time = Math.min(...running.map(({ ends }) => ends), joined < count ? arrivals[joined] : Infinity);
      for (const each of running) if (each.ends === story.time) each.result = passes(each.tree) ? 'green' : 'red';
    }
  }
  return story;
}

const settings = fc.record({ batch: fc.integer({ min: 1, max: 9 }), slots: fc.integer({ min: 1, max: 6 }) });
const change = fc.nat(29);
const seeded = { seed: 4, numRuns: 400 };

/** A tree fails when it holds both changes of a clash, unless it holds the change that mends it. */
const queues = fc
  .record({
    count: fc.integer({ min: 1, max: 30 }),
    settings,
    clashes: fc.array(fc.tuple(change, fc.option(change, { freq: 2 }), fc.option(change, { freq: 2 })), {
      maxLength: 6,
    }),
    waived: fc.array(change, { maxLength: 3 }),
    durations: fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1 }),
    arrivals: fc.array(fc.nat(20), { maxLength: 30 }).map((times) => times.sort((one, other) => one - other)),
  })
  .map((queue) => ({
    ...queue,
    passes: (tree) =>
      queue.clashes.every(
        ([one, other, mend]) => !tree.includes(one) || !tree.includes(other ?? one) || tree.includes(mend),
      ),
  }));

function always(check) {
  fc.assert(
    fc.property(queues, (queue) => check(drain(queue), queue)),
    seeded,
  );
}

test('no tip without a green of its own tree, unless that landing is waived', () => {
  always(({ updates }, { passes, waived }) => {
    const tip = [];
    for (const links of updates) {
      tip.push(...links.map(({ change }) => change));
      if (waived.includes(tip.at(-1))) continue;
      expect(links.at(-1)).toMatchObject({ result: 'green', tree: tip });
      expect(passes(tip)).toBe(true);
    }
  });
});

test('a green covers at most one batch, and a waiver nothing but its own landing', () => {
  always(({ updates }, { settings }) => {
    for (const links of updates) {
      for (const [index, { result }] of links.entries()) {
        if (result === 'waived') continue;
        expect(links.slice(index, index + settings.batch).map((each) => each.result)).toContain('green');
      }
    }
  });
});

test('a change is blamed only when it fails on exactly what has landed, and never when it is waived', () => {
  always(({ refused }, { passes, waived }) => {
    for (const { change, onto } of refused) {
      expect(passes([...onto, change])).toBe(false);
      expect(waived).not.toContain(change);
    }
  });
});

test('every landing ends, once, and in the order of arrival', () => {
  always(({ landed, refused }, { count }) => {
    const blamed = refused.map(({ change }) => change);
    expect(landed.length + blamed.length).toBe(count);
    expect(landed).toEqual([...Array(count).keys()].filter((change) => !blamed.includes(change)));
  });
});

test('a plan fits the slots, and tests nothing that is known or lies behind a red link', () => {
  const chains = fc.array(fc.constantFrom('untested', 'untested', ...Object.values(RESULTS)), { size: 'medium' });
  const property = fc.property(chains, settings, (chain, settings) => {
    const plan = planChain(chain, settings);
    expect(new Set(plan.test).size).toBe(plan.test.length);
    expect(plan.test.length).toBeLessThanOrEqual(settings.slots);
    for (const index of plan.test) {
      expect(['untested', 'running']).toContain(chain[index]);
      expect(chain.slice(plan.land, index)).not.toContain('red');
    }
  });
  fc.assert(property, seeded);
});

test.each([
  ['.....', 1, 3, { land: 0, test: [0, 1, 2] }],
  ['>GG..', 1, 2, { land: 0, test: [0, 3] }],
  ['>R>>', 1, 4, { land: 0, blame: null, test: [0] }],
  ['RG', 1, 2, { land: 0, blame: 0, test: [] }],
  ['..........', 4, 8, { test: [3, 7, 9] }],
  ['.>......', 8, 1, { test: [1] }],
  ['.......R', 8, 1, { test: [3] }],
  ['.......R', 8, 3, { test: [1, 3, 5] }],
  ['.>.....R', 8, 2, { test: [1, 4] }],
  ['.....>.R', 8, 2, { test: [5, 2] }],
  ['...>...R', 8, 2, { test: [3, 1] }],
  ['...>...R', 8, 3, { test: [3, 1, 5] }],
  ['...>.....R', 16, 3, { test: [3, 1, 6] }],
  ['.....G...R', 4, 4, { land: 0, test: [3, 6, 7, 8] }],
  ['...G.R', 4, 1, { land: 4, blame: null }],
  ['..W..', 8, 2, { land: 0, test: [1, 4] }],
  ['WW.', 1, 1, { land: 2, test: [2] }],
  ['', 1, 1, { land: 0, blame: null, test: [] }],
])('the chain %j with batch %i and %i slots', (picture, batch, slots, plan) => {
  const chain = picture.split('').map((letter) => RESULTS[letter]);

  expect(planChain(chain, { batch, slots })).toMatchObject(plan);
});

test('100 changes with 5 failing take at most 17 gate durations in 8 slots, or 31 runs in batches of 16', () => {
  const placements = fc.uniqueArray(fc.nat(99), { minLength: 5, maxLength: 5 });
  const property = fc.property(placements, (failing) => {
    const queue = { count: 100, passes: (tree) => !failing.some((change) => tree.includes(change)) };
    const speculated = drain({ ...queue, settings: { batch: 1, slots: 8 } });
    const batched = drain({ ...queue, settings: { batch: 16, slots: 1 } });

    expect(speculated.time).toBeLessThanOrEqual(17);
    expect(batched.runs).toBeLessThanOrEqual(31);
    expect(speculated.landed).toEqual([...Array(100).keys()].filter((change) => !failing.includes(change)));
    expect(batched.landed).toEqual(speculated.landed);
  });
  fc.assert(property, { ...seeded, numRuns: 500 });
});

test('free slots go to the branches that hold the fewest, and none is wasted', () => {
  const branches = fc.array(fc.record({ running: fc.nat(5), wanted: fc.nat(5) }), { maxLength: 5 });
  const property = fc.property(branches, fc.nat(12), (branches, free) => {
    const starts = shareSlots(branches, free);
    const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
    const after = branches.map(({ running, wanted }, index) => ({
      holds: running + starts[index],
      lacks: wanted - starts[index],
    }));

    expect(sum(starts)).toBe(Math.min(free, sum(branches.map(({ wanted }) => wanted))));
    expect(Math.min(0, ...after.map(({ lacks }) => lacks))).toBe(0);
    const mostServed = Math.max(...after.filter((_, index) => starts[index] > 0).map(({ holds }) => holds));
    for (const { holds } of after.filter(({ lacks }) => lacks > 0))
      expect(holds + 1).toBeGreaterThanOrEqual(mostServed);
  });
  fc.assert(property, seeded);
});
