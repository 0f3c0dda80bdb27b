import { expect, test } from 'vitest';
import { startDesk } from '../client/desk-rig.js';
import { agentOf } from '../mcp/in-process.js';
import { Shell } from '../support/cli.js';

test('a person at the command line and an agent with tools revert, backport and merge, and the person pauses', async () => {
  const { team, work } = await startDesk({ files: { f: '0\n' }, project: { protect: ['main', 'release/*'] } });
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') };
  const human = new Shell({ cwd: team.root, env });
  const agent = await agentOf(team, 'coder', 'all', work.folder);
  const into = 'release/1';
  await team.human.create_branch({ project: 'app', branch: into, commit: 'main' });
  await team.land(await team.approved({ a: 'a' }));
  await team.land(await team.approved({ f: 'main\n' }));
  await team.land(await team.approved({ f: 'release\n' }, { into }));

  expect(await human.landgate('revert', 'T-1', '--reason', 'Too soon')).toBe('T-4/1');
  expect(await human.landgate('backport', 'T-1', '--into', into)).toBe('T-5/1');
  expect(await human.landgate('task', 'show', 'T-1')).toMatch(
    /reverted by:? +T-4 \(main, open\)\n.*backported by:? +T-5 \(release\/1, open\)/,
  );
  expect(await human.refusal('propose-merge', 'app', into, '--into', 'main')).toMatchObject({
    code: 'merge-conflict',
    task: 'T-6',
  });

  expect(await agent.use('revert_task', { task: 'T-3', reason: 'Wrong' })).toMatchObject({ candidate: 'T-7/1', into });
  expect(await agent.refusal('propose_merge', { project: 'app', from: into, into: 'main' })).toMatchObject({
    code: 'not-owner',
  });
  expect((await agent.refusal('backport_task', { task: 'T-2', into })).next).toContain('start_task(task: T-8)');
  expect(await agent.use('start_task', { task: 'T-8' })).toMatchObject({ conflicts: ['f'] });
  work.write({ f: 'both\n' });
  expect(await agent.use('submit_work')).toMatchObject({ candidate: 'T-8/1', into });

  expect(await human.landgate('branch', 'pause', 'app', 'release/*', '--reason', 'Audit')).toBe(
    'app:release/* is paused. It matches release/1.',
  );
  await human.landgate('branch', 'exempt', 'T-8', '--reason', 'Outage');
  expect(await human.landgate('branch', 'show', 'app', into)).toMatch(
    /human paused release\/\* .*: Audit\n +human let T-8 through: Outage\n/,
  );
});
