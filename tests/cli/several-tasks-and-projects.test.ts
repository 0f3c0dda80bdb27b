import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Shell } from '../support/cli.js';
import { startTeam, type Team } from '../support/team.js';

async function shellOf(team: Team) {
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  return new Shell({ cwd: team.root, env });
}

const approvers = async ({ human }: Team, task: string) =>
  (await human.show_task({ task })).verdicts.map(({ instance }) => instance);

test('approve takes a stack from the bottom, shows each before its question, and stops above a no', async () => {
  const team = await startTeam({ solo: true, project: { testPaths: ['README.md'] } });
  const human = await shellOf(team);
  await team.submit({ 'README.md': 'low\n' }, { branch: 'low' });
  await team.submit({ middle: 'middle\n' }, { branch: 'middle', from: 'low' });
  await team.submit({ top: 'top\n' }, { from: 'middle' });
  const listed = await human.landgate('inbox');
  expect(listed).toContain('  by coder; 1 file +1 -1; no gate run yet\n  Note: It edits or deletes existing tests');
  expect(listed).toContain('stacked on T-1/1, T-2/1');

  const { child, printed, ended } = human.atTerminal().start('approve', '--stack', 'T-3');
  expect(await printed(/Approve T-1\/1\? /)).not.toContain('+middle');
  child.stdin.write('y\n');
  expect(await printed(/Approve T-2\/1\? /)).toContain('+middle');
  child.stdin.write('n\n');

  const { status, stdout } = await ended;
  expect(status).toBe(1);
  expect(stdout).toMatch(/T-1 +approved.*\s+T-2 +not approved: you said no\s+T-3 +not shown/);
  expect([await approvers(team, 'T-2'), await approvers(team, 'T-3')]).toEqual([[], []]);
  await human.landgate('approve', 'T-3', '--stack', '--wait');
  expect(await team.fileAt('top')).toBe('top');
});

test('one refusal among several tasks hides nothing that was done for the others', async () => {
  const team = await startTeam({ solo: true });
  const human = await shellOf(team);
  for (const name of ['a', 'b']) await team.submit({ [name]: name });
  expect((await human.run('approve', 'T-1', 'T-2', '--override', 'D-1')).status).toBe(2);
  expect((await human.run('approve', 'T-1', 't-1/1')).status).toBe(2);

  const { status, stdout } = await human.run('approve', 'T-1', 'T-9', 'T-2', '--wait', '--json');

  const landed = { outcome: 'approved', result: { task: { state: 'landed' } } };
  expect(JSON.parse(stdout).tasks).toMatchObject([landed, { task: 'T-9', error: { code: 'not-found' } }, landed]);
  expect(status).toBe(1);
});

test('project set takes the options of project add and any key, and what project remove keeps can be added again', async () => {
  const team = await startTeam({ gate: 'true', project: { twoPerson: true, peoplePaths: ['ci'] } });
  const human = await shellOf(team);
  const settings = () => JSON.parse(readFileSync(team.home.business, 'utf8')).projects.app;
  const options = ['--slots', '2', '--no-two-person', '--set', 'gate.env.MODE=a=b', '--set', 'gate.reuse=false'];

  expect(await human.landgate('project', 'set', 'app', ...options, '--unset', 'peoplePaths')).toMatch(
    /^Changed: .*gate.slots/,
  );

  const gate = { steps: [{ run: 'true' }], sandbox: 'none', slots: 2, env: { MODE: 'a=b' }, reuse: false };
  expect(settings()).toMatchObject({ twoPerson: false, gate });
  expect(settings()).not.toHaveProperty('peoplePaths');
  expect((await human.run('project', 'set', 'app')).status).toBe(2);
  expect((await human.run('project', 'set', 'app', '--set', 'protect=["main"')).status).toBe(2);

  const asking = human.atTerminal().start('project', 'remove', 'app');
  await asking.printed(/\[y\/N\]/);
  asking.child.stdin.write('\n');
  expect((await asking.ended).status).toBe(1);
  const { folder } = await human.json('project', 'remove', 'app');
  const kept = ['--from', join(folder, 'repository.git'), '--settings', join(folder, 'settings.json')];
  await human.landgate('project', 'add', 'app', ...kept);
  expect(settings()).toMatchObject({ gate });
  expect((await team.land(await team.approved({ a: 'a' }))).state).toBe('landed');
});
