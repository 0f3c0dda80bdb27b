import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { arrivalFacts, neverLanded } from '../../../src/protocol/commit-wording.js';
import { landedBy, withRules } from '../../broker/rules/ruled-team.js';
import { CLOCK, QUARANTINE, startSuite } from '../../broker/tests/suite-rig.js';
import { startTeam, type Team } from '../../support/team.js';

const show = (team: Team, commit: string | null) => team.pm.show_commit({ project: 'app', commit: String(commit) });

async function arrivals(team: Team, commit: string | null) {
  return (await show(team, commit)).arrivals.map(({ branch, how, landing, rewritten, stillThere }) =>
    [branch, how, landing?.task, rewritten && 'rewritten', !stillThere && 'gone'].filter(Boolean).join(' '),
  );
}

async function factsOf(team: Team, commit: string | null) {
  return (await show(team, commit)).arrivals.map(arrivalFacts)[0];
}

test('a squashed commit and its original both lead to who wrote, reviewed, approved and tested the change', async () => {
  const team = await startTeam({ gate: 'true', project: { strategy: 'squash', protect: ['main', 'release/*'] } });
  const start = await team.tip();
  const first = await team.submit({ a: 'draft' });
  await team.reviewer.give_verdict({ candidate: first.candidate, verdict: 'changes', reason: 'Finish it.' });
  const work = await team.approved({ a: 'final' }, { branch: first.branch });
  expect(await show(team, work.commit)).toMatchObject({ tasks: [{ task: 'T-1', state: 'open' }], arrivals: [] });

  const { commit, gateRun } = await team.land(work);
  await team.land(await team.approved({ b: '' }));

  const landing = {
    task: 'T-1',
    candidate: 'T-1/2',
    authors: ['coder'],
    verdicts: [
      { instance: 'reviewer', verdict: 'changes', candidate: 'T-1/1', reason: 'Finish it.' },
      { instance: 'reviewer', verdict: 'approve', candidate: 'T-1/2' },
    ],
    approvedBy: ['reviewer'],
    decision: work.decision,
    resolvedBy: 'cto',
    gateRuns: [{ run: gateRun, steps: [{ name: 'test', state: 'passed' }] }],
    waiver: null,
  };
  expect(await show(team, String(commit).slice(0, 8).toUpperCase())).toMatchObject({
    commit,
    arrivals: [{ branch: 'main', how: 'landed', by: 'merge-gate', commit, rewritten: false, landing }],
  });
  expect(await show(team, work.commit)).toMatchObject({
    subject: 'Change a',
    author: 'Author <author@example.test>',
    pushers: ['coder'],
    arrivals: [{ commit, rewritten: true, stillThere: true, landing }],
  });
  expect(neverLanded(await show(team, first.commit))).toContain('What landed of T-1 was a later round');
  expect(await arrivals(team, first.commit)).toEqual([]);

  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: await team.tip() });
  expect(await arrivals(team, commit)).toEqual(['main landed T-1', 'release/1 created']);
  expect(await arrivals(team, start)).toEqual(['main adopted', 'release/1 created']);
});

test.each(['merge', 'rebase'])('by %s, each commit of a task leads to its landing', async (strategy) => {
  const team = await startTeam({ project: { strategy } });
  const first = await team.submit({ a: '' });
  await team.land(await team.approved({ other: '' }));
  await team.land(await team.approved({ b: '' }, { branch: first.branch, from: first.commit }));
  const earlier = await team.bare.git('log', '--format=%H', 'main', '--', 'a');

  expect(await arrivals(team, earlier)).toEqual(['main landed T-1']);
  expect(await arrivals(team, first.commit)).toEqual([`main landed T-1${strategy === 'rebase' ? ' rewritten' : ''}`]);
  expect(await factsOf(team, earlier)).toMatchObject({ 'Tested by': ['No gate run, since no step applied'] });
});

test('what came by drift is told as accepted, whatever its trailers claim or whatever landing follows it', async () => {
  const team = await startTeam({ project: { strategy: 'squash' } });
  const start = await team.tip();
  const { commit: landed } = await team.land(await team.approved({ a: '' }));
  const work = await team.approved({ b: '' });
  const trailers = (n: number) => `x\n\nLandgate-Task: T-${n}\nLandgate-Candidate: T-${n}/1\nLandgate-Decision: D-${n}`;
  const write = (tree: string, parent: string, n: number) =>
    team.bare.git('commit-tree', `${tree}^{tree}`, '-p', parent, '-m', trailers(n));
  const driftTo = async (commit: string, choice: 'accept' | 'restore') => {
    writeFileSync(join(team.bare.folder, 'refs/heads/main'), `${commit}\n`);
    await team.human.reconcile({ project: 'app', branch: 'main', choice, reason: 'An urgent mend' });
  };
  const slipped = await write('main', 'main', 1);
  const found = await write(work.commit, slipped, 2);

  await driftTo(found, 'restore');
  expect(await arrivals(team, slipped)).toEqual([]);
  await driftTo(found, 'accept');

  expect((await show(team, slipped)).arrivals).toMatchObject([
    { how: 'accepted', by: 'human', reason: 'An urgent mend', landing: null },
  ]);
  expect(await factsOf(team, found)).toMatchObject({
    'Tested by': ['No gate run'],
    'Accepted by': ['human, who found it on the drifted branch'],
  });

  await driftTo(start, 'accept');
  expect(await arrivals(team, landed)).toEqual(['main landed T-1 gone']);
  expect(await arrivals(team, work.commit)).toEqual(['main landed T-2 rewritten gone']);
});

test('a quarantine and a waiver that a landing rested on are named, also once they have ended', async () => {
  const team = await startSuite();
  await team.tryTip();
  team.clockFails();
  await team.human.quarantine_test(QUARANTINE);
  const excused = await team.land(await team.approved({ a: '' }));
  await team.human.lift_quarantine(CLOCK);
  const work = await team.approved({ b: '' });
  await team.human.approve_task({ candidate: work.candidate, waiveGate: 'The clock is wrong' });
  const waived = await team.land(work);

  expect(await factsOf(team, excused.commit)).toMatchObject({
    'Tested by': [`${excused.gateRun}: test quarantined`],
    Quarantined: ['“suite > clock”, by human: “It races with the clock”'],
    'Gate waived by': [],
  });
  expect(await factsOf(team, waived.commit)).toMatchObject({
    'Tested by': ['No gate run'],
    'Approved by': ['cto, in D-2'],
    'Gate waived by': ['human: “The clock is wrong”'],
  });
});

test("a rule's approval is told with who set the rule, and each job with its gate run", async () => {
  const jobs = ['docs', 'api'].map((name) => ({ name, inputs: [name], steps: [{ name: 'check', run: 'true' }] }));
  const team = await startTeam(withRules([{ name: 'docs', paths: ['docs'] }], { gate: { jobs } }));
  const work = await team.submit({ 'docs/a': 'a\n' });
  await landedBy(team, work);

  expect(await factsOf(team, work.commit)).toMatchObject({
    'Approved by': ['the rule docs, which human set, in D-1'],
    'Tested by': ['G-1, job docs: check passed'],
  });
});

/** The texts of two commits whose ids start alike. */
function twins(tree: string) {
  const seen = new Map<string, string>();
  for (let n = 0; ; n++) {
    const text = `tree ${tree}\nauthor A <a@example.test> 1 +0000\ncommitter A <a@example.test> 1 +0000\n\n${n}\n`;
    const prefix = createHash('sha1').update(`commit ${text.length}\0${text}`).digest('hex').slice(0, 4);
    const other = seen.get(prefix);
    if (other) return { prefix, texts: [other, text] };
    seen.set(prefix, text);
  }
}

test('only the id of one commit of this project names a commit', async () => {
  const team = await startTeam();
  const [tip, tree] = [await team.tip(), await team.bare.git('rev-parse', 'main^{tree}')];
  await team.submit({ a: '' }, { branch: tip.slice(0, 7) });
  const { prefix, texts } = twins(tree);
  for (const text of texts) await team.bare.script('printf %s "$1" | git hash-object -w -t commit --stdin', text);

  expect(await show(team, tip.slice(0, 7))).toMatchObject({ commit: tip });
  await expect(show(team, prefix)).rejects.toThrow(`More than one commit of app starts with ${prefix}`);
  for (const unknown of ['f'.repeat(40), tree])
    await expect(show(team, unknown)).rejects.toMatchObject({ message: `app has no commit ${unknown}.` });
  await expect(show(team, 'main')).rejects.toThrow('expected a commit id');
});

test('another project with the same commits, present or removed, lends them nothing', async () => {
  const team = await startTeam();
  const { commit } = await team.land(await team.approved({ a: '' }));
  await team.source.git('pull', '--quiet', team.bare.folder, 'main');
  const again = { from: team.source.folder, gate: { steps: [], sandbox: 'none' as const } };
  await team.human.add_project({ name: 'copy', ...again });
  expect((await team.pm.show_commit({ project: 'copy', commit: String(commit) })).arrivals).toMatchObject([
    { how: 'adopted' },
  ]);

  await team.human.remove_project({ project: 'app' });
  await team.human.add_project({ name: 'app', ...again });

  expect(await arrivals(team, commit)).toEqual(['main adopted']);
});
