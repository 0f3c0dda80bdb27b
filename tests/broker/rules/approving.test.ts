import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { MAIN, NOTHING_BAD, runLines, until } from '../../git-socket/queue/steered-gate.js';
import { eventAbout } from '../../support/events.js';
import { scratchFolder, startTeam } from '../../support/team.js';
import { APP, landedBy, missedBy, withRules } from './ruled-team.js';

test('a rule lands what is within its bounds with nobody told, and leaves the rest to people', async () => {
  const rule = { name: 'docs', paths: ['docs', 'bad*'], maxLines: 3, maxFiles: 2, authors: ['coder'], perDay: 2 };
  const project = { peoplePaths: ['docs/legal'] };
  const team = await startTeam(withRules([rule], { gate: NOTHING_BAD, project }));
  const { human } = team;

  const first = await team.submit({ 'docs/a': 'a\n' });

  expect(await landedBy(team, first)).toBe('rule:docs');
  expect((await human.show_inbox()).items).toEqual([]);
  expect(await runLines(team), 'early runs are off without a sandbox').toEqual(['early T-1/1 green']);
  expect((await eventAbout(team, 'D-1', 'decision.resolved')).body).toMatchObject({
    rule,
    facts: { setBy: 'human', paths: ['docs/a'], lines: 1, landedToday: 0, flags: [], unanswered: [] },
  });
  expect(await human.explain_task({ task: 'T-1' })).toMatchObject({ outcome: 'taken', approval: { rule } });

  const declined = {
    paths: await team.submit({ 'docs/b': 'b\n', 'src/b': 'b\n' }),
    maxLines: await team.submit({ 'docs/c': '1\n2\n3\n4\n' }),
    maxFiles: await team.submit({ 'docs/d': '', 'docs/e': '', 'docs/f': '' }),
    authors: await team.submit({ 'docs/g': 'g\n' }, { by: 'maintainer' }),
    peoplePaths: await team.submit({ 'docs/legal': 'h\n' }),
  };
  for (const [bound, work] of Object.entries(declined)) expect(await missedBy(team, work)).toEqual([bound]);
  expect((await human.show_task({ task: 'T-2' })).reason).toContain("“src/b”, outside the rule's paths");
  expect(await runLines(team), 'what no rule would take causes no run').toHaveLength(1);

  const red = await team.submit({ bad: 'x\n' });
  await eventAbout(team, red.task, 'rule.declined');
  expect((await human.explain_task({ task: red.task })).rules[0]?.misses).toMatchObject([{ bound: 'gate' }]);

  await human.pause_branch(MAIN);
  const second = await team.submit({ 'docs/i': 'i\n' });
  await eventAbout(team, second.task, 'landing.queued');
  const third = await team.submit({ 'docs/j': 'j\n' });
  expect(await missedBy(team, third), 'one that is queued counts').toEqual(['perDay']);
  await human.resume_branch(MAIN);
  expect(await landedBy(team, second)).toBe('rule:docs');
  await human.approve_task({ candidate: third.candidate });
  expect(await landedBy(team, third)).toBe('human');
  expect((await human.list_rules()).rules).toMatchObject([{ state: 'on', landed: 2, landedToday: 2 }]);

  const { last } = await human.read_trail({ limit: 1000 });
  const trial = await human.try_rule({ ...APP, rule: { name: 'wider', paths: ['docs'], perDay: 5 } });
  expect(trial.tasks.map(({ task, misses }) => `${task} ${misses.map(({ bound }) => bound).join()}`)).toEqual([
    'T-9 perDay',
    'T-8 ',
    'T-7 paths,gate',
    'T-6 peoplePaths',
    'T-5 ',
    'T-4 ',
    'T-3 ',
    'T-2 paths',
    'T-1 ',
  ]);
  expect((await human.read_trail({ cursor: last })).events.filter(({ kind }) => kind.startsWith('rule'))).toEqual([]);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 3, gated: 3 }]);
});

test('work that someone refused or sent back is not taken under another task, even in new commits', async () => {
  const team = await startTeam(withRules([{ name: 'all' }]));
  const { human, coder } = team;
  await human.switch_rules({ on: false });
  const [refused, sentBack] = [await team.submit({ a: 'a' }), await team.submit({ b: 'b' })];
  expect(await missedBy(team, refused)).toEqual(['state']);
  await human.resolve_decision({ decision: 'D-1', choice: 'no' });
  await human.give_verdict({ candidate: sentBack.candidate, verdict: 'changes', reason: 'Not so.' });
  for (const { task } of [refused, sentBack]) await coder.task_close({ task, reason: 'Withdrawn.' });
  await human.switch_rules({ on: true });
  expect(await landedBy(team, await team.submit({ c: 'c' }))).toBe('rule:all');

  const rewritten = await team.submit({ a: 'a' });
  const builtOn = await team.submit({ d: 'd' }, { from: sentBack.commit });

  expect(await missedBy(team, rewritten)).toEqual(['refused']);
  expect(await missedBy(team, builtOn)).toEqual(['refused']);
});

test("a job's secret reaches unread code only by a rule that says so, and an unseen path must be named", async () => {
  const seen = join(scratchFolder(), 'seen');
  const env = { KEY: { value: 'swordfish-9', secret: true } };
  const jobs = [
    { name: 'api', inputs: ['api'], steps: [{ name: 'api', run: `echo "$KEY" >> '${seen}'`, env }] },
    { name: 'web', inputs: ['web'], steps: [{ name: 'web', run: 'true' }] },
  ];
  const team = await startTeam(withRules([{ name: 'all' }], { gate: { jobs }, files: { 'api/a': '', 'web/a': '' } }));
  const [api, web, notes] = [
    await team.submit({ 'api/b': 'b', 'web/b': 'b' }),
    await team.submit({ 'web/c': 'c' }),
    await team.submit({ 'notes/d': 'd' }),
  ];

  expect(await missedBy(team, api)).toEqual(['secrets']);
  expect(await missedBy(team, notes)).toEqual(['untested']);
  expect(await landedBy(team, web)).toBe('rule:all');
  expect(() => readFileSync(seen)).toThrow('ENOENT');

  await team.human.set_rule({ ...APP, rule: { name: 'all', paths: ['**', 'notes'], secrets: true } });

  expect(await landedBy(team, api)).toBe('rule:all');
  expect(await landedBy(team, notes)).toBe('rule:all');
  expect(readFileSync(seen, 'utf8')).toContain('swordfish-9');
  expect(JSON.stringify(await team.human.read_trail({ limit: 1000 }))).not.toContain('swordfish');
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 3, gated: 2 }]);
});

test("a branch's rules replace the project's, the review rules still hold, and no other action is taken", async () => {
  const project = { protect: ['main', 'env'], reviews: [{ from: ['reviewer'] }] };
  const team = await startTeam(withRules([{ name: 'all' }], { project }));
  const { human } = team;
  await human.create_branch({ ...APP, branch: 'env', commit: await team.tip() });
  await human.set_rule({ ...APP, branch: 'env', rule: { name: 'notes', paths: ['notes'] } });
  const [onMain, code, notes] = [
    await team.submit({ a: 'a' }),
    await team.submit({ b: 'b' }, { into: 'env' }),
    await team.submit({ 'notes/c': 'c' }, { into: 'env' }),
  ];
  const other = await team.raise(onMain, { action: 'git.push.tag', target: 'app:v1' }, 'coder');
  await team.raise(onMain, {}, 'human');
  await until(async () => expect((await human.explain_task({ task: 'T-1' })).summary).toContain('review rules'));

  for (const { candidate } of [code, notes]) await team.reviewer.give_verdict({ candidate, verdict: 'approve' });

  expect(await missedBy(team, code)).toEqual(['paths']);
  expect(await landedBy(team, notes)).toBe('rule:notes');
  for (const decision of [other.id, 'D-2'])
    expect(await human.show_decision({ decision })).toMatchObject({ state: 'open' });
  await human.remove_rule({ ...APP, branch: 'env', name: 'notes' });
  expect((await human.explain_task({ task: code.task })).summary).toBe('No rule applies to its branch.');
  await verifyHome(team.home.root);
});
