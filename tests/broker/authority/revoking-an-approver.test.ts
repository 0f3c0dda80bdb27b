import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import { backUp } from '../../../src/upkeep/backup/back-up.js';
import { restore } from '../../../src/upkeep/backup/restore.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { outcome, takeMail } from '../../support/outcomes.js';
import { startTeam, YES_OR_NO } from '../../support/team.js';

test("a revoked reviewer's approval lapses, also in the queue, is not carried, and does not come back with a new token", async () => {
  const team = await startTeam();
  const landed = await team.approved({ first: 'first' });
  await team.land(landed);
  const work = await team.approved({ a: 'a' });
  await team.human.pause_branch({ project: 'app', branch: 'main' });
  const { landing } = await team.land(work, false);
  await takeMail(team.as('maintainer'));

  await team.human.revoke_instance({ instance: 'reviewer' });
  await team.human.resume_branch({ project: 'app', branch: 'main' });

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ refusal: { code: 'review-missing' } });
  expect(await takeMail(team.as('maintainer'))).toMatchObject([{ class: 'REVIEW-REQUEST', candidate: work.candidate }]);
  expect(await team.human.show_task(pick(landed))).toMatchObject({ verdicts: [{ lapsed: false }] });
  const { token } = await team.human.create_token({ instance: 'reviewer' });
  expect(await outcome(team.land(work))).toBe('review-missing');

  const checkout = await team.clone();
  await checkout.commit({});
  await checkout.git('push', '--quiet', 'origin', work.branch);
  const again = await team.coder.request_review({ project: 'app', branch: work.branch });
  expect(await team.human.show_task(pick(work))).toMatchObject({ verdicts: [], pastVerdicts: [{ lapsed: true }] });

  await connect({ url: team.url, token })('give_verdict', { candidate: again.candidate, verdict: 'approve' });
  const { id } = await team.raise(again);
  await team.cto.resolve_decision({ decision: id, choice: 'yes' });
  await team.land({ ...again, decision: id });
  expect(await verifyHome(team.home.root)).toMatchObject({ branches: [{ landings: 2 }] });
});

const pick = ({ task }: { task: string }) => ({ task });

test("a revoked arbiter's unspent decisions are void, and the merge is raised again", async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  const scope = await team.coder.raise_decision({
    ...YES_OR_NO,
    action: 'task.scope.change',
    target: work.task,
    domain: 'technical',
  });
  await team.cto.resolve_decision({ decision: scope.id, choice: 'yes' });
  await takeMail(team.mergeGate);

  await team.human.revoke_instance({ instance: 'cto' });

  expect(await team.mergeGate.whoami()).toMatchObject({ landHeld: false });
  expect(await outcome(team.land(work))).toBe('decision-not-approved');
  expect(await outcome(team.coder.task_scope({ task: work.task, title: 'Other', decision: scope.id }))).toBe(
    'decision-not-approved',
  );
  expect((await takeMail(team.mergeGate)).map(({ class: kind }) => kind)).toEqual(['DECISION', 'REQUEST']);
  const { id } = await team.raise(work);
  await team.human.approve_task({ candidate: work.candidate });
  await team.land({ ...work, decision: id });
  expect(await verifyHome(team.home.root)).toMatchObject({ branches: [{ landings: 1 }] });
});

test('what a person approved or waived lapses when they leave the business file, even if the name returns', async () => {
  const team = await startTeam({ instances: { ada: 'human' } });
  const [resolved, waived] = [await team.submit({ a: 'a' }), await team.approved({ b: 'b' })];
  await team.reviewer.give_verdict({ candidate: resolved.candidate, verdict: 'approve' });
  const { id: decision } = await team.raise(resolved);
  await team.as('ada').resolve_decision({ decision, choice: 'yes' });
  await team.as('ada').approve_task({ candidate: waived.candidate, waiveGate: 'Urgent' });

  team.editBusiness(({ instances }) => delete instances.ada);
  await team.human.add_instance({ name: 'bo', role: 'human' });
  await team.human.add_instance({ name: 'ada', role: 'human' });

  for (const work of [{ ...resolved, decision }, waived]) {
    await expect(team.land(work)).rejects.toThrow('has lapsed');
    expect(await team.human.show_decision({ decision: work.decision })).toMatchObject({ state: 'void' });
  }
});

test('changing a token loses no approval', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  for (const { id, instance } of (await team.human.list_tokens()).tokens) {
    if (['reviewer', 'cto'].includes(instance)) await team.human.revoke_token({ id });
  }

  expect(await team.land(work)).toMatchObject({ state: 'landed' });
});

test('a restore keeps lapsed what a later revocation ended, and nothing else', async () => {
  const team = await startTeam();
  const { task, candidate } = await team.submit({ a: 'a' });
  for (const by of ['reviewer', 'maintainer']) await team.as(by).give_verdict({ candidate, verdict: 'approve' });
  const backup = join(team.root, 'backup');
  await backUp(team.home.root, backup);
  await team.human.revoke_instance({ instance: 'reviewer' });
  for (const { id } of (await team.human.list_tokens({ instance: 'maintainer' })).tokens)
    await team.human.revoke_token({ id });
  await team.stop();

  await restore(backup, team.home.root, { replace: true });
  await team.restart();

  expect(await team.human.show_task({ task })).toMatchObject({ verdicts: [{ instance: 'maintainer' }] });
});
