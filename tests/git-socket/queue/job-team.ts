import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { untilRecorded } from '../../support/events.js';
import { scratchFolder, startTeam, type Team, type TeamOptions } from '../../support/team.js';
import { runsOf } from './steered-gate.js';

/** Waits while its job, or `lint` for the plain steps, is stopped. Then it fails on a file `bad*` in that folder. */
const STEP = `name=\${LANDGATE_JOB:-lint}; echo "testing $name"
  while [ -e $STOPS/$name ]; do sleep 0.1; done; set -- $name/bad*; test ! -e "$1"`;

export const LINT = [{ name: 'lint', run: STEP }];

export const job = (name: string, ...inputs: string[]) => ({ name, inputs, steps: [{ name: 'test', run: STEP }] });

/** A team with the jobs `api` and `web`, which each see their own folder and `shared`. */
export async function jobTeam(gate = {}, options: TeamOptions = {}) {
  const stops = join(scratchFolder(), 'stops');
  mkdirSync(stops);
  const jobs = [job('api', 'api', 'shared', '!**/*.md'), job('web', 'web', 'shared')];
  const team = await startTeam({
    files: { 'api/a': '', 'web/w': '', 'shared/s': '' },
    ...options,
    gate: { jobs, slots: 4, env: { STOPS: stops }, ...gate },
  });
  return {
    ...team,
    stopJob: (name: string) => writeFileSync(join(stops, name), ''),
    letGo: (name: string) => rmSync(join(stops, name)),
  };
}

/** Lines such as `api landing T-1/1 green`, sorted, since jobs start side by side. */
export async function jobLines(team: Team) {
  const runs = await runsOf(team);
  return runs.map((run) => `${run.job ?? 'lint'} ${run.purpose} ${run.candidate ?? '-'} ${run.state}`).sort();
}

export function untilJobs(team: Team, lines: string[]) {
  return untilRecorded(team, async () => expect(await jobLines(team)).toEqual(lines.toSorted()));
}

export async function chainOf({ human }: Team) {
  return (await human.show_queue()).projects[0].branches[0].chain;
}
