import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openWorkspace } from '../../src/git/workspace/open-workspace.js';
import { Checkout, startTeam } from '../support/team.js';
import { landFiles } from './upstream.js';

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
