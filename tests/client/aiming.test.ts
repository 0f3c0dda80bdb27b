import { expect, test } from 'vitest';
import { startTask } from '../../src/client/start-task.js';
import { startDesk } from './desk-rig.js';

test('submit and sync aim at the branch that the work tracks, was started from or is built on', async () => {
  const { team, work, job, sync } = await startDesk({ project: { protect: ['main', 'release/*'] } });
  const into = 'release/1';
  await team.human.create_branch({ project: 'app', branch: into, commit: 'main' });
  const connection = { url: team.url, token: await team.tokenOf('coder') };
  const branchOff = (...how: string[]) => work.git('switch', '--quiet', '--create', ...how);

  await startTask(team.coder.call, work.folder, { connection, into });
  const started = await job('Started', { a: 'a' });
  expect(started).toMatchObject({ into, aim: `It is aimed at ${into}, which ${started.branch} was started from.` });
  await branchOff('tracking', '--track', `origin/${into}`);
  expect(await sync()).toMatchObject({ into });
  expect(await job('Tracking', { b: 'b' })).toMatchObject({ into, aim: expect.stringContaining('tracking tracks') });
  await branchOff('either', '--no-track', `origin/${into}`);
  expect(await job('Either', { c: 'c' })).toMatchObject({ candidate: 'T-3/1', aim: 'T-3 is aimed at main.' });
  await work.git('branch', `--set-upstream-to=origin/${into}`);
  expect(await job('More', { c: 'more' })).toMatchObject({ candidate: 'T-3/2', into: 'main' });

  await team.land(await team.approve(started));
  await work.git('fetch', '--quiet');
  await branchOff('built', '--no-track', `origin/${into}`);
  expect(await job('Built', { d: 'd' })).toMatchObject({ into, aim: expect.stringContaining('is built on') });
  await branchOff('merging', '--no-track', 'origin/main');
  await work.git('merge', '--no-ff', '--no-edit', `origin/${into}`);
  expect(await job('Merging', { e: 'e' })).toMatchObject({ into: 'main' });
});
