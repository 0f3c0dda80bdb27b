import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openWorkspace } from '../../src/client/open-workspace.js';
import { landFiles } from '../forge/upstream.js';
import { Checkout, startTeam } from '../support/team.js';

test("a workspace's origin/HEAD follows the default branch, as a clone's does", async () => {
  const team = await startTeam();
  const connection = { url: team.url, token: await team.tokenOf('coder') };
  const open = () => openWorkspace(team.coder.call, { connection, project: 'app', workspaces: join(team.root, 'own') });
  const workspace = new Checkout((await open()).path);
  expect(await workspace.git('rev-parse', 'origin/HEAD')).toBe(await team.tip());

  const commit = await landFiles(team, { 'a.txt': 'a' });
  await open();
  expect(await workspace.git('rev-parse', 'origin/HEAD')).toBe(commit);
});
