import { expect, onTestFinished, test, vi } from 'vitest';
import { MachineSlots } from '../../../src/git-socket/queue/machine-slots.js';

/** A project that starts what it may whenever it is woken, as its queue does. */
function project(machine: MachineSlots, name: string, started: string[]) {
  const self = {
    wanted: 0,
    isStuck: false,
    isDue: false,
    frees: [] as (() => void)[],
    step() {
      self.isDue = false;
      for (let starts = seat.ask(self.wanted, []); starts > 0; starts--) {
        self.frees.push(seat.take(new AbortController(), new Promise(() => {})));
        self.wanted--;
        started.push(name);
      }
    },
  };
  const seat = machine.join(() => (self.isDue = !self.isStuck));
  return Object.assign(self, { seat });
}

function machineWith(most: number | undefined) {
  const machine = new MachineSlots(() => most);
  const started: string[] = [];
  const [a, b, c] = [project(machine, 'a', started), project(machine, 'b', started), project(machine, 'c', started)];
  const settle = () => {
    for (let due; (due = [a, b, c].find(({ isDue }) => isDue)); ) due.step();
  };
  const ask = (one: typeof a, wanted: number) => {
    one.wanted = wanted;
    one.step();
    settle();
  };
  const end = (one: typeof a) => {
    one.frees.shift()?.();
    ask(one, one.wanted);
  };
  return { a, b, c, ask, end, settle, order: () => started.join('') };
}

test('with one place, projects take turns, though the one whose run ends always asks first', () => {
  const { a, b, c, ask, end, order } = machineWith(1);
  ask(a, 9);
  ask(b, 2);
  ask(c, 1);
  for (const one of [a, b, c, a, b, a]) end(one);

  expect(order()).toBe('abcabaa');
});

test('one project may have every place, and gives them up until the shares are even', () => {
  const { a, b, ask, end, order } = machineWith(4);
  ask(a, 9);
  ask(b, 9);
  for (const one of [a, a, a, b]) end(one);

  expect(order()).toBe('aaaabbab');
});

test('with no limit, each starts all that it wants', () => {
  const { a, b, ask, order } = machineWith(undefined);
  ask(a, 3);
  ask(b, 2);

  expect([order(), a.seat.hasSpare()]).toEqual(['aaabb', true]);
});

test("an early run yields to another project's landing, and none starts while one waits", () => {
  const { a, b, ask } = machineWith(2);
  const early = [new AbortController(), new AbortController()];
  const frees = early.map((run) => a.seat.take(run, new Promise(() => {})));
  a.seat.ask(0, early);
  ask(b, 1);
  ask(b, 1);

  expect(early.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  frees[0]?.();
  expect([a.seat.hasSpare(), b.isDue]).toEqual([false, true]);
});

test('a project whose queue is stuck keeps neither the place of an ended run nor one that it was offered', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { a, b, c, ask, settle, order } = machineWith(1);
  a.seat.take(new AbortController(), Promise.resolve());
  ask(b, 1);
  ask(c, 1);
  a.isStuck = b.isStuck = true;

  for (const expected of ['', 'c']) {
    await vi.advanceTimersByTimeAsync(5000);
    settle();
    expect(order()).toBe(expected);
  }
});
