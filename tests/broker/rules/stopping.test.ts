import { expect, test } from 'vitest';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { MAIN, runLines, steeredTeam } from '../../git-socket/queue/steered-gate.js';
import { eventAbout } from '../../support/events.js';
import { startTeam } from '../../support/team.js';
import { APP, landedBy, missedBy, withRules } from './ruled-team.js';

test("a rule that is removed, narrowed or stopped during a landing's gate run lands nothing", async () => {
  const rule = { name: 'all' };
  const team = await steeredTeam({ reuse: false }, withRules([], { instances: { lead: 'human' } }));
  const { human } = team;
  const tip = await team.tip();
  const stops: Record<string, () => unknown> = {
    removed: () => human.remove_rule({ ...APP, name: 'all' }),
    paths: () => team.editBusiness(({ projects }) => (projects.app.autoLand[0].paths = ['docs'])),
    maxLines: () => human.set_rule({ ...APP, rule: { ...rule, maxLines: 1 } }),
    state: () => human.switch_rules({ on: false }),
    'state)': () => human.revoke_instance({ instance: 'lead' }),
  };

  for (const [index, [bound, stop]] of Object.entries(stops).entries()) {
    await human.switch_rules({ on: true });
    await team.as('lead').set_rule({ ...APP, rule });
    await human.pause_branch(MAIN);
    const { task, candidate } = await team.submit({ [`file-${index}`]: '1\n2\n' });
    team.letGo(String((await eventAbout(team, task, 'gate.started')).subject));
    await eventAbout(team, task, 'landing.queued');
    // A new gate, so that the landing needs a run of its own.
    await human.set_project({ ...APP, settings: { gate: { env: { ROUND: String(index) } } } });
    await human.resume_branch(MAIN);
    const run = String((await eventAbout(team, task, 'gate.started', 2)).subject);
    await team.slotOf(run);
    expect((await runLines(team)).at(-1)).toBe(`landing ${candidate} running`);

    await stop();
    await human.whoami();
    team.letGo(run);

    const { body } = await eventAbout(team, task, 'landing.refused');
    expect(body).toMatchObject({ code: 'person-required', message: expect.stringContaining(`(${bound}`) });
    await missedBy(team, { task });
    await eventAbout(team, task, 'decision.voided');
  }

  await human.restore_rule({ ...APP, name: 'all' });
  expect(await missedBy(team, { task: 'T-1' }), 'after a void, people decide').toEqual(['voided']);
  expect(await team.tip()).toBe(tip);
  team.letGo();
  await human.approve_task({ candidate: 'T-1/1' });
  expect(await landedBy(team, { task: 'T-1' })).toBe('human');
  await verifyHome(team.home.root);
});

test('a rule is judged on the paths that really change, and on those ahead of it in the batch', async () => {
  const text = 'one\ntwo\nthree\nfour\n';
  const team = await startTeam(
    withRules([{ name: 'docs', paths: ['docs'] }], { files: { 'docs/a': text, 'docs/z': 'z' } }),
  );
  const { human } = team;
  await human.pause_branch(MAIN);
  const move = await team.submit({ 'docs/a': null, 'src/a': text });
  await human.approve_task({ candidate: move.candidate });
  await eventAbout(team, move.task, 'landing.queued');
  for (const files of [{ 'docs/a': `${text}five\n` }, { 'docs/b': 'b' }, { 'docs/c': 'c' }])
    await eventAbout(team, (await team.submit(files)).task, 'landing.queued');
  await human.set_rule({ ...APP, rule: { name: 'docs', paths: ['docs'], perDay: 2 } });

  await human.resume_branch(MAIN);

  expect(await landedBy(team, { task: 'T-3' })).toBe('rule:docs');
  expect((await eventAbout(team, 'T-2', 'landing.refused')).body.message).toContain('(paths)');
  expect((await eventAbout(team, 'T-4', 'landing.refused')).body.message).toContain('(perDay)');
  expect(await team.fileAt('src/a')).toBe(text.trim());
});

test('a rule lapses with its setter, and a hand edit is the operator’s; both outlast a restart', async () => {
  const team = await startTeam(withRules([], { instances: { lead: 'human' } }));
  const { human } = team;
  const standing = async () => (await human.list_rules(APP)).rules.map(({ state, setBy }) => `${state} ${setBy}`);
  await team.as('lead').set_rule({ ...APP, rule: { name: 'docs', paths: ['docs'] } });
  team.editBusiness(({ projects }) => projects.app.autoLand.push({ name: 'notes', paths: ['notes'] }));
  expect(await standing()).toEqual(['on lead', 'on the operator']);
  const { events } = await human.read_trail({ kind: 'business.changed', limit: 100 });
  expect(events.slice(-2).map(({ body }) => body)).toMatchObject([
    { editor: 'lead', values: { 'projects.app.autoLand': [{ name: 'docs' }] } },
    { editor: 'the operator', values: { 'projects.app.autoLand': [{ name: 'docs' }, { name: 'notes' }] } },
  ]);

  await human.revoke_instance({ instance: 'lead' });
  await team.restart();

  expect(await standing()).toEqual(['lapsed lead', 'on the operator']);
  expect(JSON.stringify(await human.receive_messages())).toContain('has lapsed with lead');
  const work = await team.submit({ 'docs/a': 'a' });
  expect(await missedBy(team, work)).toEqual(['state', 'paths']);
  for (const call of [
    team.cto.restore_rule({ ...APP, name: 'docs' }),
    team.cto.set_rule({ ...APP, rule: { name: 'mine' } }),
    team.cto.remove_rule({ ...APP, name: 'notes' }),
    team.cto.switch_rules({ on: false }),
  ].map((made) => made.catch((error) => error)))
    expect(await call).toMatchObject({ code: 'people-only' });
  await expect(human.restore_rule({ ...APP, name: 'none' })).rejects.toMatchObject({ code: 'not-found' });

  await human.restore_rule({ ...APP, name: 'docs' });

  expect(await standing()).toEqual(['on human', 'on the operator']);
  expect(await landedBy(team, work)).toBe('rule:docs');
  await verifyHome(team.home.root);
});

test('reverting what a rule landed suspends it, whatever it is changed to, until it is restored', async () => {
  const team = await startTeam(withRules([{ name: 'all' }]));
  const { human } = team;
  const bad = await team.submit({ bad: 'bad' });
  await landedBy(team, bad);
  await human.pause_branch(MAIN);
  const queued = await team.submit({ a: 'a' });
  await eventAbout(team, queued.task, 'landing.queued');

  const revert = await team.coder.revert_task({ task: bad.task, reason: 'It broke the login.' });

  expect((await eventAbout(team, queued.task, 'landing.refused')).body.message).toContain('(state)');
  expect(await missedBy(team, revert)).toEqual(['state']);
  expect(JSON.stringify(await human.receive_messages())).toContain('landgate rules restore app all');
  await human.remove_rule({ ...APP, name: 'all' });
  const { rules, warnings } = await human.set_rule({ ...APP, rule: { name: 'all', maxLines: 9 } });
  expect(rules).toMatchObject([{ state: 'suspended', reason: expect.stringContaining('It broke the login.') }]);
  expect(warnings).toContainEqual(expect.stringContaining('stays suspended'));

  await human.restore_rule({ ...APP, name: 'all' });
  await human.resume_branch(MAIN);

  expect(await landedBy(team, revert)).toBe('rule:all');
  expect(await missedBy(team, await team.submit({ bad: 'bad' })), 'what was reverted').toEqual(['refused']);
  const { tasks } = await human.try_rule({ ...APP, rule: { name: 'all' } });
  expect(tasks.filter(({ rejected }) => rejected)).toMatchObject([{ task: bad.task, taken: true }]);
  await verifyHome(team.home.root);
});
