import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startTeam } from '../../support/team.js';
import { untilRuns } from './steered-gate.js';

test("by default a candidate is gated early, in a sandbox that keeps it from the service's home and repository", async () => {
  const team = await startTeam({ gate: { steps: [{ name: 'test', run: 'sh check' }], sandbox: 'bwrap' } });
  const check = `cat ${team.home.business} || echo no home
    touch ${team.bare.folder}/planted || echo no repository
    touch /landgate/objects/planted || echo no objects`;

  const work = await team.submit({ check });

  await untilRuns(team, ['early T-1/1 green']);
  const { text } = await team.coder.read_gate_log({ run: 'G-1' });
  expect(text.match(/^no .*/gm)).toEqual(['no home', 'no repository', 'no objects']);
  expect(existsSync(join(team.bare.folder, 'objects', 'planted'))).toBe(false);
  expect(await team.land(await team.approve(work))).toMatchObject({ gateRun: 'G-1' });
});
