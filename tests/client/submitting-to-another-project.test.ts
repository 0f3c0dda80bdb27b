import { join } from 'node:path';
import { expect, test } from 'vitest';
import { submitWork } from '../../src/client/submit-work.js';
import { makeSource, startTeam } from '../support/team.js';

test("a checkout's history is not committed or pushed to a project that it is not of", async () => {
  const team = await startTeam();
  const site = await makeSource(join(team.root, 'site'), { 'index.html': 'site\n' });
  const gate = { steps: [], sandbox: 'none' as const };
  await team.human.add_project({ name: 'site', from: site.folder, gate });
  await team.human.add_project({ name: 'fork', from: team.source.folder, gate });
  const connection = { url: team.url, token: await team.tokenOf('coder') };
  const clone = await team.clone();
  const submit = ({ folder }: { folder: string }, project: string) =>
    submitWork(team.coder.call, folder, { connection, project, message: 'Work' });
  for (const checkout of [clone, site]) checkout.write({ 'a.txt': 'a' });

  await expect(submit(clone, 'fork')).rejects.toMatchObject({
    message: expect.stringContaining('of app, not of fork'),
  });
  await expect(submit(site, 'app')).rejects.toMatchObject({ message: expect.stringContaining('shares no history') });

  for (const checkout of [clone, site]) expect(await checkout.git('status', '--short')).toBe('?? a.txt');
  expect(await team.bare.git('branch', '--format=%(refname)')).toBe('refs/heads/main');
  expect(await site.git('for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/tags', 'refs/candidates')).toBe(
    'refs/heads/main',
  );

  await clone.git('remote', 'add', 'second', `${team.url}/git/fork.git`);
  expect(await submit(clone, 'fork')).toMatchObject({ project: 'fork' });
  await team.land(await team.approved({ 'b.txt': 'b' }, { by: 'maintainer' }));
  team.source.write({ 'c.txt': 'c' });
  expect(await submit(team.source, 'app')).toMatchObject({ project: 'app' });
});
