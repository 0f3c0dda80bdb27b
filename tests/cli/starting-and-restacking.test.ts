import { expect, test } from 'vitest';
import { startDesk } from '../client/desk-rig.js';
import { agentOf } from '../mcp/in-process.js';
import { Shell } from '../support/cli.js';

test('start and restack, as commands and as tools, each finish what the other began', async () => {
  const { team, work, job, read } = await startDesk({ files: { f: '0\n' } });
  const env = { ...process.env, LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('coder') };
  const shell = new Shell({ cwd: work.folder, env });
  const agent = await agentOf(team, 'coder', 'core', work.folder);

  expect(await shell.landgate('start')).toMatch(/^On \S+ at \w+\.\nMake the change, then run: landgate submit$/);
  const low = await job('Low', { f: 'low\n' });
  const high = await job('High', { f: 'high\n' }, { stack: true });
  expect(await agent.use('start_task', { task: low.task })).toMatchObject({
    commit: low.commit,
    next: 'Make the change, then run: submit_work',
  });
  await job('Lower', { f: 'lower\n' });

  expect(await shell.run('restack')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^Conflicts on .*\n +f\n/),
  });
  expect(await agent.refusal('restack')).toMatchObject({ code: 'merge-conflict' });
  work.write({ f: 'higher\n' });
  expect(await agent.use('restack')).toMatchObject({ state: 'restacked', submitted: ['T-2/2'] });

  expect(await shell.json('start', high.task)).toMatchObject({ task: high.task, title: 'High' });
  expect(read('f')).toBe('higher\n');
  expect(await shell.landgate('restack', high.task)).toBe('There was nothing to replay.');
  expect(await shell.refusal('start', 'T-9')).toMatchObject({ code: 'not-found' });
});
