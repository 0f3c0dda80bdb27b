import { expect, test } from 'vitest';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { type Member, startTeam } from '../../support/team.js';
import { writeRole } from '../home-roles.js';

const approve = (member: Member, candidate: string) => member.give_verdict({ candidate, verdict: 'approve' });

test('a review goes to those named, else to the least busy in use, and any eligible one may answer', async () => {
  const team = await startTeam({
    instances: { 'reviewer-2': 'reviewer', 'gate-2': 'merge-gate' },
    project: { reviews: [{ from: ['reviewer', 'maintainer'] }, { from: ['security-reviewer'], paths: ['auth'] }] },
  });
  await Promise.all(['reviewer', 'reviewer-2', 'merge-gate', 'gate-2'].map(team.tokenOf));

  const first = await team.submit({ 'a.txt': 'a' });
  const second = await team.submit({ 'auth/login.ts': 'b' });
  const named = await team.submit({ 'c.txt': 'c' }, { reviewers: ['reviewer-2'] });

  expect([first, second, named].map(({ reviewers }) => reviewers)).toEqual([
    ['reviewer'],
    ['reviewer-2'],
    ['reviewer-2'],
  ]);
  expect(await takeMail(team.reviewer)).toMatchObject([{ class: 'REVIEW-REQUEST', candidate: first.candidate }]);
  expect(await inbox(team.human)).toEqual([`review ${second.candidate}`]);
  expect(await takeMail(team.as('security-reviewer'))).toMatchObject([{ candidate: second.candidate }]);
  expect(await inbox(team.human)).toEqual([]);
  const toPm = team.coder.request_review({ project: 'app', branch: first.branch, reviewers: ['pm'] });
  expect(await outcome(toPm)).toBe('invalid-request');

  await approve(team.as('tester'), first.candidate);
  await approve(team.reviewer, second.candidate);
  expect(await takeMail(team.mergeGate)).toEqual([]);
  expect(await team.coder.show_task({ task: second.task })).toMatchObject({
    missingReviews: [{ from: ['security-reviewer'], count: 1 }],
  });

  await approve(team.as('maintainer'), first.candidate);
  await approve(team.reviewer, first.candidate);
  await approve(team.as('security-reviewer'), second.candidate);

  expect(await takeMail(team.mergeGate)).toMatchObject([{ class: 'REQUEST', task: first.task }]);
  expect(await takeMail(team.as('gate-2'))).toMatchObject([{ class: 'REQUEST', task: second.task }]);
});

test('a request for changes needs a reason, reaches the author with its comments, and outlasts a round', async () => {
  const team = await startTeam();
  const { task, candidate, branch, commit } = await team.submit({ 'a.txt': 'a' });
  const comments = [
    { path: 'a.txt', line: 1, body: 'May be null' },
    { path: 'README.md', line: 1, side: 'old' as const, body: 'Now untrue' },
  ];
  const changes = { candidate, verdict: 'changes' } as const;

  expect(await outcome(team.reviewer.give_verdict({ ...changes, reason: ' ' }))).toBe('invalid-request');
  expect(await outcome(approve(team.pm, candidate))).toBe('decision-required');
  await team.reviewer.give_verdict({ ...changes, reason: 'No test', comments });

  expect(await takeMail(team.coder)).toMatchObject([
    {
      class: 'REVIEW-RESULT',
      body: 'reviewer asks for changes to T-1/1: No test\na.txt:1: May be null\nREADME.md:1 (in the base): Now untrue',
    },
  ]);

  const next = await team.submit({}, { branch, from: commit });
  expect(next.reviewers).toEqual(['reviewer']);
  expect(await outcome(approve(team.reviewer, candidate))).toBe('candidate-changed');
  await approve(team.as('maintainer'), next.candidate);
  await approve(team.human, next.candidate);
  const { id: decision } = await team.raise(next);
  await team.cto.resolve_decision({ decision, choice: 'yes' });

  expect(await outcome(team.land({ task, decision }))).toBe('review-changes');
  expect((await team.coder.show_task({ task })).verdicts.at(-1)).toMatchObject({ ...changes, comments });

  const dismissal = { task, reviewer: 'reviewer', reason: 'Tests come in T-2' };
  expect(await outcome(team.cto.dismiss_verdict(dismissal))).toBe('people-only');
  await team.human.dismiss_verdict(dismissal);

  expect(await outcome(team.human.dismiss_verdict(dismissal))).toBe('not-found');
  expect(await team.land({ task, decision })).toMatchObject({ state: 'landed' });
  expect(await outcome(approve(team.reviewer, next.candidate))).toBe('task-closed');
});

test('an approval carries over a rebase that changes nothing, and neither a decision nor an edit does', async () => {
  const team = await startTeam();
  const work = await team.approved({ 'a.txt': 'a' });
  const { task, branch } = work;
  await team.land(await team.approved({ 'b.txt': 'b' }));

  const rebased = await team.submit({ 'a.txt': 'a' }, { branch });

  expect(rebased.base).toBe(await team.tip());
  expect(await team.coder.show_task({ task })).toMatchObject({
    stage: 'raise',
    decision: null,
    verdicts: [{ instance: 'reviewer', candidate: 'T-1/2', carriedFrom: 'T-1/1' }],
  });
  expect(await outcome(team.land(work))).toBe('candidate-changed');

  await team.submit({ 'a.txt': 'a ' }, { branch });

  expect(await team.coder.show_task({ task })).toMatchObject({ stage: 'review', verdicts: [] });
});

test('no agent judges work that it submitted or pushed, and an approval is lost by becoming an author', async () => {
  const team = await startTeam();
  const maintainer = team.as('maintainer');
  const work = await team.submit({ 'a.txt': 'a' });
  await approve(maintainer, work.candidate);
  const checkout = await team.clone('maintainer');
  await checkout.git('checkout', '--quiet', work.branch);
  const pushed = await checkout.commit({}, 'Nothing');
  await checkout.git('push', '--quiet', 'origin', 'HEAD:refs/heads/help');

  const next = await team.submit({}, { branch: work.branch, from: pushed });

  expect(await outcome(approve(maintainer, next.candidate))).toBe('self-review');
  expect(await outcome(approve(team.coder, next.candidate))).toBe('self-review');
  const { id: decision, verdicts } = await team.raise(next);
  expect(verdicts).toEqual([]);
  await team.cto.resolve_decision({ decision, choice: 'yes' });
  expect(await outcome(team.land({ ...next, decision }))).toBe('review-missing');
});

test('a person approves their own work, unless the project sets twoPerson', async () => {
  const team = await startTeam({ instances: { ada: 'human' } });
  const { task, candidate } = await team.submit({ 'a.txt': 'a' }, { by: 'human' });
  await approve(team.human, candidate);
  const { id: decision } = await team.raise({ task });
  expect(await team.human.show_task({ task })).toMatchObject({ missingReviews: [] });

  team.editBusiness((business) => {
    business.projects.app.twoPerson = true;
  });

  expect((await team.human.show_task({ task })).missingReviews).toHaveLength(1);
  expect(await outcome(team.human.approve_task({ candidate }))).toBe('self-review');
  expect(await outcome(team.human.resolve_decision({ decision, choice: 'yes' }))).toBe('self-approval');
  expect(await inbox(team.human)).toEqual([]);

  expect(await team.as('ada').approve_task({ candidate, decision })).toMatchObject({
    verdict: { instance: 'ada', verdict: 'approve' },
    decision: { state: 'approved', resolvedBy: 'ada' },
  });
  expect(await team.land({ task, decision })).toMatchObject({ state: 'landed' });
});

test('approving in one step stores nothing unless the round and decision are those that were shown', async () => {
  const team = await startTeam();
  const shown = await team.submit({ 'a.txt': 'a' });
  const { id: decision } = await team.raise(shown);
  const { task, candidate } = await team.submit({ 'a.txt': 'b' }, { branch: shown.branch });
  await team.raise(shown);

  expect(await outcome(team.cto.approve_task({ candidate }))).toBe('people-only');
  expect(await outcome(team.human.approve_task({ candidate: shown.candidate }))).toBe('candidate-changed');
  expect(await outcome(team.human.approve_task({ candidate, decision }))).toBe('decision-resolved');

  expect(await team.human.show_task({ task })).toMatchObject({ verdicts: [], pastVerdicts: [] });
  expect((await team.human.list_decisions()).decisions).toMatchObject([{ id: 'D-2', state: 'open' }]);
});

test('messaging lists bind a verdict, a comment, and whom an author may name', async () => {
  const team = await startTeam();
  writeRole(team, 'writer', 'coder');
  await team.human.add_instance({ name: 'docs', role: 'writer' });
  const { candidate, branch } = await team.submit({ 'a.txt': 'a' }, { by: 'docs' });

  const naming = team.as('docs').request_review({ project: 'app', branch, reviewers: ['security-reviewer'] });

  expect(await outcome(naming)).toBe('message-refused');
  expect(await outcome(approve(team.as('security-reviewer'), candidate))).toBe('message-refused');
  expect(await outcome(approve(team.reviewer, candidate))).toBe('done');
  const commenting = { candidate, comments: [{ path: 'a.txt', body: 'Why?' }] };
  expect(await outcome(team.as('security-reviewer').start_threads(commenting))).toBe('message-refused');
});

test('work approved for one branch needs a task and a decision of its own for another', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const start = { project: 'app', branch: 'release/1', commit: await team.tip() };
  expect(await outcome(team.cto.create_branch(start))).toBe('people-only');
  expect(await outcome(team.human.create_branch({ ...start, branch: 'side' }))).toBe('not-protected');
  await team.human.create_branch(start);
  expect(await outcome(team.human.create_branch(start))).toBe('already-exists');
  const work = await team.approved({ 'a.txt': 'a' }, { into: 'release/1' });
  const unlanded = team.human.create_branch({ ...start, branch: 'release/2', commit: work.commit });
  expect(await outcome(unlanded)).toBe('protected-branch');

  const again = await team.coder.request_review({ project: 'app', branch: work.branch, into: 'main' });

  expect(again.task).not.toBe(work.task);
  expect(await outcome(team.land({ task: again.task, decision: work.decision }))).toBe('decision-mismatch');
  expect(await team.coder.show_task({ task: again.task })).toMatchObject({ verdicts: [] });
});

test("an edit that the merge carries into a guarded folder meets that folder's rule", async () => {
  const lines = 'one\ntwo\nthree\nfour\nfive\n';
  const team = await startTeam({
    files: { 'login.ts': lines },
    project: { reviews: [{ from: ['reviewer'] }, { from: ['security-reviewer'], paths: ['auth/**'] }] },
  });
  const edit = await team.approved({ 'login.ts': `${lines}six\n` });
  const move = await team.approved({ 'login.ts': null, 'auth/login.ts': lines });
  await approve(team.as('security-reviewer'), move.candidate);
  const { commit } = await team.land(move);
  await takeMail(team.as('security-reviewer'));

  expect(await outcome(team.land(edit))).toBe('review-missing');

  expect(await team.tip()).toBe(commit);
  expect(await takeMail(team.as('security-reviewer'))).toMatchObject([{ candidate: edit.candidate }]);
  await approve(team.as('security-reviewer'), edit.candidate);
  await team.land(edit);
  expect(await team.fileAt('auth/login.ts')).toContain('six');
});
