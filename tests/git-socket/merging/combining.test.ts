import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitText } from '../../../src/git/start-git.js';
import { unionOf } from '../../../src/git/merging/union.js';
import { regeneratingGate } from '../../../src/protocol/settings/merge-settings.js';
import { gateSettings } from '../../../src/protocol/settings/gate-settings.js';
import { takeMail } from '../../support/outcomes.js';
import { makeSource, scratchFolder, startTeam } from '../../support/team.js';
import { landedBy, missedBy, withRules } from '../../broker/rules/ruled-team.js';
import { filesOn } from '../landing/plumbing.js';
import { endsOf, enqueueTogether, until } from '../queue/steered-gate.js';

test('union joins only where both sides just insert', async () => {
  const gitDir = join((await makeSource(scratchFolder())).folder, '.git');
  const store = (input: string | null) =>
    input === null ? undefined : gitText(gitDir, ['hash-object', '-w', '--stdin'], { input });
  const cases: [base: string | null, tip: string, change: string, joined: string | null][] = [
    ['a\n', 'a\nt\n', 'a\nc\n', 'a\nt\nc\n'],
    [null, 't\n', 'c\n', 't\nc\n'],
    ['a\r\n', 't\r\na\r\n', 'c\r\na\r\n', 't\r\nc\r\na\r\n'],
    ['\uFEFFa\n', '\uFEFFt\na\n', '\uFEFFc\na\n', '\uFEFFt\nc\na\n'],
    ['a', 'a\nt', 'a\nc', 'a\nt\nc'],
    ['a\n', '=======\nt\na\n', 'c\na\n', '=======\nt\nc\na\n'],
    ['a\n', '## Next\nt\n\na\n', '## Next\nc\n\na\n', '## Next\nt\nc\n\na\n'],
    ['a\nb\n', 'a\n', 'a\nb\nc\n', null],
    ['a\n', 't\n', 'c\n', null],
    ['\0\n', '\0\nt\n', '\0\nc\n', null],
  ];
  for (const [base, tip, change, joined] of cases) {
    const blob = await unionOf(gitDir, [await store(tip), await store(base), await store(change)]);
    const text = blob && (await gitText(gitDir, ['cat-file', 'blob', blob]));
    expect.soft(blob, JSON.stringify({ base, tip, change, text })).toBe(await store(joined));
  }
});

test("merge=union counts on the tip, as users save it, and never in a candidate's own files", async () => {
  const files = { '.gitattributes': '\uFEFFCHANGELOG.md merge=union\r\n', 'CHANGELOG.md': '# Log\n', notes: '' };
  const team = await startTeam({ files });
  const [one, two, own] = [
    await team.approved({ 'CHANGELOG.md': '# Log\n- one\n', notes: 'one\n' }),
    await team.approved({ 'CHANGELOG.md': '# Log\n- two\n' }),
    await team.approved({ '.gitattributes': '* merge=union\n', notes: 'own\n' }),
  ];
  expect(two.warnings).toEqual([]);

  expect(await endsOf(team, await enqueueTogether(team, [one, two, own]))).toEqual([
    'landed',
    'landed',
    'merge-conflict',
  ]);

  expect(await team.fileAt('CHANGELOG.md')).toBe('# Log\n- one\n- two');
  const { events } = await team.human.read_trail({ subject: two.task });
  expect(events.map(({ body }) => body.combined).filter(Boolean)).toEqual([[{ path: 'CHANGELOG.md', with: 'union' }]]);
});

test("regenerate starts from the tip's file, waits for a review, keeps only its paths, and the gate sees the result", async () => {
  const ran = join(scratchFolder(), 'ran');
  const run = `touch '${ran}' stray; test ! -e bad || { echo cannot index bad; exit 3; }; echo src/* >> index`;
  const team = await startTeam({
    files: { index: '' },
    project: { merges: [{ paths: ['index'], with: 'regenerate', run }] },
    gate: { steps: [{ name: 'test', run: 'test "$(tail -n 1 index)" = "$(echo src/*)"' }], early: true },
  });
  const from = await team.tip();
  await team.land(await team.approved({ 'src/a': '', index: 'src/a\n' }));
  await takeMail(team.coder);
  const second = await team.submit({ 'src/b': '', index: 'src/b\n' }, { from });
  expect(second.warnings).toEqual([]);
  await expect(team.coder.try_gate({ candidate: second.task })).rejects.toMatchObject({ code: 'merge-conflict' });
  await until(async () => expect((await team.coder.show_task({ task: second.task })).next).toContain('to regenerate'));
  expect([existsSync(ran), await takeMail(team.coder)]).toEqual([false, []]);

  const landed = await team.land(await team.approve(second));

  expect(landed.combined).toEqual([{ path: 'index', with: 'regenerate' }]);
  expect([await team.fileAt('index'), await filesOn(team)]).toEqual([
    'src/a\nsrc/a src/b',
    ['index', 'src/a', 'src/b'],
  ]);
  await expect(team.land(await team.approved({ bad: '', index: 'bad\n' }, { from }))).rejects.toMatchObject({
    code: 'merge-conflict',
    message: expect.stringContaining('cannot index bad'),
  });
});

test('a change that regenerating would undo is refused, and what a command writes is checked for flags', async () => {
  const run = `test ! -e marked || printf '<%.0s' 1 2 3 4 5 6 7 > index; test ! -e marked || printf ' a\\n=======\\n>>>>>>> b\\n' >> index`;
  const team = await startTeam({
    files: { index: '' },
    project: { merges: [{ paths: ['index'], with: 'regenerate', run }] },
  });
  const [first, lost, marked] = [
    await team.approved({ index: 'first\n' }),
    await team.approved({ index: 'lost\n' }),
    await team.approved({ index: 'marked\n', marked: '' }),
  ];
  await team.land(first);

  await expect(team.land(lost)).rejects.toMatchObject({ code: 'merge-conflict', fields: { paths: ['index'] } });
  await team.land(marked);

  expect((await team.human.show_task({ task: marked.task })).flags).toMatchObject([
    { kind: 'conflict-markers', paths: ['index'] },
  ]);
});

test("a file that the gate copies into a rule's paths does not land with what the command writes", async () => {
  const secret = join(scratchFolder(), 'secret');
  writeFileSync(secret, 'password\n');
  const team = await startTeam({
    files: { 'made/index': '', 'made/settings': 'example\n' },
    project: { merges: [{ paths: ['made'], with: 'regenerate', run: 'test -s made/key && echo again >> made/index' }] },
    gate: { copyFiles: ['made/key', 'made/settings'].map((to) => ({ from: secret, to })) },
  });
  const [first, second] = [
    await team.approved({ 'made/index': 'first\n' }),
    await team.approved({ 'made/index': 'second\n' }),
  ];
  await team.land(first);

  await team.land(second);

  expect(await filesOn(team)).toEqual(['made/index', 'made/settings']);
  expect([await team.fileAt('made/index'), await team.fileAt('made/settings')]).toEqual(['first\nagain', 'example']);
});

test('a gate that runs on workers lends a command neither their settings nor their lack of a sandbox', () => {
  const gate = { steps: [{ name: 'test', run: 'true' }], sandbox: 'none', env: { KEY: { fromEnv: 'KEY' } } };

  expect(regeneratingGate(gateSettings.parse(gate))).toMatchObject({ sandbox: 'none', env: gate.env });
  const onWorkers = gateSettings.parse({ ...gate, runner: { kind: 'workers' } });
  expect(regeneratingGate(onWorkers)).toMatchObject({ sandbox: 'bwrap', env: undefined });
});

test('a rule leaves to people a candidate whose gate run needs a command first', async () => {
  const ran = join(scratchFolder(), 'ran');
  const project = { reviews: [], merges: [{ paths: ['index'], with: 'regenerate', run: `touch '${ran}'` }] };
  const team = await startTeam(withRules([{ name: 'all' }], { project, files: { index: '' } }));
  const from = await team.tip();
  expect(await landedBy(team, await team.submit({ index: 'first\n' }))).toBe('rule:all');

  const second = await team.submit({ index: 'second\n', a: '' }, { from });

  expect(await missedBy(team, second)).toEqual(['unanswered']);
  expect(existsSync(ran)).toBe(false);
});
