import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import type { Request } from '../../../src/protocol/operations/operations.js';
import { newUser } from '../../support/cli.js';
import { startAgent } from '../../support/mcp.js';
import { outcome } from '../../support/outcomes.js';
import { startTeam, type Team } from '../../support/team.js';

async function found(team: Team, filter: Request<'list_tasks'>) {
  return (await team.pm.list_tasks(filter)).tasks.map(({ task }) => task).join(' ');
}

function onRecord(team: Team, sql: string) {
  const record = new Database(team.home.database);
  record.exec(sql);
  record.close();
}

test('a search takes every word of a title in any order and case, or an id, and nothing in it is a pattern', async () => {
  const team = await startTeam();
  for (const title of ['Mend the login form', 'Überweisung: 100% of max_size', 'Form of the LOGIN mail, after T-1'])
    await team.pm.task_create({ project: 'app', title });

  const answers = {
    ' form  Login ': 'T-3 T-1',
    'login mend': 'T-1',
    'login size': '',
    'u\u0308BERWEISUNG': 'T-2',
    '%': 'T-2',
    _: 'T-2',
    "' OR 1 --": '',
    't-1': 'T-1',
    'T-2/1': 'T-2',
    'after T-1': 'T-3',
    ' ': 'T-3 T-2 T-1',
  };
  for (const [query, tasks] of Object.entries(answers)) expect(await found(team, { query }), query).toBe(tasks);
  const { cursor } = await team.pm.list_tasks({ query: 'login', limit: 1 });
  expect(await found(team, { query: 'login', cursor })).toBe('T-1');
  expect(await outcome(team.pm.list_tasks({ query: 'x'.repeat(5000) }))).toBe('invalid-request');

  await team.human.add_project({ name: 'other', from: team.source.folder, gate: { steps: [], sandbox: 'none' } });
  team.editBusiness(({ instances }) => Object.assign(instances.pm, { limits: { projects: ['other'] } }));
  expect([await found(team, { query: 'T-1' }), await found(team, { query: 'login' })]).toEqual(['', '']);
});

test('landed tasks come in the order of their landings, and are found by author and period in every client', async () => {
  const team = await startTeam({ instances: { 'coder-2': 'coder' } });
  const first = await team.approved({ a: '' }, { title: 'Mend the login' });
  const second = await team.approved({ b: '' }, { title: 'Test the login', by: 'coder-2' });
  const third = await team.approved({ c: '' });
  await team.submit({ d: '' });
  await team.pm.task_reassign({ task: 'T-4', to: 'coder-2' });
  for (const work of [second, third, first]) await team.land(work);
  // A batch lands at one instant.
  onRecord(
    team,
    `UPDATE tasks SET openedAt = '2020-01-01T00:00:00.000Z';
     UPDATE tasks SET endedAt = '2020-03-01T23:30:00.000Z' WHERE id IN ('T-2', 'T-3')`,
  );

  const paged = [];
  let cursor: string | null = null;
  do {
    const page = await team.pm.list_tasks({ state: 'landed', limit: 1, cursor } as Request<'list_tasks'>);
    paged.push(...page.tasks.map(({ task }) => task));
    cursor = page.cursor;
  } while (cursor);
  expect(paged).toEqual(['T-1', 'T-3', 'T-2']);

  const among = (filter: Request<'list_tasks'>) => found(team, { state: 'all', ...filter });
  expect(await among({})).toBe('T-4 T-3 T-2 T-1');
  expect(await among({ author: 'coder-2' })).toBe('T-2');
  expect(await among({ author: 'coder' })).toBe('T-4 T-3 T-1');
  expect(await among({ since: '2020-03-01', until: '2020-03-01' })).toBe('T-3 T-2');
  expect(await among({ since: '2020-03-02' })).toBe('T-1');
  expect(await among({ since: '2020-03-02T00:00:00+01:00' })).toBe('T-3 T-2 T-1');
  expect(await among({ until: '2020-02-29' })).toBe('T-4');
  expect([await among({ since: '1h' }), await among({ until: '1h' })]).toEqual(['T-1', 'T-4 T-3 T-2']);
  await expect(among({ since: '2020-02-30' })).rejects.toThrow('since: expected a day');

  const user = newUser();
  onTestFinished(() => user.remove());
  const shell = user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('pm') });
  const filter = { state: 'landed', query: 'login', author: 'coder-2', since: '2020-03-01', until: '1w' };
  const flags = Object.entries(filter).flatMap(([name, value]) => [`--${name}`, value]);
  expect((await shell.landgate('task', 'list', ...flags)).match(/T-\d/g)).toEqual(['T-2']);
  const agent = await startAgent(shell.options);
  onTestFinished(() => agent.client.close());
  expect((await agent.use('list_tasks', filter)).tasks).toMatchObject([{ task: 'T-2', authors: ['coder-2'] }]);
});
