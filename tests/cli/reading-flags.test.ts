import { expect, onTestFinished, test } from 'vitest';
import { checked, startCheckedTeam, TOKEN } from '../git-socket/flags/checked-team.js';
import { newUser } from '../support/cli.js';
import { startAgent } from '../support/mcp.js';

test('the command line and MCP lead with the flags and their evidence', async () => {
  const team = await startCheckedTeam({ solo: true });
  const work = await team.submit({ sum: '5\n', 'tests/sum.txt': 'sums true\n', 'key\u001b[2J': TOKEN });
  await checked(team, work);
  const user = newUser();
  onTestFinished(user.remove);
  const shell = user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('human') });

  const [task, inbox] = await Promise.all([shell.landgate('task', 'show', 'T-1'), shell.landgate('inbox')]);
  expect(task.split('\n').slice(1, 4)).toEqual([
    'Flag tests-weakened: The gate passes only with the edits to tests/sum.txt. Without them, step test fails.',
    '  It edits tests/sum.txt',
    expect.stringMatching(/^ {2}What fails without these edits, in G-\d+:$/),
  ]);
  expect(inbox).toMatch(/^D-1 .*\n {2}Flag tests-weakened: .*\n {4}It edits tests\/sum.txt\n/);
  expect(inbox).toMatch(/\n {2}Flag secret: .*\n {4}.*:1: a GitHub token/);
  expect(task + inbox).not.toContain(TOKEN);
  expect(task + inbox).not.toContain('\u001b');

  const env = { ...shell.options.env, LANDGATE_TOKEN: await team.tokenOf('coder') };
  const agent = await startAgent({ cwd: user.root, env });
  onTestFinished(() => agent.client.close());
  expect((await agent.use('show_task', { task: 'T-1' })).flags).toMatchObject([
    { kind: 'tests-weakened', evidence: expect.arrayContaining(['It edits tests/sum.txt']) },
    { kind: 'secret' },
  ]);

  // The diff pushes the first mention out of sight, so the flags are named again after it.
  expect(await shell.landgate('approve', 'T-1')).toMatch(/Flag tests-weakened[^]*\+sums true[^]*Flag tests-weakened/);
});
