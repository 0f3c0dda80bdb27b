import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { untilRecorded } from '../../support/events.js';
import { type ApprovedWork, scratchFolder, startTeam, type Team, type TeamOptions } from '../../support/team.js';

export function until<Value>(check: () => Value | Promise<Value>) {
  return vi.waitFor(check, { timeout: 60_000, interval: 120 });
}

/** Every gate run so far, oldest first. */
export async function runsOf({ human }: Team) {
  const { events } = await human.read_trail({ kind: 'gate.started', limit: 200 });
  return Promise.all(events.map(({ subject }) => human.show_gate_run({ run: String(subject) })));
}

/** Lines such as `landing T-1/1 green`. */
export async function runLines(team: Team) {
  return (await runsOf(team)).map(({ purpose, candidate, state }) => `${purpose} ${candidate ?? '-'} ${state}`);
}

export function untilRuns(team: Team, lines: string[]) {
  return untilRecorded(team, async () => expect(await runLines(team)).toEqual(lines));
}

/** The tasks that have landed on the branch, oldest first. */
export async function landedTasks({ bare }: Team, branch = 'main') {
  const format = '--format=%(trailers:key=Landgate-Task,valueonly)';
  return (await bare.git('log', '--first-parent', '--reverse', format, branch)).split('\n').filter(Boolean);
}

/** `landed`, or the code of the refusal, for each landing once it has ended. */
export function endsOf({ human }: Team, landings: string[]) {
  const ends = landings.map((landing) => human.show_landing({ landing, wait: true }));
  return Promise.all(ends.map(async (end) => (await end).refusal?.code ?? (await end).state));
}

export async function enqueue(team: Team, works: ApprovedWork[]) {
  const landings = [];
  for (const work of works) landings.push((await team.land(work, false)).landing);
  return landings;
}

/** Queues the work on a paused `main` and resumes it, so that the queue sees all of it at once. */
export async function enqueueTogether(team: Team, works: ApprovedWork[]) {
  await team.human.pause_branch(MAIN);
  const landings = await enqueue(team, works);
  await team.human.resume_branch(MAIN);
  return landings;
}

/** One approved change for each file name. */
export async function approvedFiles(team: Team, ...names: string[]) {
  const works = [];
  for (const name of names) works.push(await team.approved({ [name]: name }));
  return works;
}

export const MAIN = { project: 'app', branch: 'main' };

/** Fails where a file's name starts with `bad`. */
export const NOTHING_BAD = 'set -- bad*; test ! -e "$1"';

/** A team whose gate runs wait until the test lets them go on, and then run `check`. */
export async function steeredTeam(gate = {}, options: TeamOptions = {}, check = NOTHING_BAD) {
  const doors = join(scratchFolder(), 'doors');
  mkdirSync(doors);
  const run = `echo $LANDGATE_SLOT > $DOORS/$LANDGATE_GATE_RUN.slot; echo waiting
    until [ -e $DOORS/$LANDGATE_GATE_RUN -o -e $DOORS/all ]; do sleep 0.1; done; echo going; ${check}`;
  const team = await startTeam({
    ...options,
    gate: { steps: [{ name: 'test', run }], env: { DOORS: doors }, ...gate },
  });
  return {
    ...team,
    letGo: (run = 'all') => writeFileSync(join(doors, run), ''),
    /** Once the run's step has begun. */
    slotOf: (run: string) =>
      until(() => {
        const file = join(doors, `${run}.slot`);
        expect(existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+\n$/);
        return Number(readFileSync(file, 'utf8'));
      }),
  };
}
