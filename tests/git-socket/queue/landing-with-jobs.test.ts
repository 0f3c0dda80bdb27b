import { expect, test } from 'vitest';
import { startSigning } from '../../../src/upkeep/verify/signing-key.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { untilRecorded } from '../../support/events.js';
import { takeMail } from '../../support/outcomes.js';
import { copyOfHome, editRecord } from '../../upkeep/record-editing.js';
import { chainOf, jobLines, jobTeam, LINT, untilJobs } from './job-team.js';
import { approvedFiles, endsOf, enqueue, enqueueTogether, landedTasks, MAIN, until } from './steered-gate.js';

test('a landing runs the jobs whose inputs it changes, side by side, and no others', async () => {
  const team = await jobTeam();
  team.stopJob('api');
  team.stopJob('web');
  const landings = await enqueue(team, await approvedFiles(team, 'shared/new'));
  await untilJobs(team, ['api landing T-1/1 running', 'web landing T-1/1 running']);
  team.letGo('web');
  await until(async () =>
    expect(await chainOf(team)).toMatchObject([
      { result: 'running', jobs: [{ result: 'running' }, { result: 'green' }] },
    ]),
  );
  team.letGo('api');
  await endsOf(team, landings);

  await team.land(await team.approved({ 'api/notes.md': '' }));
  await team.land(await team.approved({ '.gitattributes': '*.png binary\n' }));
  await team.land(await team.approved({ 'docs/.gitattributes': '*.png binary\n', 'web/w': null }));

  expect((await jobLines(team)).map((line) => line.replace(/ landing| green/g, ''))).toEqual([
    'api T-1/1',
    'api T-3/1',
    'web T-1/1',
    'web T-3/1',
    'web T-4/1',
  ]);
});

test('quick changes pass a slow job, which runs once; a stack and a change of the same file stay behind', async () => {
  const team = await jobTeam({ steps: LINT }, { files: { 'api/a': '', notes: '1\n2\n3\n4\n5\n6\n' } });
  const slow = await team.approved({ 'api/new': '', notes: 'one\n2\n3\n4\n5\n6\n' });
  const stacked = await team.approved({ 'docs/top': '' }, { from: slow.commit });
  const sameFile = await team.approved({ notes: '1\n2\n3\n4\n5\nsix\n' });
  const quick = await approvedFiles(team, 'docs/a', 'docs/b');
  team.stopJob('api');
  const landings = await enqueueTogether(team, [slow, stacked, sameFile]);
  await untilJobs(team, ['api landing T-1/1 running', ...[1, 2, 3].map((task) => `lint landing T-${task}/1 green`)]);

  for (const work of quick) await team.land(work);
  expect(await landedTasks(team)).toEqual(['T-4', 'T-5']);
  team.letGo('api');

  await endsOf(team, landings);
  expect(await landedTasks(team)).toEqual(['T-4', 'T-5', 'T-1', 'T-2', 'T-3']);
  const ofSlow = (await jobLines(team)).filter((line) => line.includes('T-1/1'));
  expect(ofSlow.filter((line) => line.startsWith('api'))).toEqual(['api landing T-1/1 green']);
  expect(ofSlow.filter((line) => line.startsWith('lint'))).toHaveLength(2);
  expect(await verifyHome(team.home.root)).toMatchObject({ branches: [{ landings: 5, gated: 5 }] });
});

test('a landing does not pass one of higher priority', async () => {
  const team = await jobTeam();
  const works = await approvedFiles(team, 'api/new', 'web/new');
  await team.human.task_priority({ task: 'T-1', priority: 1 });
  team.stopJob('api');
  const landings = await enqueueTogether(team, works);
  await untilJobs(team, ['api landing T-1/1 running', 'web landing T-2/1 green']);
  expect(await chainOf(team)).toMatchObject([{ notNeeded: ['web'] }, { result: 'green', notNeeded: ['api'] }]);

  await team.human.task_priority({ task: 'T-1', priority: 0 });

  expect(await endsOf(team, landings.slice(1))).toEqual(['landed']);
  expect(await jobLines(team)).toEqual(['api landing T-1/1 running', 'web landing T-2/1 green']);
});

test('a red job blames the landing that changed its key, once the tip is known to pass, and cancels no other job', async () => {
  const team = await jobTeam();
  team.stopJob('api');
  const landings = await enqueueTogether(team, await approvedFiles(team, 'api/new', 'web/bad', 'web/good'));

  expect(await endsOf(team, landings.slice(1))).toEqual(['gate-failed', 'landed']);
  const { refusal } = await team.human.show_landing({ landing: landings[1] });
  expect(refusal).toMatchObject({ job: 'web', message: 'Step test of job web failed on T-2/1.' });
  expect((await team.coder.show_task({ task: 'T-2' })).gate).toMatchObject({ job: 'web', state: 'red' });
  const lines = await jobLines(team);
  expect(lines).toContain('web tip - green');
  expect(lines.filter((line) => line.startsWith('api'))).toEqual(['api landing T-1/1 running']);
});

test('a job that fails on the tip blames nobody and stops no other job, and stays red until its own fix lands', async () => {
  const team = await jobTeam({}, { files: { 'api/bad': '', 'web/w': '' } });
  const [stopped, other] = await approvedFiles(team, 'api/new', 'web/new');
  const isRed = async () => (await team.human.show_queue()).projects[0].branches[0].redTip;

  await expect(team.land(stopped)).rejects.toMatchObject({ code: 'gate-failed', fields: { tipRed: true } });
  await team.land(other);
  expect(await isRed()).toBe(true);
  await team.land(await team.approved({ 'api/bad': null }));

  expect(await isRed()).toBe(false);
  expect(await team.land(stopped)).toMatchObject({ state: 'landed' });
});

test('work that a red job stopped is tried again once that job is mended, though another stays red', async () => {
  const team = await jobTeam({}, { files: { 'api/bad': '', 'web/bad': '' } });
  const stopped = await approvedFiles(team, 'api/new', 'web/new');
  for (const work of stopped) await expect(team.land(work)).rejects.toMatchObject({ fields: { tipRed: true } });

  await team.land(await team.approved({ 'api/bad': null }));

  const retries = (await takeMail(team.mergeGate)).filter(({ retry }) => retry);
  expect(retries.map(({ task }) => task)).toEqual(['T-1']);
});

test('an early run that a red job failed is made again once that job is mended, though another stays red', async () => {
  const team = await jobTeam({ early: true }, { files: { 'api/bad': '', 'web/bad': '' } });
  await team.submit({ 'api/new': '' });
  await team.submit({ 'web/new': '' });
  const red = ['api early T-1/1 red', 'api tip - red', 'web early T-2/1 red', 'web tip - red'];
  await untilJobs(team, red);

  await team.land(await team.approved({ 'api/bad': null }));

  await untilRecorded(team, async () => expect(await jobLines(team)).toContain('api early T-1/1 green'));
  expect((await jobLines(team)).filter((line) => line.endsWith('red'))).toEqual(red);
});

test('an early green holds across trees, rounds, restarts and edits of other jobs, and not past an edit of its own', async () => {
  const team = await jobTeam({ early: true });
  const first = await team.submit({ 'shared/new': '' });
  await untilJobs(team, ['api early T-1/1 green', 'web early T-1/1 green']);
  await team.land(await team.approved({ 'docs/a': '' }));
  await team.restart();
  const second = await team.approved({ 'shared/new': '', 'docs/b': '' }, { task: first.task, branch: first.branch });
  team.stopJob('web');
  team.editBusiness(({ projects }) => {
    projects.app.gate.jobs[1].steps[0].run += '; true';
  });

  const landings = await enqueue(team, [second]);

  await until(async () =>
    expect((await chainOf(team))[0].jobs).toMatchObject([
      { job: 'api', result: 'reused' },
      { job: 'web', result: 'running' },
    ]),
  );
  team.letGo('web');
  expect(await endsOf(team, landings)).toEqual(['landed']);
  expect((await jobLines(team)).filter((line) => /^(api|web)/.test(line))).toHaveLength(3);
});

test('a run goes on when a new round has the same inputs, and ends when one has not', async () => {
  const team = await jobTeam({ early: true });
  team.stopJob('api');
  const { task, branch } = await team.submit({ 'api/new': '1' });
  await untilJobs(team, ['api early T-1/1 running']);

  await team.submit({ 'api/new': '1', 'web/new': '' }, { task, branch });
  await untilJobs(team, ['api early T-1/1 running', 'web early T-1/2 green']);
  expect((await team.coder.show_task({ task })).gate).toMatchObject({ job: 'api', state: 'running' });
  await team.submit({ 'api/new': '2' }, { task, branch });

  await untilJobs(team, ['api early T-1/1 cancelled', 'web early T-1/2 green', 'api early T-1/3 running']);
});

test('without reuse a landing runs its jobs itself, and being passed does not repeat them', async () => {
  const team = await jobTeam({ early: true, reuse: false });
  const [slow] = await approvedFiles(team, 'api/new');
  await untilJobs(team, ['api early T-1/1 green']);
  team.stopJob('api');
  const landings = await enqueue(team, [slow]);
  await untilJobs(team, ['api early T-1/1 green', 'api landing T-1/1 running']);

  await team.land(await team.approved({ 'docs/a': '' }));
  team.letGo('api');

  expect(await endsOf(team, landings)).toEqual(['landed']);
  expect((await jobLines(team)).filter((line) => line.startsWith('api'))).toHaveLength(2);
});

test('signed batches and a waiver land with jobs, and verify tells them from a forged record', async () => {
  const team = await jobTeam({ batch: 4 }, { project: { protect: ['main', 'release/*'] } });
  await startSigning(team.home);
  const batch = await enqueueTogether(team, await approvedFiles(team, 'api/1', 'web/1', 'api/2', 'shared/1'));
  await endsOf(team, batch);
  expect(await jobLines(team)).toEqual(['api landing T-4/1 green', 'web landing T-4/1 green']);
  const inside = await team.bare.git('rev-parse', 'main~1');
  await expect(team.human.create_branch({ ...MAIN, branch: 'release/1', commit: inside })).rejects.toThrow();
  await team.land(await team.approved({ 'api/3': '' }));
  const [waived] = await approvedFiles(team, 'web/bad');
  await team.human.approve_task({ candidate: waived.candidate, waiveGate: 'An outage' });
  await team.land(waived);
  await team.stop();

  const [verified] = (await verifyHome(team.home.root)).branches;
  expect(verified).toMatchObject({ landings: 6, gated: 5, exceptions: [{ kind: 'adopted' }, { kind: 'waived' }] });
  expect(await team.bare.git('cat-file', 'commit', 'main')).toContain('gpgsig');
  const { folder } = copyOfHome(team.home.root);
  const older = "(SELECT json_array(min(id)) FROM gate_runs WHERE job = 'api')";
  const forged = `UPDATE events SET body = json_set(body, '$.jobRuns', json(${older}))
    WHERE kind = 'landing.landed' AND subject = 'L-5'`;
  editRecord(folder, forged, { forge: true });
  await expect(verifyHome(folder)).rejects.toThrow(/L-5 .* tested neither its tree/);
});

test('a try runs every job on the tip, and stands as the worst of them', async () => {
  const team = await jobTeam({}, { files: { 'api/a': '', 'web/bad': '' } });

  const tried = await team.human.try_gate({ project: 'app', wait: true });

  expect(tried).toMatchObject({ job: 'web', state: 'red', runs: [{ job: 'api', state: 'green' }, { job: 'web' }] });
});
