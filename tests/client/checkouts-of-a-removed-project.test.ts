import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openWorkspace } from '../../src/client/open-workspace.js';
import { submitWork } from '../../src/client/submit-work.js';
import { outcome } from '../support/outcomes.js';
import { makeSource, startTeam } from '../support/team.js';

const project = 'app';

test("a removed project's checkouts and pruned branches do not pass for those of the next one of its name", async () => {
  const team = await startTeam({ project: { keepBranches: [] } });
  const { human, coder } = team;
  const connection = { url: team.url, token: await team.tokenOf('coder') };
  const open = () => openWorkspace(coder.call, { connection, project, workspaces: join(team.root, 'workspaces') });
  const replaceWith = async (from: string) => {
    await human.remove_project({ project });
    await human.add_project({ name: project, from, gate: { steps: [], sandbox: 'none' } });
  };
  await team.land(await team.approved({ a: 'a' }, { branch: 'done' }));
  const { path } = await open();
  expect((await human.read_trail({ kind: 'branch.pruned' })).events).toHaveLength(1);
  const old = await team.clone();
  old.write({ b: 'b' });
  const submit = () => submitWork(coder.call, old.folder, { connection, project, message: 'Work' });

  await replaceWith((await makeSource(join(team.root, 'site'), { 'index.html': 'site\n' })).folder);

  expect(await outcome(coder.request_review({ project, branch: 'done' }))).toBe('not-found');
  await expect(open()).rejects.toMatchObject({ message: `${path} is a workspace of an earlier app.` });
  await expect(submit()).rejects.toMatchObject({ message: expect.stringContaining('shares no history with app') });
  expect(await team.bare.git('for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/candidates')).toBe(
    'refs/heads/main',
  );

  await replaceWith(team.source.folder);

  expect(await open()).toMatchObject({ path, created: false });
  expect(await submit()).toMatchObject({ project });
});
