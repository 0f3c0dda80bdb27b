import { expect, test } from 'vitest';
import { ownerRules } from '../../../src/broker/reviews/owner-rules.js';
import { LIMITS } from '../../../src/protocol/limits.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { type Files, makeSource, scratchFolder, startTeam, type Work } from '../../support/team.js';

async function company(project: Record<string, unknown>, files?: Files) {
  const team = await startTeam({ files, instances: { lead: 'human', 'lead-2': 'human', guest: 'human' } });
  team.editBusiness((business) => {
    business.groups = { payments: ['lead', 'lead-2'] };
    for (const name of ['lead', 'lead-2', 'guest']) business.instances[name].admin = false;
    Object.assign(business.projects.app, { reviews: [] }, project);
  });
  await Promise.all(['lead', 'lead-2', 'guest', 'merge-gate'].map(team.tokenOf));
  const approveAs = (name: string, { candidate }: Work) =>
    team.as(name).give_verdict({ candidate, verdict: 'approve' });
  const missing = async ({ task }: Work) => (await team.human.show_task({ task })).missingReviews;
  async function decided(work: Work) {
    const { id: decision } = await team.raise(work);
    await team.human.resolve_decision({ decision, choice: 'yes' });
    return { ...work, decision };
  }
  return { ...team, approveAs, missing, decided };
}

test('a rule with only takes nobody outside its group, and asks all of its people', async () => {
  const team = await company({ reviews: [{ from: ['payments'], paths: ['pay'], only: true }, { from: ['reviewer'] }] });
  const work = await team.decided(await team.submit({ 'pay/a': 'a' }));
  for (const name of ['human', 'guest']) await team.approveAs(name, work);
  expect(await team.missing(work)).toEqual([{ from: ['payments'], count: 1, only: true }]);
  expect(await outcome(team.land(work))).toBe('review-missing');
  for (const name of ['lead', 'lead-2']) expect(await inbox(team.as(name))).toEqual([`review ${work.candidate}`]);

  await team.approveAs('lead', work);
  team.editBusiness(({ groups }) => groups.payments.shift());
  expect(await outcome(team.land(work)), 'lead has left the group').toBe('review-missing');
  await team.approveAs('lead-2', work);
  expect((await team.land(work)).state).toBe('landed');
});

test('an agent counts only where its owner would, and a member with their agents gives one approval', async () => {
  const team = await company({ reviews: [{ from: ['payments', 'reviewer', 'tester'], count: 2, only: true }] });
  team.editBusiness(({ instances }) => {
    instances.reviewer.owner = 'guest';
    instances.tester.owner = 'lead';
  });
  const work = await team.submit({ a: 'a' });
  const lacking = [];
  for (const name of ['reviewer', 'tester', 'lead', 'lead-2']) {
    await team.approveAs(name, work);
    lacking.push((await team.missing(work))[0]?.count);
  }
  expect(lacking).toEqual([2, 1, 1, undefined]);
});

test('a group has members that exist, and a name of its own', async () => {
  const team = await company({});
  expect(await outcome(team.as('guest').add_instance({ name: 'payments', role: 'coder' }))).toBe('invalid-business');
  team.editBusiness(({ groups }) => groups.payments.push('laed'));
  expect((await team.human.show_status()).businessProblem).toContain('groups.payments: there is no instance laed');
  for (const [groups, problem] of [
    [{ tester: [] }, 'groups.tester: an instance or a role has that name'],
    [{ ops: [], OPS: [] }, 'OPS'],
  ] as const) {
    team.editBusiness((business) => {
      delete business.instances.tester;
      business.groups = groups;
    });
    expect.soft((await team.human.show_status()).businessProblem).toContain(problem);
  }
});

test("the tip's CODEOWNERS says who must approve, never the candidate's, and a new one holds from its landing on", async () => {
  const OWNERS = '.github/CODEOWNERS';
  const files = { [OWNERS]: '\uFEFF/pay/ @Acme/Payments\r\n/.github/ @LEAD\r\n', CODEOWNERS: '* @guest' };
  const team = await company({ codeOwners: true }, files);
  const docs = await team.decided(await team.submit({ 'docs/a': 'a' }));
  expect(await team.missing(docs)).toEqual([]);

  const work = await team.decided(await team.submit({ 'pay/a': 'a', [OWNERS]: '/docs/ @guest\n' }));
  for (const name of ['human', 'guest']) await team.approveAs(name, work);
  expect(await inbox(team.as('lead-2'))).toEqual([`review ${work.candidate}`]);
  await team.restart();
  await expect(team.land(work)).rejects.toThrow(`1 from @LEAD (${OWNERS}:2), and 1 from @Acme/Payments (${OWNERS}:1)`);
  await team.approveAs('lead', work);
  expect((await team.land(work)).state).toBe('landed');

  expect(await outcome(team.land(docs))).toBe('review-missing');
  expect(await inbox(team.as('guest'))).toEqual([`review ${docs.candidate}`]);
  await team.approveAs('guest', docs);
  expect((await team.land(docs)).state).toBe('landed');
});

test('an owner that maps to nobody blocks, and says so, until it maps to someone', async () => {
  const team = await company({ codeOwners: true }, { 'docs/CODEOWNERS': '* @acme/ghosts @payments ops@example.test' });
  const work = await team.decided(await team.submit({ a: 'a' }));
  for (const name of ['human', 'lead']) await team.approveAs(name, work);
  expect(await outcome(team.land(work))).toBe('review-missing');
  expect((await team.coder.show_task({ task: work.task })).reason).toBe(
    'It needs approval from @acme/ghosts or @payments or ops@example.test (docs/CODEOWNERS:1). That maps to nobody here.',
  );
  expect(await inbox(team.human)).toContain(`review ${work.candidate}`);
  expect(await inbox(team.as('guest'))).not.toContain(`review ${work.candidate}`);
  const { checks } = await team.human.check_health();
  expect(checks.find(({ name }) => name === 'code owners')?.detail).toContain('nobody here is @acme/ghosts, @payments');

  team.editBusiness(({ groups }) => Object.assign(groups, { ghosts: ['lead'] }));
  expect((await team.land(work)).state).toBe('landed');
});

test('a CODEOWNERS past the limit blocks everything, until the setting is switched off', async () => {
  const team = await company({ codeOwners: true }, { CODEOWNERS: '#'.repeat(LIMITS.codeOwnersBytes + 1) });
  const work = await team.decided(await team.submit({ a: 'a' }));
  await expect(team.land(work)).rejects.toThrow('CODEOWNERS, which is over');
  await team.human.set_project({ project: 'app', settings: { codeOwners: false } });
  expect((await team.land(work)).state).toBe('landed');
});

test('a symbolic link in place of CODEOWNERS blocks everything, and does not pass for a file with no owners', async () => {
  const team = await company({});
  const source = await makeSource(scratchFolder(), { owners: '* @lead\n' });
  await source.script('ln -s owners CODEOWNERS && git add . && git commit --quiet -m Link');
  await team.human.add_project({ name: 'linked', from: source.folder, gate: { steps: [] } });
  await team.human.set_project({ project: 'linked', settings: { codeOwners: true, reviews: [] } });
  await source.commit({ a: 'a' });
  await source.git('push', await team.remote('coder', 'linked'), 'HEAD:refs/heads/work');

  const work = await team.as('coder').request_review({ project: 'linked', branch: 'work' });

  expect((await team.human.show_task({ task: work.task })).missingReviews).toMatchObject([
    { source: 'CODEOWNERS, which is a symbolic link' },
  ]);
});

test('@name is never a role, a line with no owners frees its files, and the same owners are one rule', async () => {
  const CODEOWNERS = '* @human\n/free/\n/a @coder /payments @acme/lead\n/b @guest @lead\n/c @lead @guest\n';
  const team = await company({ codeOwners: true }, { CODEOWNERS, '.github/CODEOWNERS/notes': '* @guest' });
  const work = await team.submit({ 'free/a': '', a: '', b: '', c: '', d: '' });
  const sources = async () => (await team.missing(work)).map(({ source }) => source);
  expect(await sources()).toEqual(['CODEOWNERS:3', 'CODEOWNERS:5', 'CODEOWNERS:1']);

  await team.approveAs('lead', work);

  expect(await sources()).toEqual(['CODEOWNERS:3', 'CODEOWNERS:1']);
});

test('a CODEOWNERS that has not been read yet is a rule that nobody meets', () => {
  expect(ownerRules(undefined, ['a'])).toMatchObject([{ from: [], count: 1, only: true }]);
});
