import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shipped } from '../../src/protocol/home.js';
import { newcomer } from '../cli/up/up-rig.js';
import { startReceiver } from '../runners/outside-rig.js';
import { eventAbout } from '../support/events.js';
import { makeSource, scratchFolder, startTeam, type TeamOptions, YES_OR_NO } from '../support/team.js';
import { examplesOn, manualPages, whyNotRun } from './examples.js';
import { Reader } from './reader.js';

/** The README is followed in tests/stories/quick-start.test.ts. The examples for a forge need one, and are only parsed. */
const TESTED_ELSEWHERE = /^README|forge/;

const LOGIN = 'src/login.ts';
const login = (last: string) => ({ [LOGIN]: `${'line\n'.repeat(50)}${last}\n` });

/** A reader beside a running service. `as` makes them an instance, in its own clone if it has one. */
async function sitDown(options: TeamOptions = {}) {
  const team = await startTeam(options);
  const home = scratchFolder();
  const reader = new Reader(home, { LANDGATE_URL: team.url, LANDGATE_HOME: team.home.root });
  const as = async (instance: string, folder = home) =>
    reader.does(`export LANDGATE_TOKEN=${await team.tokenOf(instance)}; cd '${folder}'`);
  await as('human');
  return { team, home, reader, as };
}

test('no page with examples is left out', () => {
  const stories = ['running-the-examples.test.ts', 'walking-through.sandbox.test.ts']
    .map((file) => readFileSync(shipped('tests/docs', file), 'utf8'))
    .join();

  const pages = manualPages().filter((page) => examplesOn(page).some((example) => !whyNotRun(example)));

  const left = pages.filter((page) => !stories.includes(`'${page.replace('docs/', '')}'`));
  expect(left.filter((page) => !TESTED_ELSEWHERE.test(page))).toEqual([]);
});

test('one command, connecting an agent, and the business file', async () => {
  const user = newcomer();
  user.repository('src/app', { Makefile: 'check:\n\ttrue\n' });
  const reader = new Reader(user.root);
  await reader.does('cd src/app');

  reader.opens('up.md');
  await reader.readsUpTo('git pull');
  await reader.does('landgate up && git tag v1.0');
  await reader.readsOn();
  await reader.readsAll('business-file.md');

  reader.opens('agents.md');
  await reader.readsUpTo('git push');
  await reader.does('cd ../app-1 && echo a > a && git add a && git commit -qm A');
  await reader.readsUpTo('mkdir');
  await reader.does('git reset -q --hard main && echo fixed > login.txt');
  reader.takes({ 'T-1/1': 'T-2/1' });
  await reader.readsOn();
});

test('landing, and looking at what has landed', async () => {
  const { team, reader, as } = await sitDown({ gate: 'echo No timeout', files: login('first') });
  const clone = await team.clone();
  await clone.git('switch', '-c', 'fix');
  const commit = await clone.commit({ 'docs/a.md': 'a\n' });

  reader.opens('landing.md');
  for (const [instance, next] of [
    ['coder', 'landgate review'],
    ['reviewer', 'landgate decision raise'],
    ['merge-gate', 'landgate decision resolve'],
    ['cto', 'landgate land'],
    ['merge-gate', 'landgate sync'],
  ] as const) {
    await as(instance, clone.folder);
    await reader.readsUpTo(next);
  }
  await clone.commit(login('ours'));
  await team.land(await team.approved(login('theirs'), { by: 'maintainer' }));
  await as('coder', clone.folder);
  await reader.readsOn();
  await reader.readsAll('merges.md', { main: 'origin/main' });

  await as('human');
  await reader.readsAll('gate.md', { 'T-1': 'T-3', 'G-12': 'G-1' });
  await reader.readsAll('audit.md', { '4f2a91c': commit.slice(0, 7) });
  await reader.readsAll('console.md', { 'T-4': 'T-1' });
  await reader.readsAll('queue.md');
  await reader.readsAll('digest.md');
  await reader.readsAll('flags.md');
  await reader.readsAll('rules.md', { 'T-7': 'T-3' });
});

test('tasks, reviews, and reading a candidate', async () => {
  const { team, reader, as } = await sitDown({ instances: { 'coder-1': 'coder' } });
  const clone = await team.clone('coder-1');
  await clone.git('switch', '-c', 'fix');
  await clone.commit(login('1'));
  const nextRound = (last: string) => team.submit(login(last), { by: 'coder-1', branch: 'fix' });

  reader.opens('reviews.md');
  await reader.readsUpTo('landgate submit');
  await as('coder-1', clone.folder);
  await reader.readsUpTo('landgate project set');
  await nextRound('2');
  await as('human');
  await reader.readsUpTo('landgate review diff');
  await as('reviewer');
  await reader.readsUpTo('landgate review approve');
  await nextRound('3');
  reader.takes({ 'C-1': 'C-2' });
  await reader.readsUpTo('landgate approve');
  await as('human');
  await reader.readsUpTo('landgate approve T-1 --override');
  const { id } = await team.raise({ task: 'T-1' });
  await team.cto.resolve_decision({ decision: id, choice: 'no' });
  reader.takes({ 'D-4': id });
  await reader.readsOn();
  await reader.readsAll('reading.md');
});

test('roles and decisions', async () => {
  const { team, reader, as } = await sitDown({ files: { 'spec/north-star.md': '# App\n' } });
  await team.submit({ a: 'a' });
  const { id } = await team.coder.raise_decision({ ...YES_OR_NO, action: 'deploy', target: 'production' });
  await team.human.resolve_decision({ decision: id, choice: 'yes' });

  reader.opens('roles.md');
  reader.takes({ 'D-7': id, 'T-4': 'T-1' });
  await reader.does('ln -s /bin/true deploy');
  await as('coder');
  await reader.readsUpTo('landgate spec confirm');
  await as('human');
  await reader.readsUpTo('landgate decision raise');
  await as('coder');
  await reader.readsOn();
});

test('workspaces', async () => {
  const { team, reader, as } = await sitDown({ files: login('first') });
  await as('coder');

  reader.opens('workspaces.md');
  await reader.readsUpTo('git commit');
  await reader.does(`sed -i 1d ${LOGIN}`);
  await reader.readsUpTo('landgate submit -m');
  await reader.does('echo search > search');
  reader.takes({ 'T-1': 'T-2' });
  await reader.readsUpTo('landgate submit -m');
  await reader.does('git switch -qc stacked origin/main && echo find > find');
  reader.takes({ 'T-1': 'T-3', 'T-2': 'T-4' });
  await reader.readsUpTo("landgate submit -m 'Rank");
  await reader.does('echo rank > rank');
  await reader.readsUpTo('git commit --amend');
  await reader.does(`echo ours >> ${LOGIN}`);
  await reader.readsUpTo('landgate sync');
  await team.land(await team.approved(login('theirs')));
  await reader.does('landgate start T-3');
  reader.takes({ 'T-1/2': 'T-3/3' });
  await reader.readsOn();
});

test('reverts and branches', async () => {
  const { team, reader, as } = await sitDown({ files: login('first'), project: { protect: ['main', 'release/*'] } });
  await team.human.create_branch({ project: 'app', branch: 'release/1', commit: await team.tip() });
  await team.land(await team.approved(login('second')));
  await team.land(await team.approved({ a: 'a' }, { into: 'release/1' }));
  const clone = await team.clone();

  reader.opens('branches.md');
  await as('coder', clone.folder);
  await reader.readsUpTo('landgate start');
  const { task } = await team.land(await team.approved(login('third')));
  await team.land(await team.approved(login('fourth')));
  await expect(team.coder.revert_task({ task, reason: 'Wrong' })).rejects.toMatchObject({ code: 'merge-conflict' });
  reader.takes({ 'T-7': 'T-8', 'T-9': 'T-4' });
  await reader.readsUpTo('landgate submit');
  await reader.does(`edit ${LOGIN}`);
  await reader.readsUpTo('landgate branch pause');
  await as('human');
  await reader.readsOn();
});

test('projects and pushes', async () => {
  const { team, home, reader, as } = await sitDown({ project: { protect: ['main', 'release/*'] } });
  await makeSource(join(home, 'src/shop'));
  await team.human.add_project({ name: 'empty', gate: { steps: [], sandbox: 'none' } });
  await team.source.git('remote', 'add', 'origin', await team.remote('human', 'empty'));
  const clone = await team.clone();
  await clone.git('tag', 'v1.2');

  reader.opens('projects.md');
  reader.takes({ app: 'shop', '~/.local/share/landgate/home': team.home.root });
  await reader.readsUpTo('landgate branch create');
  reader.takes({ COMMIT: await team.tip() });
  await reader.readsUpTo('git push');
  await as('human', team.source.folder);
  reader.takes({ app: 'empty' });
  await reader.readsUpTo('landgate decision raise');
  await as('coder', clone.folder);
  reader.takes({});
  await reader.readsUpTo('git push');
  await team.human.resolve_decision({ decision: 'D-1', choice: 'yes' });
  await as('human', clone.folder);
  await reader.readsOn();
});

test('people, their keys, and agent runs', async () => {
  const { team, reader } = await sitDown({ instances: { lead: 'human', guest: 'human', 'coder-1': 'coder' } });

  reader.opens('people.md');
  await reader.readsUpTo('landgate person invite');
  reader.takes({ lead: 'lead-2', guest: 'guest-2' });
  await reader.readsOn();

  // Its pushes go over HTTP here, since there is no sshd.
  await team.source.git('remote', 'add', 'origin', await team.remote('coder'));
  await team.source.commit({ a: 'a' });
  await reader.does(`mkdir .ssh && cd '${team.source.folder}' && ssh-keygen -q -t ed25519 -N '' -f id_ed25519`);
  reader.opens('ssh.md');
  await reader.readsUpTo('landgate token revoke');
  reader.takes({ ID: (await team.human.list_tokens({ instance: 'coder' })).tokens.at(-1)?.id ?? '' });
  await reader.readsOn();

  await reader.readsAll('operating.md', { 'http://127.0.0.1:7420': `${team.url} <<< "$LANDGATE_TOKEN"` });

  team.editBusiness((business) => {
    Object.assign(business.instances.coder, { command: 'echo Working', wake: true });
    business.launch = { instances: ['coder'], sandbox: 'none' };
  });
  reader.opens('runs.md');
  await reader.readsUpTo('landgate runs');
  await eventAbout(team, 'coder', 'run.started');
  await reader.readsOn();
});

test('jobs, tests, and an outside CI', async () => {
  const report = '<testsuite><testcase name="times out"/></testsuite>';
  const files = {
    'package.json': '{ "workspaces": ["api"] }',
    'api/package.json': '{ "name": "api", "scripts": { "test": "true" } }',
    'junit.xml': report,
  };
  const steps = [{ name: 'test', run: `echo '${report}' > junit.xml`, junit: 'junit.xml' }];
  const { team, home, reader, as } = await sitDown({ files, gate: { steps } });
  // The suggested jobs would install packages.
  await reader.does('ln -s /bin/true .bin/npm');
  await team.human.set_project({ project: 'app', settings: { gate: { env: { PATH: `${home}/.bin:/usr/bin:/bin` } } } });
  await team.land(await team.approved({ a: 'a' }));
  await team.submit({ 'api/a': 'a' });
  await reader.readsAll('job-inputs.md');
  await reader.readsAll('jobs.md', { 'T-1': 'T-2' });

  reader.opens('tests.md');
  reader.takes({ 'T-4': 'T-1' });
  await reader.readsUpTo('landgate test send');
  const ci = await startReceiver();
  const gate = { ...ci.gate({}, { steps }), jobs: null, env: null };
  await team.human.set_project({ project: 'app', settings: { gate } });
  const { run } = await team.human.try_gate({ project: 'app' });
  await ci.delivery('requested', run);
  await team.source.script('git pull -q "$1" main', team.bare.folder);
  await as('runner', team.source.folder);
  await reader.does('export API_KEY=not-a-real-key');
  reader.takes({ 'G-12': run });
  await reader.readsUpTo('landgate test quarantine');
  await as('human');
  await reader.readsOn();

  await reader.readsAll('webhooks.md', { RECEIVER_URL: `'${(await startReceiver()).gate().runner.url}'` });
  await reader.readsOnly('runners.md', 'landgate token create', {});
  await reader.readsOnly('runners.md', 'landgate worker list', {});
  await as('runner', team.source.folder);
  await reader.readsOnly('runners.md', 'curl', { 'G-12': run });
});

test('recovery', async () => {
  const { team, home, reader, as } = await sitDown();
  const clone = await team.clone();
  const start = await team.tip();
  await team.land(await team.approved({ a: 'a' }));
  const moveByHand = () => team.bare.git('-c', 'core.hooksPath=/dev/null', 'update-ref', 'refs/heads/main', start);
  const land = async (file: string) => {
    await team.land(await team.approved({ [file]: file }));
    await clone.script('git fetch -q && git checkout -q -B main origin/main');
  };

  reader.opens('recovery.md');
  await moveByHand();
  await reader.readsUpTo('landgate reconcile app main --accept');
  await moveByHand();
  reader.takes({ FULL_COMMIT_ID: start });
  await reader.readsUpTo('landgate verify');
  const { seq, hash } = await eventAbout(team, 'T-1', 'landing.landed');
  await as('human', clone.folder);
  reader.takes({ '41:9c1f…': `${seq}:${hash}`, 'landgate.pub': '~/landgate.pub' });
  await reader.readsUpTo('landgate verify --clone');
  await land('b');
  const places = { '/backups': `${home}/backups`, '~/src/app': clone.folder, 'landgate.pub': '~/landgate.pub' };
  reader.takes({ ...places, LAST_VERIFIED_TIP: await team.tip() });
  await reader.readsUpTo('landgate restore');
  await land('c');
  await team.stop();
  await reader.readsUpTo('landgate branch resume');
  await team.restart();
  await reader.readsOn();
});
