import { expect, test } from 'vitest';
import type { TaskView } from '../../src/protocol/views.js';
import { inbox } from '../support/outcomes.js';
import { timeNow } from './github-api.js';
import { startScene } from './github-scene.js';
import { eventsOf, mirrorBecomes } from './upstream.js';

const FIRST_ROUND = { task: 'T-1', candidate: 'T-1/1' } as never;
const TWO_BRANCHES = { project: { protect: ['main', 'next'] } };

const wordsOn = ({ verdicts }: TaskView) => verdicts.map(({ instance, verdict }) => `${instance} ${verdict}`);

test('a round that is known to be replaced is held until the forge gives its successor', async () => {
  const { github, team, task, report, failOn, moveHead } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  const work = await team.approve(FIRST_ROUND);
  const first = github.pullOf(1).head;
  const mend = failOn('/activity');
  await github.push('guest', 1, { 'a.txt': 'mended' });
  const second = github.pullOf(1).head;

  await task();
  await expect(team.land(work)).rejects.toMatchObject({ code: 'task-held' });
  await moveHead(1, first.sha);
  expect(await task()).toMatchObject({ held: false, candidate: 'T-1/1' });
  mend();

  await moveHead(1, second.sha);
  github.edit(1, { head: second });
  const listedLater = github.state.activity.pop();
  expect((await report()).comments).toEqual([expect.stringContaining('It waits until its latest push is taken.')]);
  expect(await team.human.show_task({ task: 'T-1' })).toMatchObject({ held: true, candidate: 'T-1/1' });
  github.state.activity.push(listedLater);
  expect(await task()).toMatchObject({ held: false, candidate: 'T-1/2' });
});

test('that hold does not wait for a slow forge, outlasts the hold of a person, and can be overruled', async () => {
  const { github, team, sync, task } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  const [show, release] = [() => team.human.show_task({ task: 'T-1' }), () => team.human.task_release({ task: 'T-1' })];
  const asked = () => github.requests.filter((request) => request.endsWith('/activity')).length;
  const before = asked();
  const { trouble } = github.hooks;
  github.hooks.trouble = (request) => (request.endsWith('/activity') ? 'hang' : trouble(request));
  await github.push('guest', 1, { 'a.txt': 'mended' });

  sync().catch(() => {});
  await expect.poll(asked).toBeGreaterThan(before);

  expect(await show()).toMatchObject({ held: true });
  await team.human.task_hold({ task: 'T-1', reason: 'Not this week' });
  expect([await release(), await release()]).toMatchObject([{ held: true }, { held: false }]);
  await team.restart();
  await expect.poll(asked).toBeGreaterThan(before + 1);
  expect(await show()).toMatchObject({ held: false });
});

test.each(['APPROVED', 'DISMISSED'])(
  'an objection counts although an earlier review, %s, cannot be checked',
  async (state) => {
    const { github, team, task, failOn } = await startScene();
    await team.human.set_instance({ instance: 'human', accounts: [`boss@${github.host}`] });
    await github.open('guest', 'One', { 'a.txt': 'a' });
    await task();
    failOn('/events');

    await github.review('lead', 1, 'approve');
    github.pullOf(1).reviews[0].state = state;
    await github.review('boss', 1, 'changes');

    expect(wordsOn(await task())).toEqual(['human changes']);
  },
);

test('an approval lapses with its dismissal, although the forge fails to say more of that', async () => {
  const { github, task, failOn } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await github.review('lead', 1, 'approve');
  expect(wordsOn(await task())).toEqual(['lead approve']);
  failOn('/events');

  github.pullOf(1).reviews[0].state = 'DISMISSED';

  expect(wordsOn(await task())).toEqual([]);
});

test('a hold says why it lasts and on whom it waits, and ends only once the reviews are read', async () => {
  const { github, team, task, failOn, moveHead } = await startScene();
  await github.open('lead', 'One', { 'a.txt': 'a' });
  await task();
  const first = github.pullOf(1).head.sha;
  const heldAs = (words: string, who: string) => ({ reason: expect.stringContaining(words), waitingOn: [who] });

  const mend = failOn('/reviews');
  await moveHead(1, await github.tip());
  expect(await task()).toMatchObject(heldAs('has yet to be taken', 'landgate'));
  expect(await inbox(team.as('lead'))).not.toContain('task T-1');
  await moveHead(1, first);
  expect(await task()).toMatchObject({ held: true });
  mend();
  expect(await task()).toMatchObject({ held: false });

  await moveHead(1, await github.tip());
  expect(await task()).toMatchObject(heldAs('was refused', 'lead'));
  await expect(team.as('pm').task_release({ task: 'T-1' })).rejects.toMatchObject({ code: 'people-only' });
  await team.human.set_forge({ project: 'app', forge: null });
  expect(await team.human.show_task({ task: 'T-1' })).toMatchObject({ waitingOn: ['human'] });
});

test('an objection counts although it was dismissed before it was seen, and a dismissed approval does not', async () => {
  const { github, task } = await startScene();
  for (const [number, says, state] of [
    [1, 'changes', 'changes_requested'],
    [2, 'approve', 'approved'],
  ] as const) {
    await github.open('guest', says, { [says]: says });
    await github.review('lead', number, says);
    const { reviews, events } = github.pullOf(number);
    reviews[0].state = 'DISMISSED';
    const dismissed_review = { review_id: reviews[0].id, state, dismissal_message: null };
    events.push({ event: 'review_dismissed', created_at: timeNow(), dismissed_review });
  }

  expect([wordsOn(await task()), wordsOn(await task('T-2'))]).toEqual([['lead changes'], []]);
});

test('a closing keeps every rule from those commits', async () => {
  const { github, team, task } = await startScene({ project: { autoLand: [{ name: 'anything' }], reviews: [] } });
  await github.open('renovate', 'One', { 'a.txt': 'a' });
  await task();
  github.edit(1, { state: 'closed' });
  await github.open('renovate', 'Once more', { 'b.txt': 'b' }, { from: 'topic-1' });
  await task('T-2');

  expect(JSON.stringify(await team.human.explain_task({ task: 'T-2' }))).toMatch(/refused this work.*, in T-1/);
});

test("the end of a person's hold leaves a draft on hold, and a second release overrules that", async () => {
  const { github, team, task } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  await team.human.task_hold({ task: 'T-1', reason: 'Not this week' });
  github.edit(1, { draft: true });
  await task();

  const release = () => team.human.task_release({ task: 'T-1' });
  expect(await release()).toMatchObject({ held: true, reason: expect.stringContaining('is a draft') });
  expect(await release()).toMatchObject({ held: false });
  expect(await release()).toMatchObject({ held: false });
});

test('a renamed repository keeps its pull requests, with one comment and no review taken twice', async () => {
  const { github, team, task, report, lead } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await github.review('lead', 1, 'approve');
  await task();
  await lead.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: 'On second thoughts' });
  await report();

  for (const url of [`http://${github.host}/acme/renamed`, `http://${github.host}/acme/app`]) {
    await team.human.set_forge({ project: 'app', forge: { url } });
    expect(await task()).toMatchObject({ stage: 'changes', pullRequest: { url: `${url}/pull/1` } });
  }
  expect(await eventsOf(team, 'verdict.given')).toHaveLength(2);
  expect((await report()).comments).toHaveLength(1);
});

test('a closing and a reopening are followed across a renaming', async () => {
  const { github, team, task } = await startScene();
  const moveTo = (name: string) =>
    team.human.set_forge({ project: 'app', forge: { url: `http://${github.host}/acme/${name}` } });
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  await team.human.task_hold({ task: 'T-1', reason: 'Not this week' });
  await team.stop();
  github.edit(1, { state: 'closed' });
  team.editBusiness(({ projects }) => (projects.app.forge.url = `http://${github.host}/acme/renamed`));
  await team.restart();
  expect(await task()).toMatchObject({ state: 'closed' });

  await moveTo('renamed-again');
  github.edit(1, { state: 'open' });

  expect(await task('T-2')).toMatchObject({ held: true });
});

test.each(['other', 'app'])("another repository's pull request, at acme/%s, inherits nothing", async (name) => {
  const { github, team, task } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  await team.human.task_hold({ task: 'T-1', reason: 'Not this week' });
  await team.stop();

  await github.push('guest', 1, { 'b.txt': 'b' });
  github.edit(1, { id: 1 });
  team.editBusiness(({ projects }) => (projects.app.forge.url = `http://${github.host}/acme/${name}`));
  await team.restart();

  expect([await task(), await task('T-2')]).toMatchObject([{ state: 'closed' }, { state: 'open', held: false }]);
});

test("a pull request with another's commit leaves that commit's status alone", async () => {
  const { github, report, moveHead } = await startScene();
  const statuses = () => github.state.statuses.map(({ state }) => state);
  await github.open('lead', 'Mine', { 'a.txt': 'a' }, { draft: true });
  await github.open('guest', 'A copy', { 'b.txt': 'b' });
  await github.open('guest', 'Nothing new', { 'c.txt': 'c' });
  await moveHead(2, github.pullOf(1).head.sha);
  await moveHead(3, await github.tip());
  expect((await report(3)).comments).toEqual([expect.stringContaining('nothing-to-land')]);

  github.edit(1, { draft: false });
  expect((await report()).comments).toEqual([expect.stringContaining('already-submitted')]);
  expect(statuses()).toEqual(['pending']);

  github.edit(2, { state: 'closed' });
  await report();
  expect(statuses()).toEqual(['pending', 'failure', 'pending']);

  const author = ['-c', 'user.name=guest', '-c', 'user.email=guest@example.com'];
  await moveHead(3, await github.bare.git(...author, 'commit-tree', '-m', 'Of no history', 'topic-3^{tree}'));
  expect(await report(3)).toMatchObject({ status: 'error', comments: [expect.stringContaining('ambiguous-base')] });
});

test('a refused pull request is tried again at another base, with nobody asking', async () => {
  const { github, team, sync, moveHead } = await startScene(TWO_BRANCHES);
  await team.human.create_branch({ project: 'app', branch: 'next', commit: await team.tip() });
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await github.open('guest', 'The same', { 'b.txt': 'b' });
  await moveHead(2, github.pullOf(1).head.sha);
  expect((await sync()).forge?.pullRequests).toMatchObject([{ task: 'T-1' }, { task: null }]);

  github.edit(2, { base: { ref: 'next' } });
  await team.restart();

  await expect.poll(() => team.human.show_task({ task: 'T-2' })).toMatchObject({ into: 'next' });
});

test('a pull request that is aimed elsewhere as it lands stays open, with a task for that branch', async () => {
  const { github, team, task } = await startScene({ project: { ...TWO_BRANCHES.project, strategy: 'squash' } });
  await team.human.create_branch({ project: 'app', branch: 'next', commit: await team.tip() });
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  const work = await team.approve(FIRST_ROUND);
  const { trouble } = github.hooks;
  // The first that Landgate hears of it is when it comes to close the pull request.
  github.hooks.trouble = (request) => {
    if (request.endsWith('/pulls/1')) github.edit(1, { base: { ref: 'next' } });
    return trouble(request);
  };

  await team.land(work);
  await mirrorBecomes(team, { state: 'current' });

  await expect.poll(() => team.human.show_task({ task: 'T-2' })).toMatchObject({ into: 'next' });
  expect(github.pullOf(1).state).toBe('open');
});
