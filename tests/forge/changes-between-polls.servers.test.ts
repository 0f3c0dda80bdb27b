import { expect, test } from 'vitest';
import type { TaskView } from '../../src/protocol/views.js';
import { timeNow } from './github-api.js';
import { startScene } from './github-scene.js';
import { eventsOf, mirrorBecomes } from './upstream.js';

const FIRST_ROUND = { task: 'T-1', candidate: 'T-1/1' } as never;
const TWO_BRANCHES = { project: { protect: ['main', 'next'] } };

const wordsOn = ({ verdicts }: TaskView) => verdicts.map(({ instance, verdict }) => `${instance} ${verdict}`);

test('a round that is known to be replaced is held, and gets no approval from the forge', async () => {
  const { github, team, task, report, failOn, moveHead } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  const work = await team.approve(FIRST_ROUND);
  const first = github.pullOf(1).head;
  const mend = failOn('/activity');
  await github.push('guest', 1, { 'a.txt': 'mended' });
  const second = github.pullOf(1).head;
  await github.review('lead', 1, 'approve');
  github.pullOf(1).reviews[0].commit_id = first.sha;

  expect(wordsOn(await task())).toEqual(['reviewer approve']);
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

test('an objection counts although an approval that came before it cannot be checked', async () => {
  const { github, team, task, failOn } = await startScene();
  await team.human.set_instance({ instance: 'human', accounts: [`boss@${github.host}`] });
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  failOn('/events');

  await github.review('lead', 1, 'approve');
  await github.review('boss', 1, 'changes');

  expect(wordsOn(await task())).toEqual(['human changes']);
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
