import { expect, test } from 'vitest';
import { newUser } from '../support/cli.js';
import { startAgent } from '../support/mcp.js';
import { addOldEvents } from '../support/old-events.js';
import { startTeam } from '../support/team.js';

test('an auditor asks about a commit, and exports the trail of one project and one day', async ({ onTestFinished }) => {
  const team = await startTeam({ gate: 'true', project: { strategy: 'squash' } });
  const user = newUser();
  onTestFinished(() => user.remove());
  const shell = user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('pm') });
  const work = await team.approved({ a: '' }, { title: 'Mend \u001b[2J' });
  expect(await shell.landgate('audit', 'app', work.commit)).toContain('This commit has never landed');
  const { commit, gateRun } = await team.land(work);

  const told = await shell.landgate('audit', 'app', work.commit.slice(0, 7));

  expect(told.replace(/ +/g, ' ')).toContain(
    [
      `Its change landed on main, rewritten as ${commit?.slice(0, 7)}`,
      String.raw` Task T-1 “Mend \u{1b}[2J”, as T-1/1`,
      ' Written by coder',
      ' Reviewed by reviewer approved T-1/1',
      ' Approved by cto, in D-1',
      ` Tested by ${gateRun}: test passed`,
      ' Landed by merge-gate, at ',
    ].join('\n'),
  );

  for (const project of ['app', 'other']) addOldEvents(team.home.database, project);
  const day = ['--since', '2020-01-02', '--until', '2020-01-02'];
  const [heading, ...rows] = (await shell.landgate('trail', '--project', 'app', ...day, '--format', 'csv')).split('\n');
  expect([heading, rows.length]).toEqual(['seq,at,kind,actor,subject,body,hash', 1440]);
  expect(rows[0]).toContain('"2020-01-02T00:00:00.000Z","project.available","landgate","app"');
  const recent = (await shell.landgate('trail', '--since', '1d', '--format', 'jsonl')).split('\n');
  expect(recent.map((line) => JSON.parse(line))).toEqual((await team.pm.read_trail({ limit: recent.length })).events);
  expect(recent.at(-1)).not.toContain('2020-01');
  expect(await shell.run('trail', '--project', 'ap', '--format', 'jsonl')).toMatchObject({
    stdout: '',
    stderr: 'No event matches.\n',
  });
  expect((await shell.refusal('trail', '--format', 'csv')).message).toContain('--format and --json');

  const agent = await startAgent(shell.options);
  onTestFinished(() => agent.client.close());
  expect((await agent.use('show_commit', { project: 'app', commit })).arrivals).toMatchObject([
    { landing: { task: 'T-1', resolvedBy: 'cto' } },
  ]);
  const minute = '2020-01-02T13:00:00+01:00';
  expect((await agent.use('read_trail', { inProject: 'app', since: minute, until: minute })).events).toMatchObject([
    { at: '2020-01-02T12:00:00.000Z' },
  ]);
  expect((await agent.refusal('read_trail', { since: '1d', until: '2d' })).message).toContain('before since');
  expect((await agent.refusal('read_trail', { since: '2020-02-30' })).message).toContain('since');
});
