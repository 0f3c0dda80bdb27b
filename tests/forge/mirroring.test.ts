import { once } from 'node:events';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { secondsUntilNextAttempt } from '../../src/forge/back-off.js';
import { pushUpstream as pushRefs } from '../../src/git/forge/upstream-refs.js';
import { branchRef } from '../../src/protocol/ids.js';
import { startTeam } from '../support/team.js';
import { eventsOf, landFiles, mirrorBecomes, mirrorOf, PATIENCE, startMirrored } from './upstream.js';

test('the wait doubles with each failure, up to the time between polls', () => {
  expect([0, 1, 2, 3, 6, 7, 5000].map((failures) => secondsUntilNextAttempt(failures, 60))).toEqual([
    60, 1, 2, 4, 32, 60, 60,
  ]);
});

test('landings and tags go upstream by themselves; nothing else does, and nothing there is replaced or pruned', async () => {
  const { team, upstream, pushUpstream } = await startMirrored();
  const theirs = await pushUpstream({ 'theirs.txt': 'x' }, 'refs/heads/theirs');
  await upstream.git('tag', 'v1', theirs);
  const commit = await landFiles(team, { 'a.txt': 'a' });
  await mirrorBecomes(team, { state: 'current', branches: [{ upstream: commit, behind: 0 }] });

  const person = await team.clone('human');
  await person.git('tag', 'v1');
  await person.git('tag', 'v2');
  await person.git('push', '--quiet', 'origin', 'v1', 'v2');
  await mirrorBecomes(team, { state: 'current', differingTags: ['v1'] });

  expect((await upstream.git('for-each-ref', '--format=%(refname) %(objectname)')).split('\n')).toEqual([
    `refs/heads/main ${commit}`,
    `refs/heads/theirs ${theirs}`,
    `refs/tags/v1 ${theirs}`,
    `refs/tags/v2 ${commit}`,
  ]);
});

test('every protected branch goes upstream, at its recorded tip and not where its ref has drifted', async () => {
  const { team, upstream, sync } = await startMirrored({ project: { protect: ['main', 'release/*'] } });
  const tip = await team.tip();
  const { commit } = await team.submit({ 'a.txt': 'a' });
  await team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', commit);
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: tip });

  await mirrorBecomes(team, { branches: [{ branch: 'main' }, { branch: 'release/1', state: 'current' }] });
  await sync();
  expect(await upstream.git('rev-parse', 'main', 'release/1')).toBe(`${tip}\n${tip}`);
});

test('a commit that reaches upstream after the mirror has looked is not overwritten', async () => {
  const { team, upstream, pushUpstream } = await startMirrored();
  const { commit: ours } = await team.submit({ 'a.txt': 'a' });
  const theirs = await pushUpstream({ 'theirs.txt': 'x' });
  const forge = { url: upstream.folder, credentialFile: join(team.root, 'none') };
  const refs = [{ ref: branchRef('main'), object: ours }];

  const outcome = await pushRefs(team.bare.folder, forge, refs, new AbortController().signal);
  expect(outcome).toEqual({ pushed: [], failure: expect.stringContaining('refs/heads/main [rejected]') });
  expect(await upstream.git('rev-parse', 'main')).toBe(theirs);
});

test('an outage is counted and shown once, and the mirror catches up, also across a restart', async () => {
  const { team, upstream, sync } = await startMirrored();
  renameSync(upstream.folder, `${upstream.folder}.away`);
  await landFiles(team, { 'a.txt': 'a' });
  const commit = await landFiles(team, { 'b.txt': 'b' });

  expect(await sync()).toMatchObject({ state: 'failing', branches: [{ state: 'behind', behind: 2 }] });
  expect((await team.human.show_inbox()).items).toContainEqual(
    expect.objectContaining({ kind: 'mirror', next: 'landgate mirror sync app' }),
  );

  await team.restart();
  renameSync(`${upstream.folder}.away`, upstream.folder);
  await mirrorBecomes(team, { state: 'current', failure: null });
  expect(await upstream.git('rev-parse', 'main')).toBe(commit);
  expect(await eventsOf(team, 'mirror.failed')).toHaveLength(1);
  expect(await eventsOf(team, 'mirror.recovered')).toHaveLength(1);
});

test('a forge that never answers holds up neither a landing nor the end of the service', async () => {
  const silent = createServer();
  await once(silent.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void silent.close());
  const asked = once(silent, 'connection');
  const url = `http://127.0.0.1:${(silent.address() as AddressInfo).port}/app.git`;
  const team = await startTeam({ project: { mirror: { url } } });
  const [connection] = await asked;
  const hungUp = new Promise((resolve) =>
    connection
      .on('error', () => {})
      .on('close', resolve)
      .resume(),
  );

  expect(await landFiles(team, { 'a.txt': 'a' })).toBe(await team.tip());
  expect(await mirrorOf(team)).toMatchObject({ state: 'behind', checkedAt: null, branches: [{ behind: 1 }] });
  await team.stop();
  await hungUp;
});

test("a push that upstream declines is shown in upstream's words", async () => {
  const { team, upstream } = await startMirrored();
  writeFileSync(join(upstream.folder, 'hooks', 'pre-receive'), '#!/bin/sh\necho main is locked; exit 1\n', {
    mode: 0o755,
  });
  await landFiles(team, { 'a.txt': 'a' });
  await mirrorBecomes(team, { state: 'failing', failure: expect.stringMatching(/refs\/heads\/main.*main is locked/) });
});

test('a tag or a branch that upstream declines holds back no other branch', async () => {
  const { team, upstream, sync } = await startMirrored({ project: { protect: ['main', 'release/*'] } });
  // Like a forge's own hook, it declines the whole push for one ref.
  const hook = '#!/bin/sh\n! grep -E " refs/(tags|heads/release)/"\n';
  writeFileSync(join(upstream.folder, 'hooks', 'pre-receive'), hook, { mode: 0o755 });
  const person = await team.clone('human');
  await person.git('tag', 'v1');
  await person.git('push', '--quiet', 'origin', 'v1');
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: 'main' });

  const commit = await landFiles(team, { 'a.txt': 'a' });
  await sync();

  expect(await upstream.git('rev-parse', 'main')).toBe(commit);
  expect(await mirrorOf(team)).toMatchObject({ state: 'failing' });
});

test('commits made upstream are never overwritten, and land by merge even where the project squashes', async () => {
  const { team, upstream, pushUpstream, sync, submitUpstream } = await startMirrored({
    project: { strategy: 'squash' },
  });
  const theirs = await pushUpstream({ 'theirs.txt': 'x' });
  const ours = await landFiles(team, { 'a.txt': 'a' });

  await mirrorBecomes(team, { state: 'diverged', branches: [{ upstream: theirs, upstreamOnly: 1, behind: 1 }] });
  expect(await upstream.git('rev-parse', 'main')).toBe(theirs);
  const alarms = async () => (await team.human.show_inbox()).items.filter(({ kind }) => kind === 'mirror');
  expect(await alarms()).toMatchObject([{ next: 'landgate submit --project app --from-upstream main' }]);

  const work = await submitUpstream('main');
  expect(await sync()).toMatchObject({ branches: [{ task: work.task }] });
  expect(await alarms()).toEqual([]);
  const { commit } = await team.land(await team.approve(work));

  await mirrorBecomes(team, { state: 'current' });
  expect(await upstream.git('log', '-1', '--format=%H %P', 'main')).toBe(`${commit} ${ours} ${theirs}`);
  expect(await eventsOf(team, 'mirror.diverged')).toHaveLength(1);
});

test('a change that was made on both sides is brought in, though no file changes', async () => {
  const { team, pushUpstream, submitUpstream } = await startMirrored({ gate: 'true' });
  await pushUpstream({ 'a.txt': 'a' });
  await landFiles(team, { 'a.txt': 'a', 'b.txt': 'b' });
  await team.land(await team.approve(await submitUpstream('main')));
  await mirrorBecomes(team, { state: 'current' });
});

test('a divergence that conflicts is mended in a checkout, and still lands by merge', async () => {
  const { team, pushUpstream, submitUpstream } = await startMirrored({ project: { strategy: 'squash' } });
  await pushUpstream({ 'a.txt': 'theirs' });
  await landFiles(team, { 'a.txt': 'ours' });
  const { task, ref, warnings } = await submitUpstream('main');
  expect(warnings).toMatchObject([{ code: 'merge-conflict' }]);

  const coder = await team.clone();
  await coder.git('fetch', '--quiet', 'origin', `${ref}:theirs`, '+main:refs/remotes/origin/main');
  await coder.git('checkout', '--quiet', 'theirs');
  await coder.git('merge', '--quiet', '--no-edit', '--strategy=ours', 'origin/main');
  await team.land(await team.approved({ 'a.txt': 'both' }, { task, from: 'theirs' }));

  await mirrorBecomes(team, { state: 'current' });
});

test("a pull request's code runs only once a review has approved that round", async () => {
  const gate = { steps: [{ name: 'test', run: 'true' }], early: true };
  const { team, pushUpstream, submitUpstream } = await startMirrored({ gate, project: { strategy: 'squash' } });
  const ranOn = async () => (await eventsOf(team, 'gate.started')).map(({ body }) => body.candidate);
  const ranEarly = (candidate: string) => expect.poll(ranOn, PATIENCE).toContain(candidate);
  const pull = 'refs/pull/7/head';
  await pushUpstream({ 'dep.txt': '1' }, pull);
  const first = await submitUpstream(pull);
  expect(first).toMatchObject({ candidate: 'T-1/1', branch: 'from-upstream/pull/7' });

  // Early runs go in the order of their tasks, so one for a later task shows that this one was passed over.
  await ranEarly((await team.submit({ 'a.txt': 'a' })).candidate);
  expect(await ranOn()).not.toContain('T-1/1');
  await expect(team.human.try_gate({ project: 'app', candidate: 'T-1/1' })).rejects.toMatchObject({
    code: 'review-missing',
  });
  await expect(team.coder.give_verdict({ candidate: 'T-1/1', verdict: 'approve' })).rejects.toHaveProperty('code');
  await team.reviewer.give_verdict({ candidate: 'T-1/1', verdict: 'approve' });
  await ranEarly('T-1/1');

  await pushUpstream({ 'dep.txt': '2' }, pull, pull);
  await expect(submitUpstream(pull, { commit: first.commit })).rejects.toMatchObject({ code: 'candidate-changed' });
  const second = await submitUpstream(pull);
  await ranEarly((await team.submit({ 'b.txt': 'b' })).candidate);
  expect(second.candidate).toBe('T-1/2');
  expect(await ranOn()).not.toContain('T-1/2');

  const tip = await team.tip();
  await team.land(await team.approve(second));
  expect(await team.bare.git('log', '-1', '--format=%P', 'main')).toBe(tip);
  expect(await team.fileAt('dep.txt')).toBe('2');
});

test('what cannot be submitted from upstream is refused, and opens no task', async () => {
  const { team, upstream, submitUpstream } = await startMirrored();
  await team.source.git('update-index', '--add', '--cacheinfo', `160000,${await team.tip()},vendor`);
  await team.source.git('commit', '--quiet', '-m', 'Add a submodule');
  await team.source.git('push', '--quiet', upstream.folder, 'HEAD:refs/pull/1/head', 'HEAD^{tree}:refs/tags/tree');

  const tree = join(team.root, 'tree');
  const blob = await upstream.git('rev-parse', 'main:README.md');
  writeFileSync(tree, Buffer.concat([Buffer.from('100644 .git\0'), Buffer.from(blob, 'hex')]));
  const malformed = await upstream.git('hash-object', '-w', '--literally', '-t', 'tree', tree);
  const commit = await upstream.git('commit-tree', '-p', 'main', '-m', 'Add .git', malformed);
  await upstream.git('update-ref', 'refs/pull/3/head', commit);
  await expect(submitUpstream('refs/pull/3/head')).rejects.toThrow('hasDotgit');

  const codeOf = (attempt: Promise<unknown>) => attempt.catch((error) => error.code);
  expect(await codeOf(submitUpstream('refs/pull/1/head'))).toBe('submodule-refused');
  expect(await codeOf(submitUpstream('refs/pull/2/head'))).toBe('not-found');
  expect(await codeOf(submitUpstream('refs/tags/tree'))).toBe('invalid-object');
  expect(await codeOf(submitUpstream('--upload-pack=true'))).toBe('invalid-request');
  expect(await codeOf(submitUpstream('main'))).toBe('nothing-to-land');
  expect(await codeOf(team.pm.submit_upstream({ project: 'app', ref: 'main' }))).toBe('decision-required');
  expect(await codeOf(team.coder.set_forge({ project: 'app', mirror: null }))).toBe('people-only');

  await team.human.set_forge({ project: 'app', mirror: null });
  await expect(submitUpstream('main')).rejects.toThrow('app has no mirror');
  expect(readFileSync(team.home.business, 'utf8')).not.toContain('mirror');
  expect((await team.human.list_tasks()).tasks).toEqual([]);
});
