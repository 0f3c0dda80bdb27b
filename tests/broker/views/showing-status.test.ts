import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { steeredTeam } from '../../git-socket/queue/steered-gate.js';
import { Shell } from '../../support/cli.js';

test("status counts a project's work, and shows its mirror's lag and a bad business file", async () => {
  const team = await steeredTeam();
  await team.human.set_forge({ project: 'app', mirror: { url: `file://${join(team.root, 'missing.git')}` } });
  await team.human.sync_mirror({ project: 'app' });
  for (const name of ['a', 'b']) await team.land(await team.approved({ [name]: name }), false);
  await team.submit({ c: 'c' });
  await team.slotOf('G-1');
  writeFileSync(team.home.business, '{');
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('reviewer') };

  const lines = (await new Shell({ cwd: team.root, env }).landgate('status')).split('\n');

  expect(lines).toEqual([
    expect.stringContaining('business.json is not valid JSON'),
    'app: 3 open, 2 queued, 1 in the gate',
    `  app:main is at ${(await team.tip()).slice(0, 7)}`,
    expect.stringContaining('app is mirrored to'),
    expect.stringContaining('main is behind'),
    expect.stringContaining('FAILING'),
    'Waiting on you: 1. See: landgate inbox',
  ]);
});
