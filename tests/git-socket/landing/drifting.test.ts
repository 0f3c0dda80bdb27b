import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { untilRecorded } from '../../support/events.js';
import { type ApprovedWork, startTeam, type Team } from '../../support/team.js';
import { commitByHand, moveByHand } from '../../upkeep/record-editing.js';
import { steeredTeam } from '../queue/steered-gate.js';

const main = { project: 'app', branch: 'main', reason: 'Moved during an outage' };

async function drifted({ human }: Team) {
  return (await human.show_inbox()).items.filter(({ kind }) => kind === 'drift').map(({ subject }) => subject);
}

const trailersOf = ({ task, candidate, decision }: ApprovedWork) =>
  `Merge\n\nLandgate-Task: ${task}\nLandgate-Candidate: ${candidate}\nLandgate-Decision: ${decision}`;

test('a branch that was moved by hand takes no landing until a person restores it', async () => {
  const team = await startTeam();
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  await expect(team.human.reconcile({ ...main, choice: 'accept' })).rejects.toThrow('main has not drifted');
  const seen = await commitByHand(team.bare, 'By hand');

  await expect(team.land(work)).rejects.toMatchObject({ code: 'branch-drifted' });
  await team.restart();
  expect(await drifted(team)).toEqual(['app:main']);
  await expect(team.cto.reconcile({ ...main, choice: 'accept' })).rejects.toMatchObject({ code: 'people-only' });
  const found = await commitByHand(team.bare, 'By hand again');
  await expect(team.human.reconcile({ ...main, choice: 'accept', commit: seen })).rejects.toMatchObject({
    code: 'branch-drifted',
    fields: { found },
  });

  expect(await team.human.reconcile({ ...main, choice: 'restore', commit: found })).toMatchObject({ tip, spent: [] });
  expect([await team.tip(), await drifted(team)]).toEqual([tip, []]);
  const { messages } = await team.mergeGate.receive_messages();
  expect(messages.at(-1)?.body).toContain('(branch-drifted) is gone');
  await team.land(work);
  const { events } = await team.human.read_trail({ subject: 'app:main' });
  expect(events.slice(-2)).toMatchObject([
    { kind: 'branch.drifted', body: { recorded: tip, found: seen } },
    { kind: 'branch.reconciled', actor: 'human', body: { choice: 'restore', found, reason: main.reason } },
  ]);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: 1 }]);
});

test('a move during the gate refuses the landing, and drift stays when the ref is put back', async () => {
  const team = await steeredTeam();
  const [work, tip] = [await team.approved({ a: 'a' }), await team.tip()];
  const { landing } = await team.land(work, false);
  await team.slotOf('G-1');
  const stray = await commitByHand(team.bare, 'By hand');
  team.letGo();

  expect(await team.human.show_landing({ landing, wait: true })).toMatchObject({ refusal: { code: 'branch-drifted' } });
  expect(await team.tip()).toBe(stray);
  await moveByHand(team.bare, tip);
  await expect(team.land(work)).rejects.toMatchObject({ code: 'branch-drifted' });
  await team.human.reconcile({ ...main, choice: 'restore' });
  expect(await team.land(work)).toMatchObject({ state: 'landed' });
});

test('a branch that is deleted, moved back or made by hand is drift, with or without a service', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const start = await team.tip();
  const work = await team.approved({ a: 'a' });
  const { commit: tip } = await team.land(work);
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', '-d', 'refs/heads/main');
  await untilRecorded(team, async () =>
    expect((await team.human.read_trail({ kind: 'branch.drifted' })).events).toHaveLength(1),
  );
  await team.human.reconcile({ ...main, choice: 'restore' });
  expect(await team.tip()).toBe(tip);

  await team.stop();
  await moveByHand(team.bare, start);
  await moveByHand(team.bare, work.commit, 'release/9');
  await team.restart();
  expect(await drifted(team)).toEqual(['app:main', 'app:release/9']);
  await team.human.reconcile({ ...main, branch: 'release/9', choice: 'restore' });
  expect(await team.bare.git('for-each-ref', 'refs/heads/release')).toBe('');
  await team.human.reconcile({ ...main, choice: 'accept' });

  // Taking a landing off the branch does not give its decision back.
  await expect(team.land(work)).rejects.toMatchObject({ code: 'decision-consumed' });
  await team.land(await team.approved({ b: 'b' }));
  expect(await team.bare.git('rev-parse', 'main^')).toBe(start);
  expect(await drifted(team)).toEqual([]);
  await verifyHome(team.home.root);
});

test('accepting spends the decisions that trailers rightly name, and no other', async () => {
  const team = await startTeam();
  const [right, copied, revoked] = [
    await team.approved({ a: 'a' }),
    await team.approved({ b: 'b' }),
    await team.approved({ c: 'c' }),
  ];
  await team.cto.revoke_decision({ decision: revoked.decision, reason: 'It is wrong' });
  async function mergeByHand(work: ApprovedWork) {
    const tree = await team.bare.git('merge-tree', '--write-tree', 'main', work.commit);
    const commit = await team.bare.git('commit-tree', tree, '-p', 'main', '-p', work.commit, '-m', trailersOf(work));
    await moveByHand(team.bare, commit);
    return commit;
  }
  const commit = await mergeByHand(right);
  await commitByHand(team.bare, trailersOf(right));
  await commitByHand(team.bare, trailersOf(copied));
  const tip = await mergeByHand(revoked);

  expect(await team.human.reconcile({ ...main, choice: 'accept' })).toMatchObject({ tip, spent: [right.decision] });
  await expect(team.land(right)).rejects.toMatchObject({ code: 'decision-consumed', fields: { commit } });
  await expect(team.land(revoked)).rejects.toMatchObject({ code: 'decision-revoked' });
  await team.land(copied);
  expect((await verifyHome(team.home.root)).branches).toMatchObject([
    { landings: 2, exceptions: [{ kind: 'adopted' }, { kind: 'accepted', commit: tip, by: 'human' }] },
  ]);
});

test('a submodule or a missing commit cannot be accepted, and an emptied ref file is drift', async () => {
  const team = await startTeam();
  const tip = await team.tip();
  await team.source.git('update-index', '--add', '--cacheinfo', `160000,${tip},vendor`);
  await team.source.git('commit', '-m', 'Add a submodule');
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'fetch', team.source.folder, 'main:main');
  await expect(team.human.reconcile({ ...main, choice: 'accept' })).rejects.toMatchObject({
    code: 'submodule-refused',
  });
  await team.human.reconcile({ ...main, choice: 'restore' });

  const refFile = join(team.bare.folder, 'refs/heads/main');
  writeFileSync(refFile, `${'1'.repeat(40)}\n`);
  await team.restart();
  expect(await drifted(team)).toEqual(['app:main']);
  await expect(team.human.reconcile({ ...main, choice: 'accept' })).rejects.toMatchObject({ code: 'invalid-object' });
  await team.human.reconcile({ ...main, choice: 'restore' });

  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'pack-refs', '--all');
  writeFileSync(refFile, '');
  expect(await drifted(team)).toEqual(['app:main']);
  await expect(team.human.reconcile({ ...main, choice: 'restore' })).rejects.toThrow(/reference broken/);
  rmSync(refFile);
  await team.human.reconcile({ ...main, choice: 'restore' });
  await team.land(await team.approved({ a: 'a' }));
  expect(await team.bare.git('rev-parse', 'main^')).toBe(tip);
});

test('a symbolic ref that is made by hand under a protected pattern is drift', async () => {
  const team = await startTeam({ project: { protect: ['main', 'release/*'] } });
  const { branch } = await team.submit({ a: 'a' });

  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'symbolic-ref', 'refs/heads/release/x', `refs/heads/${branch}`);

  expect(await drifted(team)).toEqual(['app:release/x']);
});
