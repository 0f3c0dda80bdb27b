import { expect, test } from 'vitest';
import { eventAbout } from '../support/events.js';
import { timeNow } from './github-api.js';
import { startScene } from './github-scene.js';
import { authorSees } from './pull-request-story.js';
import { eventsOf, landFiles, mirrorBecomes, PATIENCE } from './upstream.js';

test('a draft waits, a closed pull request closes its task, and another base makes another task', async () => {
  const { github, team, task, sync } = await startScene({ project: { protect: ['main', 'next'], requireTask: true } });
  await team.human.create_branch({ project: 'app', branch: 'next', commit: await team.tip() });
  await sync();
  await github.open('guest', 'One', { 'a.txt': 'a' }, { draft: true });
  await github.open('guest', 'On top of it', { 'b.txt': 'b' }, { base: 'topic-1' });
  expect((await sync()).forge?.pullRequests).toEqual([]);

  github.edit(1, { draft: false });
  expect(await task()).toMatchObject({ stage: 'review', into: 'main', note: 'Why it is needed.' });
  const work = await team.approve({ task: 'T-1', candidate: 'T-1/1' } as never);
  github.edit(1, { draft: true, title: 'Another title' });
  expect(await task()).toMatchObject({ held: true, waitingOn: [`guest@${github.host}`] });
  await expect(team.land(work)).rejects.toMatchObject({ code: 'task-held' });
  github.edit(1, { draft: false });
  expect(await task()).toMatchObject({ held: false, title: 'One' });

  await team.human.task_hold({ task: 'T-1', reason: 'Not this week' });
  for (const draft of [true, false]) {
    github.edit(1, { draft });
    expect(await task()).toMatchObject({ held: true });
  }

  await github.review('lead', 1, 'approve');
  github.pullOf(1).events.push({ event: 'base_ref_changed', created_at: timeNow() });
  github.edit(1, { base: { ref: 'next' } });
  expect(await task()).toMatchObject({ state: 'closed', closeReason: 'The pull request is now aimed at next.' });
  expect(await task('T-2')).toMatchObject({ into: 'next', verdicts: [], title: 'Another title' });

  github.edit(1, { state: 'closed' });
  expect(await task('T-2')).toMatchObject({
    state: 'closed',
    closeReason: 'The pull request was closed at the forge.',
  });
  github.edit(1, { state: 'open' });
  expect(await task('T-3')).toMatchObject({ state: 'open', pullRequest: { number: 1 }, held: true });
});

test('a draft that is marked ready stays on hold until what was pushed to it is taken', async () => {
  const { github, task, failOn } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  github.edit(1, { draft: true });
  await github.push('guest', 1, { 'a.txt': 'b' });
  await task();
  github.edit(1, { draft: false });
  const mend = failOn('/activity');
  expect(await task()).toMatchObject({ held: true, candidate: 'T-1/1' });
  mend();
  expect(await task()).toMatchObject({ held: false, candidate: 'T-1/2' });
});

test('reopening gets rid of no objection, and brings back no approval', async () => {
  const { github, task, lead } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await github.review('lead', 1, 'approve');
  await task();
  await lead.give_verdict({ candidate: 'T-1/1', verdict: 'changes', reason: 'On second thoughts' });
  github.edit(1, { state: 'closed' });
  await task();
  github.edit(1, { state: 'open' });
  expect(await task('T-2')).toMatchObject({
    stage: 'changes',
    verdicts: [{ instance: 'lead', reason: 'On second thoughts' }],
  });
});

test('a request for changes counts whatever is pushed after it, and an approval never moves to a later commit', async () => {
  const { github, team, task } = await startScene();
  await github.open('renovate', 'One', { 'a.txt': 'a' });
  await github.review('lead', 1, 'changes', 'That package is compromised.');
  await github.push('renovate', 1, { 'a.txt': 'b' });
  expect((await task()).verdicts).toMatchObject([{ instance: 'lead', verdict: 'changes' }]);
  const kinds = (await team.human.read_trail({ subject: 'T-1', kind: 'verdict,review' })).events.map(
    ({ kind }) => kind,
  );
  expect(kinds[0]).toBe('verdict.given');

  await github.open('guest', 'Two', { 'b.txt': 'a' });
  await github.review('lead', 2, 'approve');
  await team.reviewer.give_verdict({ candidate: (await task('T-2')).candidate!, verdict: 'approve' });
  const approvers = async () => (await task('T-2')).verdicts.map(({ instance }) => instance);
  await github.push('guest', 2, {});
  expect(await approvers()).toEqual(['reviewer']);
  await github.push('guest', 2, {}, 'Fixes #1');
  expect(await approvers()).toEqual([]);

  // As GitHub does, the approval is moved to the head.
  const movedApproval = async (at: number) => {
    await github.review('lead', 2, 'approve');
    github.pullOf(2).reviews.at(-1).submitted_at = timeNow(at);
    return approvers();
  };
  expect(await movedApproval(-60_000)).toEqual([]);
  github.pullOf(2).events.push({ event: 'head_ref_force_pushed', created_at: timeNow(60_000) });
  expect(await movedApproval(0)).toEqual([]);
});

test('a refused push holds the round that it replaced, and a commit that a stranger took first is taken later', async () => {
  const { github, team, task, sync, moveHead } = await startScene();
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await task();
  const work = await team.approve({ task: 'T-1', candidate: 'T-1/1' } as never);
  const { head } = github.pullOf(1);
  await moveHead(1, await github.tip());
  await task();
  await expect(team.land(work)).rejects.toMatchObject({ code: 'task-held' });
  await moveHead(1, head.sha);
  expect(await task()).toMatchObject({ held: false, candidate: 'T-1/1' });

  await github.open('lead', 'Mine', { 'b.txt': 'b' });
  await moveHead(2, head.sha);
  expect((await sync()).forge?.pullRequests[1]).toMatchObject({ refusal: expect.stringContaining('already T-1/1') });
  github.edit(1, { state: 'closed' });
  await team.restart();
  await expect.poll(async () => (await team.human.list_tasks()).tasks, PATIENCE).toMatchObject([{ title: 'Mine' }]);
});

test('a pull request that the forge fails on, or a status that it refuses, holds up nothing else', async () => {
  const { github, sync } = await startScene();
  for (const name of ['a', 'b']) await github.open('guest', name, { [name]: name });
  github.hooks.trouble = (request) =>
    request.endsWith('/pulls/1/reviews') ? { status: 502 } : request.endsWith('/status') ? { status: 403 } : undefined;
  expect((await sync()).forge).toMatchObject({
    failure: expect.stringMatching(/^Pull request 1: .* 502/),
    pullRequests: [{ task: null }, { task: 'T-1' }],
  });
  expect((await github.seen(2)).comments).toHaveLength(1);
});

test('code runs before a review only if everyone who brought it is known, and a rule must name them', async () => {
  const autoLand = [{ name: 'anything' }];
  const { github, team, task, sync } = await startScene({
    gate: { steps: [{ name: 'test', run: 'true' }], early: true },
    project: { autoLand, reviews: [] },
  });
  const isOutside = async (id: string) => {
    await sync();
    return team.human.try_gate({ candidate: id }).then(
      () => false,
      ({ message }) => /code from the forge/.test(message) || message,
    );
  };
  await github.open('lead', 'By a person', { 'a.txt': 'a' });
  await github.open('renovate', 'By a bot', { 'b.txt': 'b' });
  await github.open('guest', 'By a stranger, on top of the bot', { 'c.txt': 'c' }, { from: 'topic-2' });
  await github.open('lead', 'From a fork that cannot be read', { 'd.txt': 'd' }, { fork: 'closed' });
  await sync();
  await eventAbout(team, 'T-1', 'gate.ended');
  expect(await task()).toMatchObject({ authors: ['lead'], assignee: 'lead' });
  expect([await isOutside('T-2'), await isOutside('T-3'), await isOutside('T-4')]).toEqual([false, true, true]);
  expect(await task('T-2')).toMatchObject({ authors: [`renovate@${github.host}`] });
  const explanation = JSON.stringify(await team.human.explain_task({ task: 'T-2' }));
  expect(explanation).toContain(`the rule's authors do not name renovate@${github.host}`);

  await github.push('guest', 2, { 'b.txt': 'evil' });
  await github.push('renovate', 2, { 'e.txt': 'e' });
  expect(await isOutside('T-2')).toBe(true);

  github.holders.delete('lead');
  await github.open('lead', 'By whoever has the login now', { 'f.txt': 'f' });
  expect(await isOutside('T-5')).toBe(true);
  expect(await task('T-5')).toMatchObject({ authors: [`lead@${github.host}`] });

  await team.human.set_forge({ project: 'app', forge: { pullRequests: 'known' } });
  await github.open('guest', 'Unwanted', { 'g.txt': 'g' });
  await github.open('renovate', 'Wanted', { 'h.txt': 'h' });
  expect((await sync()).forge?.pullRequests.map(({ number }) => number)).toEqual([1, 2, 3, 4, 5, 7]);
});

test('under twoPerson nobody approves a pull request that they opened or pushed to', async () => {
  const { github, team, task, lead, report } = await startScene({ project: { twoPerson: true } });
  const approve = (who: typeof lead, candidate: string) => who.give_verdict({ candidate, verdict: 'approve' });
  await github.open('lead', 'Begun by a person', { 'a.txt': 'a' });
  await github.push('guest', 1, { 'a.txt': 'b' });
  github.edit(1, { user: { login: 'guest', id: github.holders.get('guest') }, created_at: timeNow(60_000) });
  await github.review('lead', 1, 'approve');
  expect(await task()).toMatchObject({ verdicts: [], stage: 'review' });
  await expect(approve(lead, 'T-1/1')).rejects.toMatchObject({ code: 'self-review' });
  expect((await report()).comments).toEqual([expect.stringMatching(/do not count.*lead@.*self-review/s)]);
  expect((await eventsOf(team, 'action.refused')).filter(({ body }) => body.code === 'self-review')).toHaveLength(2);

  await github.open('boss', 'Opened before the account was named', { 'c.txt': 'c' });
  await task('T-2');
  await team.human.set_instance({ instance: 'human', accounts: [`boss@${github.host}`] });
  await expect(approve(team.human, 'T-2/1')).rejects.toMatchObject({ code: 'self-review' });
});

test('a review at the forge is a verdict for its own commit, while its giver has access', async () => {
  const { github, team, task, lead } = await startScene();
  const verdicts = async () =>
    (await task()).verdicts.map(({ instance, verdict, candidate }) => `${instance} ${verdict} ${candidate}`);
  await github.open('guest', 'One', { 'a.txt': 'a' });
  await github.review('lead', 1, 'approve');
  await github.push('guest', 1, { 'a.txt': 'b' });
  await github.review('other-guest', 1, 'approve');
  expect(await verdicts()).toEqual([]);

  await github.review('lead', 1, 'changes');
  await github.push('guest', 1, { 'a.txt': 'c' });
  expect(await verdicts()).toEqual(['lead changes T-1/1']);
  const dismiss = () => Object.assign(github.pullOf(1).reviews.at(-1), { state: 'DISMISSED' });
  dismiss();
  expect(await verdicts()).toEqual(['lead changes T-1/1']);

  await github.review('lead', 1, 'approve');
  expect(await verdicts()).toEqual(['lead approve T-1/2']);
  expect(await verdicts()).toEqual(['lead approve T-1/2']);
  expect(await eventsOf(team, 'verdict.given')).toHaveLength(2);
  dismiss();
  expect(await verdicts()).toEqual([]);

  await lead.give_verdict({ candidate: 'T-1/2', verdict: 'changes', reason: 'On second thoughts' });
  await github.review('lead', 1, 'changes', 'From before that');
  github.pullOf(1).reviews.at(-1).submitted_at = timeNow(-60_000);
  expect((await task()).verdicts).toMatchObject([{ reason: 'On second thoughts' }]);
  expect(await verdicts()).toEqual(['lead changes T-1/2']);

  await team.human.set_instance({ instance: 'lead', projects: [] });
  await github.review('lead', 1, 'approve');
  expect(await verdicts()).toEqual(['lead changes T-1/2']);
  await team.human.revoke_instance({ instance: 'lead' });
  await team.human.set_instance({ instance: 'lead', projects: null });
  expect(await verdicts()).toEqual(['lead changes T-1/2']);
  await team.human.create_token({ instance: 'lead' });
  expect(await verdicts()).toEqual(['lead approve T-1/2']);
});

test('the author hears of a refusal and a conflict, and a push after the landing is a task of its own', async () => {
  const { github, team, task, sync, report } = await startScene({ project: { strategy: 'squash' } });
  await team.human.set_forge({ project: 'app', mirror: { url: github.url, maxFileMiB: 0.01 } });
  await sync();
  await github.open('guest', 'Large', { '@owner.bin': Buffer.alloc(20_000) });
  await github.open('guest', 'Clashes', { 'README.md': 'theirs\n' });
  await github.open('guest', 'Goes on', { 'a.txt': 'a' });
  await landFiles(team, { 'README.md': 'ours\n' });
  expect((await sync()).forge?.pullRequests).toMatchObject([
    { task: null, refusal: expect.stringContaining('@owner.bin') },
    { task: 'T-2' },
    { task: 'T-3' },
  ]);

  const work = await team.approve({ task: 'T-3', candidate: 'T-3/1' } as never);
  const { trouble } = github.hooks;
  github.hooks.trouble = (request) => (request.endsWith('/pulls') ? { status: 503 } : trouble(request));
  await github.push('guest', 3, { 'b.txt': 'b' });
  await team.land(work);
  github.hooks.trouble = trouble;
  await mirrorBecomes(team, { state: 'current' });
  expect(await task('T-4')).toMatchObject({ state: 'open', pullRequest: { number: 3 } });

  expect(await report()).toMatchObject({ status: 'error', comments: [expect.stringMatching(/```text\n.*@owner.bin/)] });
  await authorSees(github, 2, 'failure', /cannot go onto `main`.*README.md/s);
  await authorSees(github, 3, 'pending', /T-4\/1/);

  github.state.comments.length = 0;
  const comments = Array.from({ length: 30 }, () => ({ path: 'b.txt', body: '`'.repeat(3000) }));
  await team.reviewer.give_verdict({ candidate: 'T-4/1', verdict: 'changes', reason: 'See these.', comments });
  await authorSees(github, 3, 'failure', /`\n\nThere is more than a comment can hold.\n$/);
});
