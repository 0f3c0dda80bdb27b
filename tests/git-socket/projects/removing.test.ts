import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { recordedTips } from '../../../src/broker/landing/recorded-tips.js';
import { endOpenWork, retireRecord } from '../../../src/broker/settings/retire-project.js';
import { treeOf } from '../../../src/git/refs.js';
import { connect } from '../../../src/protocol/client.js';
import { startService } from '../../../src/server/start-service.js';
import { backUp } from '../../../src/upkeep/backup/back-up.js';
import { restore } from '../../../src/upkeep/backup/restore.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { HOLDS, startLaunchingTeam } from '../../agents/launching-team.js';
import { startMirrored } from '../../forge/upstream.js';
import { inbox, outcome, takeMail } from '../../support/outcomes.js';
import { Checkout, makeSource, scratchFolder, startTeam, type Team, YES_OR_NO } from '../../support/team.js';
import { commitByHand } from '../../upkeep/record-editing.js';
import { MAIN, runLines, steeredTeam } from '../queue/steered-gate.js';
import { addLib } from './two-projects.js';

vi.mock('../../../src/broker/settings/retire-project.js', { spy: true });
vi.mock('../../../src/broker/landing/recorded-tips.js', { spy: true });

const project = 'app';
const NO_GATE = { steps: [], sandbox: 'none' as const };
const addAgain = (team: Team, more = {}) =>
  team.human.add_project({ name: project, from: team.source.folder, gate: NO_GATE, ...more });

/** Returns the restored home. */
async function verifyBackUpAndRestore({ home }: Team) {
  const folder = scratchFolder();
  await verifyHome(home.root);
  expect(await backUp(home.root, join(folder, 'backup'))).toHaveProperty('head');
  const restored = await restore(join(folder, 'backup'), join(folder, 'home'));
  await verifyHome(restored.home);
  return restored.home;
}

test('a removal ends the open work and tells its owners, keeps the repository, and leaves other projects alone', async () => {
  const team = await steeredTeam();
  const lib = await addLib(team);
  const ofLib = await team.approve(await lib.submit());
  const [gating, waiting] = [await team.approved({ a: 'a' }), await team.submit({ b: 'b' })];
  const open = await team.raise(waiting);
  const { landing } = await team.land(gating, false);
  await team.slotOf('G-1');
  await team.human.try_gate({ project });
  const ended = team.mergeGate.show_landing({ landing, wait: true });
  await takeMail(team.coder);

  const removed = await team.human.remove_project({ project, reason: 'Moved elsewhere' });

  expect(removed).toMatchObject({ keptAs: 'app~1', closed: [gating.task, waiting.task] });
  expect((await ended).refusal?.message).toBe('human removed the project app: Moved elsewhere');
  for (const run of ['G-1', 'G-2']) expect((await team.human.show_gate_run({ run })).state).toBe('cancelled');
  for (const decision of [gating.decision, open.id])
    expect((await team.human.show_decision({ decision })).state).toBe('void');
  expect((await takeMail(team.coder)).map(({ body }) => body).join()).toContain(`${waiting.task} is closed`);
  expect(await team.coder.show_task({ task: waiting.task })).toMatchObject({ state: 'closed', project: 'app~1' });
  const kept = new Checkout(join(removed.folder, 'repository.git'));
  expect(await kept.git('rev-parse', waiting.branch)).toBe(waiting.commit);
  expect(JSON.parse(readFileSync(join(removed.folder, 'settings.json'), 'utf8'))).toMatchObject({ protect: ['main'] });
  expect(readdirSync(team.home.repos)).toEqual(['lib.git']);
  expect((await team.human.read_trail({ subject: project, kind: 'task.opened' })).events).toHaveLength(2);
  expect(await outcome(team.human.remove_project({ project }))).toBe('not-found');
  expect((await team.land(ofLib)).state).toBe('landed');
  expect(await inbox(team.human)).toEqual([]);
  for (const path of ['metrics', 'healthz']) expect((await fetch(`${team.url}/${path}`)).status).toBe(200);
  const restored = await verifyBackUpAndRestore(team);
  await new Checkout(join(restored, 'removed/app~1/repository.git')).git('fsck');
});

test('nothing of a removed project counts for a new one with its name, its history and its gate', async () => {
  const gate = { steps: [{ name: 'test', run: 'ls cache; touch cache/old' }], caches: ['cache'] };
  const { team, upstream } = await startMirrored({ gate, files: { 'spec/north-star.md': 'The aim' } });
  const { human, coder } = team;
  const start = await team.tip();
  await human.confirm_spec({ project, spec_commit: start });
  const landed = await team.land(await team.approved({ a: 'a' }));
  const unspent = await team.approved({ b: 'b' }, { branch: 'taken' });
  const tag = await coder.raise_decision({
    ...YES_OR_NO,
    action: 'git.push.tag',
    target: 'app:v1',
    domain: 'technical',
  });
  await human.resolve_decision({ decision: tag.id, choice: 'yes' });
  const key = await human.create_attach_key({ project, checkout: team.source.folder });
  await human.set_forge({ project, lfsUrl: `${team.url}/lfs`, credential: { token: 'secret' } });
  await human.pause_branch(MAIN);
  await commitByHand(team.bare, 'By hand');
  await human.list_projects();
  await human.sync_mirror({ project });
  const mirrored = await upstream.git('rev-parse', 'main');

  await human.remove_project({ project });
  expect(readdirSync(join(team.home.root, 'forge'))).toEqual([]);
  const added = await addAgain(team, { gate: { ...gate, sandbox: 'none' }, protect: ['main', 'release/*'] });

  expect(added.branches).toMatchObject([{ branch: 'main', tip: start, paused: false, drifted: false }]);
  expect((await human.read_spec({ project })).confirmed).toBe(false);
  expect((await human.list_tasks({ project, state: 'all' })).tasks).toEqual([]);
  expect(await outcome(team.land(unspent))).toBe('not-found');
  expect((await human.show_decision({ decision: tag.id })).state).toBe('void');
  const attach = connect({ url: team.url, token: key.token })('attach_coder', { project, checkout: '/work/app-1' });
  expect(await outcome(attach)).toBe('invalid-token');
  const old = await team.clone();
  await old.git('fetch', '--quiet', upstream.folder, 'main');
  await old.git('push', '--quiet', await team.remote('cto'), `${landed.commit}:refs/heads/taken`);
  const oldTip = human.create_branch({ project, branch: 'release/1', commit: String(landed.commit) });
  expect(await outcome(oldTip)).toBe('protected-branch');

  const again = await team.land(await team.approved({ a: 'a' }));

  expect((await runLines(team)).at(-1)).toBe(`landing ${again.candidate} green`);
  expect((await human.read_gate_log({ run: String(again.gateRun) })).text).not.toMatch(/^old$/m);
  expect(vi.mocked(recordedTips).mock.results.at(-1)?.value).not.toContain(landed.commit);
  expect(await upstream.git('rev-parse', 'main')).toBe(mirrored);
  await human.set_forge({ project, mirror: { url: upstream.folder } });
  expect(await human.sync_mirror({ project })).toMatchObject({ state: 'diverged' });
  expect((await verifyHome(team.home.root)).branches).toMatchObject([{ project, landings: 1 }]);
  expect((await human.remove_project({ project })).keptAs).toBe('app~2');
  await verifyBackUpAndRestore(team);
});

test('a new project reads no object of the removed one', async () => {
  const team = await startTeam();
  const old = await team.tip();
  await team.bare.git('repack', '-adq');
  await treeOf(team.bare.folder, old as never);

  await team.human.remove_project({ project });
  await addAgain(team, { from: (await makeSource(join(team.root, 'other'), { other: 'other' })).folder });

  await expect(treeOf(team.bare.folder, old as never)).rejects.toThrow('missing');
});

test('a project that is out of service, one that was deleted from the file, and a stray folder can be removed', async () => {
  const team = await startTeam();
  const work = await team.approved({ a: 'a' });
  rmSync(team.bare.folder, { recursive: true });
  expect(await inbox(team.human)).toEqual(['out-of-service app']);
  expect((await team.human.remove_project({ project })).closed).toEqual([work.task]);
  await addAgain(team);
  expect(await inbox(team.human)).toEqual([]);

  const next = await team.submit({ b: 'b' });
  team.editBusiness((business) => delete business.projects.app);
  await team.restart();
  await expect(addAgain(team)).rejects.toMatchObject({ next: expect.stringContaining('landgate project remove app') });
  expect((await team.human.remove_project({ project })).closed).toEqual([next.task]);

  mkdirSync(team.bare.folder);
  writeFileSync(join(team.bare.folder, 'notes'), 'Kept');
  const both = [1, 2].map(() => outcome(team.human.remove_project({ project })));
  expect((await Promise.all(both)).filter((ended) => ended === 'done')).toHaveLength(1);
  expect(existsSync(join(team.home.root, 'removed/app~3/repository.git/notes'))).toBe(true);
  await addAgain(team);
  await verifyHome(team.home.root);
});

test("a removal ends the project's agent runs, and is refused while an instance is set to be launched there", async () => {
  const team = await startLaunchingTeam({ instances: { worker: 'researcher' } });
  team.program({ worker: { command: HOLDS, project } }, { sandbox: 'none' });
  const { run } = await team.hold('worker');

  await expect(team.human.remove_project({ project })).rejects.toThrow('worker is launched in app');
  expect(existsSync(join(team.home.root, 'removed'))).toBe(false);
  expect((await team.submit({ a: 'a' })).task).toBe('T-1');

  team.editBusiness((business) => delete business.instances.worker.project);
  await team.human.remove_project({ project });
  expect((await team.over(run)).state).toBe('ended');
});

test.each([
  ['the project has left the file', endOpenWork],
  ['the repository has moved', retireRecord],
])('a removal that is cut short once %s leaves a sound home, and a second call finishes it', async (_, step) => {
  const team = await startTeam();
  const landed = await team.land(await team.approved({ a: 'a' }));
  const work = await team.approved({ b: 'b' });
  vi.mocked(step).mockImplementationOnce(() => {
    throw new Error('Cut short');
  });
  await expect(team.human.remove_project({ project })).rejects.toThrow();
  await team.stop();

  const restored = await startService({ home: await verifyBackUpAndRestore(team), port: 0 });
  const call = connect({ url: restored.url, token: await team.tokenOf('human') });
  await call('remove_project', { project }).finally(() => restored.stop());
  await team.restart();
  expect(await outcome(addAgain(team))).toBe('already-exists');
  const { folder } = await team.human.remove_project({ project });

  expect(await new Checkout(join(folder, 'repository.git')).git('rev-parse', 'main')).toBe(landed.commit);
  expect((await team.human.show_decision({ decision: work.decision })).state).toBe('void');
  await addAgain(team);
  await verifyHome(team.home.root);
});
