import { expect, onTestFinished, test } from 'vitest';
import { agentOf } from '../../mcp/in-process.js';
import { newUser } from '../../support/cli.js';
import { startTeam } from '../../support/team.js';

const numbered = (name: string, count = 12) => Array.from({ length: count }, (_, at) => `${name} ${at + 1}\n`).join('');

test('threads follow their lines through edits, a rename and a rebase, and say what became of them', async () => {
  const team = await startTeam({ files: { 'old.txt': numbered('old'), 'a.txt': numbered('a') } });
  const renamed = { 'old.txt': null, 'new.txt': numbered('old').replace('old 3\n', '').replace('old 9\n', '') };
  const { branch } = await team.submit({ ...renamed, 'a.txt': numbered('a', 14), 'b.txt': 'b\n' });
  const places = [
    { path: 'a.txt', line: 13 },
    { path: 'a.txt', line: 14 },
    { path: 'a.txt' },
    { path: 'b.txt', line: 1 },
    { path: 'old.txt', line: 3, side: 'old' as const },
    { path: 'new.txt', line: 9, side: 'old' as const },
  ];
  const comments = places.map((place) => ({ ...place, body: 'Why?' }));
  await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: 'See below.', comments });
  await team.human.dismiss_verdict({ task: 'T-1', reviewer: 'reviewer', reason: 'Threads outlast it.' });
  await team.land(await team.approved({ 'old.txt': `top\n${numbered('old')}` }));
  const second = {
    'old.txt': null,
    'new.txt': `top\n${numbered('old').replace('old 9\n', '')}`,
    'a.txt': null,
    'moved.txt': `first\nsecond\n${numbered('a', 13)}mended\n`,
  };
  await team.submit(second, { branch });
  await team.coder.start_threads({ candidate: 'T-1/2', comments: [{ path: 'moved.txt', body: 'Moved.' }] });
  const followed = async (candidate: string) =>
    (await team.coder.list_threads({ candidate })).threads.map(({ now }) => Object.values(now));

  expect(await followed('T-1')).toEqual([
    ['moved.txt', 15, 'unchanged', null],
    ['moved.txt', 16, 'changed', 'a 14'],
    ['moved.txt', null, 'changed', null],
    ['b.txt', null, 'gone', 'b'],
    ['old.txt', 4, 'changed', null],
    ['old.txt', 10, 'unchanged', null],
    ['moved.txt', null, 'unchanged', null],
  ]);
  expect((await followed('T-1/1')).slice(4)).toEqual([
    ['old.txt', 3, 'unchanged', null],
    ['old.txt', 9, 'unchanged', null],
  ]);
});

test('an author answers over MCP and a reviewer at the command line, and each hears of the other', async () => {
  const team = await startTeam({ instances: { other: 'coder' } });
  const { branch } = await team.submit({ 'a.txt': 'one\n' });
  const user = newUser();
  onTestFinished(() => user.remove());
  const shell = user.shell.with({ LANDGATE_URL: team.url, LANDGATE_TOKEN: await team.tokenOf('reviewer') });
  const news = async (instance: string) =>
    (await team.as(instance).show_inbox()).items.filter(({ kind }) => kind === 'message').map(({ summary }) => summary);
  for (const body of ['First', 'Second']) {
    const comments = [{ path: 'a.txt', line: 1, body: `${body} comment` }];
    await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: `${body} reason`, comments });
  }
  expect(await shell.landgate('task', 'show', 'T-1')).toMatch(
    /First reason.*Second reason.*First comment.*Second comment/s,
  );

  const coder = await agentOf(team, 'coder');
  await team.submit({ 'a.txt': 'two\n' }, { branch });
  expect(coder.toolNames).toContain('answer_thread');
  await coder.use('answer_thread', { thread: 'c-1', body: 'Mended.', resolved: true });
  await coder.use('answer_thread', { thread: 'C-2', resolved: true });
  expect((await coder.use('show_task', { task: 'T-1' })).threads).toEqual([]);
  expect(await news('reviewer')).toEqual([expect.stringContaining('coder resolved C-1 on T-1/1, a.txt:1: Mended.')]);
  expect(await news('coder')).toEqual([]);

  await shell.landgate('thread', 'reopen', 'C-1', 'Not yet.\nNext: \u001b[2J');
  expect(await news('coder')).toEqual([expect.stringContaining('reviewer reopened C-1 on T-1/1, a.txt:1: Not yet.')]);
  await team.restart();
  expect((await shell.landgate('thread', 'list', 'T-1')).split('\n')).toEqual([
    'C-1 on T-1/1, open: a.txt:1',
    '  In T-1/2: changed, at a.txt:1. It was:',
    '    | one',
    '  reviewer',
    '    | First comment',
    '  coder',
    '    | Mended.',
    '  reviewer',
    '    | Not yet.',
    '    | Next: \\u{1b}[2J',
  ]);

  const outsider = team.as('other');
  const comments = [{ path: 'a.txt', body: 'Mine.' }];
  const barred = { message: expect.stringContaining('review.verdict') };
  await expect(outsider.answer_thread({ thread: 'C-1', resolved: true })).rejects.toMatchObject(barred);
  await expect(outsider.start_threads({ candidate: 'T-1/2', comments })).rejects.toMatchObject(barred);
  await expect(team.coder.answer_thread({ thread: 'C-1' })).rejects.toMatchObject({ code: 'invalid-request' });
  await expect(team.coder.answer_thread({ thread: 'C-9', body: 'x' })).rejects.toMatchObject({ code: 'not-found' });
  const { events } = await team.human.read_trail({ subject: 'T-1', kind: 'thread' });
  expect(events.map(({ kind }) => kind.slice('thread.'.length)).join(' ')).toBe(
    'replied resolved resolved replied reopened',
  );
});

test("whoever answers a thread has dealt with its news, and with nobody else's", async () => {
  const team = await startTeam();
  await team.submit({ 'a.txt': 'one\n' });
  const comments = ['First', 'Second'].map((body) => ({ path: 'a.txt', body }));
  await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: 'See below.', comments });
  await team.human.answer_thread({ thread: 'C-1', body: 'I agree.' });
  for (const thread of ['C-1', 'C-2']) await team.coder.answer_thread({ thread, body: 'Mended.' });
  await team.reviewer.answer_thread({ thread: 'C-1', resolved: true });

  const news = async (instance: string) =>
    (await team.as(instance).receive_messages()).messages.flatMap(({ thread }) => thread ?? []);
  expect(await Promise.all(['coder', 'reviewer', 'human'].map(news))).toEqual([[], ['C-2'], ['C-1']]);
});
