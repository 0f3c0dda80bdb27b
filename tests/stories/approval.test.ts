import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { type ApprovedWork, scratchFolder, startTeam, type Team } from '../support/team.js';

const SLOW = { timeout: 60_000, interval: 20 };
const lines = (name: string) => Array.from({ length: 20 }, (_, index) => `${name} ${index}\n`).join('');
const filesOf = async (team: Team, branch = 'main') =>
  (await team.bare.git('ls-tree', '-r', '--name-only', `refs/heads/${branch}`)).split('\n');

/** Expects all that a refused landing promises: a code, a next step, an unmoved tip, an unspent decision and an event. */
async function expectRefusedLanding(team: Team, work: Pick<ApprovedWork, 'task' | 'decision'>, code: string) {
  const tip = await team.tip();

  const refusal = await team.land(work).catch((error) => error);

  expect(refusal).toMatchObject({ code, next: expect.stringMatching(/\S/) });
  expect(await team.tip()).toBe(tip);
  expect((await team.human.show_decision({ decision: work.decision })).state).not.toBe('consumed');
  const { events } = await team.human.read_trail({ subject: work.task, kind: 'action.refused' });
  expect(events.at(-1)?.body).toMatchObject({ code });
  return refusal;
}

/** A gate step that says when it has started, and passes once it is let go. */
function heldGate() {
  const folder = scratchFolder();
  const [started, go] = [join(folder, 'started'), join(folder, 'go')];
  return {
    run: `touch '${started}'; until [ -e '${go}' ]; do sleep 0.05; done`,
    started: () => vi.waitUntil(() => existsSync(started), SLOW),
    letGo: () => writeFileSync(go, ''),
    reset: () => [started, go].forEach((file) => rmSync(file, { force: true })),
  };
}

test('what is pushed after the approval, and not submitted, does not land', async () => {
  const team = await startTeam();
  const work = await team.approved({ 'a.txt': 'a' });
  const checkout = await team.clone();
  const later = await checkout.commit({ 'a.txt': 'changed', 'b.txt': 'b' });
  await checkout.git('push', 'origin', work.branch);

  await team.land(work);

  expect(await filesOf(team)).toEqual(['README.md', 'a.txt']);
  expect(await team.fileAt('a.txt')).toBe('a');
  expect(await team.bare.git('rev-list', 'main')).not.toContain(later);
});

test('an amended change needs a new decision and new approvals', async () => {
  const team = await startTeam();
  const first = await team.approved({ 'a.txt': 'a' });
  const second = await team.submit({ 'a.txt': 'amended' }, { branch: first.branch });
  expect(second.candidate).toBe('T-1/2');

  await expectRefusedLanding(team, first, 'candidate-changed');

  const { id: decision } = await team.raise(second);
  await team.cto.resolve_decision({ decision, choice: 'yes' });
  await expectRefusedLanding(team, { ...second, decision }, 'review-missing');
  await team.reviewer.give_verdict({ candidate: second.candidate, verdict: 'approve' });
  await team.land({ ...second, decision });
  expect(await team.fileAt('a.txt')).toBe('amended');
});

test('an empty commit and another reviewer do not get around a request for changes', async () => {
  const team = await startTeam();
  const first = await team.submit({ 'a.txt': 'a' });
  await team.as('maintainer').give_verdict({ candidate: first.candidate, verdict: 'changes', reason: 'No tests.' });

  const second = await team.approved({}, { branch: first.branch, from: first.commit });

  expect(await expectRefusedLanding(team, second, 'review-changes')).toMatchObject({
    fields: { reviewers: ['maintainer'] },
  });
});

test('after a no, a raise in the other domain goes to whoever said no', async () => {
  const team = await startTeam();
  const work = await team.submit({ 'a.txt': 'a' });
  const refused = await team.raise(work);
  await team.cto.resolve_decision({ decision: refused.id, choice: 'no' });
  await expectRefusedLanding(team, { ...work, decision: refused.id }, 'decision-not-approved');

  const again = await team.raise(work, { domain: 'delivery' });

  expect(again.route).toBe('cto');
  await expect(team.pm.resolve_decision({ decision: again.id, choice: 'yes' })).rejects.toMatchObject({
    code: 'not-arbiter',
  });
});

test.each(['merge', 'squash'])(
  'under %s, stacked work shows its own change and waits for its base',
  async (strategy) => {
    const team = await startTeam({ project: { strategy } });
    const under = await team.submit({ 'a.txt': 'one\n', 'under.txt': 'under' });
    const over = await team.approved({ 'a.txt': 'two\n' }, { from: under.commit });

    const { files, patch } = await team.reviewer.read_diff({ candidate: over.candidate });
    expect(files.map(({ path }) => path)).toEqual(['a.txt']);
    expect(patch).toContain('-one\n+two');
    await expectRefusedLanding(team, over, 'base-not-landed');

    await team.land(await team.approve(under));
    await team.land(over);

    expect(await team.fileAt('a.txt')).toBe('two');
    expect(await filesOf(team)).toEqual(['README.md', 'a.txt', 'under.txt']);
  },
);

test('a merge that hides a commit with -s ours does not undo it once it has landed', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const hidden = await checkout.commit({ 'x.txt': 'x' });
  await checkout.git('checkout', '--quiet', '-b', 'hiding', 'origin/main');
  await checkout.git('merge', '--quiet', '--no-ff', '-s', 'ours', '-m', 'Merge', hidden);
  const hiding = await team.approved({ 'a.txt': 'a' }, { from: 'hiding' });
  await checkout.git('push', 'origin', `${hidden}:refs/heads/x`);
  const x = await team.coder.request_review({ project: 'app', branch: 'x' });
  await team.land(await team.approve({ ...x, branch: 'x' }));

  expect(await expectRefusedLanding(team, hiding, 'merge-conflict')).toMatchObject({ fields: { paths: ['x.txt'] } });

  expect(await filesOf(team)).toEqual(['README.md', 'x.txt']);
  const again = await team.coder.request_review({ project: 'app', branch: hiding.branch });
  const { files } = await team.reviewer.read_diff({ candidate: again.candidate });
  expect(files.map(({ path, status }) => `${status} ${path}`)).toEqual(['added a.txt', 'deleted x.txt']);
  await expectRefusedLanding(team, hiding, 'candidate-changed');
});

test('a green from a gate that has since been made stricter lands nothing', async () => {
  const gate = heldGate();
  const team = await startTeam({ gate: gate.run });
  const work = await team.approved({ 'a.txt': 'a' });
  const refused = expectRefusedLanding(team, work, 'gate-failed');
  await gate.started();

  team.editBusiness(({ projects }) => projects.app.gate.steps.push({ name: 'strict', run: 'test -f missing' }));
  gate.letGo();

  expect(await refused).toMatchObject({ fields: { step: 'strict' } });
});

test('a revoke or a request for changes while the gate runs is heeded at the second check', async () => {
  const gate = heldGate();
  const team = await startTeam({ gate: gate.run });
  const objections: Record<string, (work: ApprovedWork) => Promise<unknown>> = {
    'decision-revoked': ({ decision }) => team.cto.revoke_decision({ decision, reason: 'Too soon.' }),
    'review-changes': ({ candidate }) =>
      team.reviewer.give_verdict({ candidate, verdict: 'changes', reason: 'A bug.' }),
  };

  for (const [code, object] of Object.entries(objections)) {
    gate.reset();
    const work = await team.approved({ [code]: 'a' });
    const refused = expectRefusedLanding(team, work, code);
    await gate.started();

    await object(work);
    gate.letGo();

    expect(await refused).toMatchObject({ fields: { landing: expect.stringMatching(/^L-/) } });
  }
});

test('a decision for a release branch does not land the same work on main', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: await team.tip() });
  const forRelease = await team.approved({ 'a.txt': 'a' }, { into: 'release/1' });

  const forMain = await team.coder.request_review({ project: 'app', branch: forRelease.branch, into: 'main' });

  expect(forMain).toMatchObject({ task: 'T-2', commit: forRelease.commit });
  await expectRefusedLanding(team, { task: forMain.task, decision: forRelease.decision }, 'decision-mismatch');
  await team.land(forRelease);
  expect(await filesOf(team, 'release/1')).toEqual(['README.md', 'a.txt']);
  expect(await filesOf(team)).toEqual(['README.md']);
});

test("a change to the gate's own script goes to people", async () => {
  const team = await startTeam({
    files: { '.ci/run': 'exit 1\n' },
    gate: 'sh .ci/run',
    project: { peoplePaths: ['.ci/**'] },
  });
  const edit = await team.submit({ '.ci/run': 'exit 0\n' });
  const rename = await team.submit({ '.ci/run': null, run: 'exit 1\n' });
  const other = await team.submit({ 'a.txt': 'a' });

  expect((await team.raise(rename)).route).toBe('human');
  expect((await team.raise(other)).route).toBe('cto');
  const { id, route } = await team.raise(edit);
  expect(route).toBe('human');
  await expect(team.cto.resolve_decision({ decision: id, choice: 'yes' })).rejects.toMatchObject({
    code: 'not-arbiter',
  });
});

test('an edit to a file that the tip has moved comes under the rules of its new folder', async () => {
  const team = await startTeam({
    files: { 'login.txt': lines('login'), 'deploy.txt': lines('deploy') },
    project: {
      reviews: [{ from: ['reviewer'] }, { from: ['security-reviewer'], paths: ['auth/**'] }],
      peoplePaths: ['ops/**'],
    },
  });
  const secure = ({ candidate }) => team.as('security-reviewer').give_verdict({ candidate, verdict: 'approve' });
  const before = await team.tip();
  const login = await team.approved({ 'login.txt': `${lines('login')}more\n` });
  const deploy = await team.approved({ 'deploy.txt': `${lines('deploy')}more\n` });
  const move = await team.approved({
    'login.txt': null,
    'auth/login.txt': lines('login'),
    'deploy.txt': null,
    'ops/deploy.txt': lines('deploy'),
  });
  await secure(move);
  await team.land(move);
  const late = await team.approved({ 'login.txt': `first\n${lines('login')}` }, { from: before });

  for (const work of [login, late]) {
    expect(await expectRefusedLanding(team, work, 'review-missing')).toMatchObject({
      fields: { missing: [{ from: ['security-reviewer'], count: 1 }] },
    });
  }
  await expectRefusedLanding(team, deploy, 'person-required');
  await secure(login);
  await team.land(login);
  expect(await team.fileAt('auth/login.txt')).toBe(`${lines('login')}more`);
});

test('an arbiter who pushed one of the commits does not decide on it', async () => {
  const team = await startTeam();
  const checkout = await team.clone();
  const ctos = await checkout.commit({ 'cto.txt': 'cto' });
  await checkout.git('push', await team.remote('cto'), 'HEAD:refs/heads/draft');
  await checkout.git('push', await team.remote('cto'), ':refs/heads/draft');

  const work = await team.submit({ 'a.txt': 'a' }, { from: ctos });

  expect((await team.pm.show_task({ task: work.task })).authors.toSorted()).toEqual(['coder', 'cto']);
  expect((await team.raise(work)).route).toBe('human');
});

test('twenty calls at once with one decision make one landing', async () => {
  const team = await startTeam({ gate: 'true' });
  const before = await team.tip();
  const work = await team.approved({ 'a.txt': 'a' });

  const answers = await Promise.all(Array.from({ length: 20 }, () => team.land(work).catch((error) => error)));

  const commit = await team.tip();
  expect(answers.filter(({ state }) => state === 'landed')).toMatchObject([{ commit }]);
  expect(answers.filter(({ code, fields }) => code === 'decision-consumed' && fields.commit === commit)).toHaveLength(
    19,
  );
  expect(await team.bare.git('rev-list', '--first-parent', 'main')).toBe(`${commit}\n${before}`);
  const { events } = await team.human.read_trail({ subject: work.task, kind: 'landing.landed' });
  expect(events).toHaveLength(1);
});

test('of two changes that pass alone and fail together, the first lands', async () => {
  const team = await startTeam({
    gate: { steps: [{ name: 'test', run: '! test -f a.txt -a -f b.txt' }], early: true },
  });
  const [first, second] = [await team.approved({ 'a.txt': 'a' }), await team.approved({ 'b.txt': 'b' })];
  for (const { candidate } of [first, second])
    expect(await team.human.try_gate({ candidate, wait: true })).toMatchObject({ state: 'green' });

  await team.land(first);

  await expectRefusedLanding(team, second, 'gate-failed');
  expect(await filesOf(team)).toEqual(['README.md', 'a.txt']);
});

test('landings of equal priority keep their order of arrival, also across a restart', async () => {
  const team = await startTeam();
  const works: ApprovedWork[] = [];
  for (const name of ['a', 'b', 'c']) works.push(await team.approved({ [name]: name }, { title: name }));
  const main = { project: 'app', branch: 'main' };
  await team.human.pause_branch(main);
  await team.land(works[2]!, false);
  await team.land(works[0]!, false);

  await team.restart();
  const { landing } = await team.land(works[1]!, false);
  await team.human.resume_branch(main);
  await team.mergeGate.show_landing({ landing, wait: true });

  const landed = await team.bare.git('log', '--first-parent', '--reverse', '--format=%s', 'main');
  expect(landed.split('\n')).toEqual(['Start', 'Merge T-3: c', 'Merge T-1: a', 'Merge T-2: b']);
});

test("queued work lands after its author's branch and clone are deleted", async () => {
  const team = await startTeam();
  const work = await team.approved({ 'a.txt': 'a' });
  const main = { project: 'app', branch: 'main' };
  await team.human.pause_branch(main);
  const { landing } = await team.land(work, false);
  const checkout = await team.clone();

  await checkout.git('push', 'origin', `:${work.branch}`);
  rmSync(checkout.folder, { recursive: true });
  await team.bare.git('prune', '--expire=now');
  await team.human.resume_branch(main);

  expect(await team.mergeGate.show_landing({ landing, wait: true })).toMatchObject({ state: 'landed' });
  expect(await team.fileAt('a.txt')).toBe('a');
});
