import { expect, test } from 'vitest';
import { connect } from '../../../src/protocol/client.js';
import type { Operation } from '../../../src/protocol/operations/operation.js';
import { type OperationName, operations } from '../../../src/protocol/operations/operations.js';
import { NAMING_FIELDS } from '../../../src/server/named-in.js';
import { startLaunchingTeam } from '../../agents/launching-team.js';
import { inbox, outcome } from '../../support/outcomes.js';
import { type Input, sampleInputs, withEachField } from '../../support/sample-inputs.js';
import { Checkout, makeSource, startTeam, YES_OR_NO } from '../../support/team.js';

const MARKER = 'okapi';
const HIDDEN = 'vault';
const DECLARED = Object.entries(operations) as [OperationName, Operation][];

const JUNIT = `<testsuite><testcase name="${MARKER}"><failure message="${MARKER}"/></testcase></testsuite>`;

/** `app` is for everyone. In `vault`, everything that can hold text holds the marker. */
async function teamWithVault() {
  const team = await startLaunchingTeam({
    gate: 'true',
    instances: { guest: 'human', outsider: 'maintainer', worker: 'researcher' },
  });
  const { human, coder, reviewer } = team;
  const project = HIDDEN;
  const source = await makeSource(`${team.root}/${MARKER}`, { 'spec/north-star.md': MARKER, [MARKER]: MARKER });
  const run = `echo ${MARKER}; test ! -e bad || { echo '${JUNIT}' > junit.xml; false; }`;
  await human.add_project({
    name: project,
    from: source.folder,
    protect: ['main', `${MARKER}/*`],
    gate: { sandbox: 'none', steps: [{ name: MARKER, run, junit: 'junit.xml' }] },
  });
  team.program({ worker: { command: `echo ${MARKER}; false`, project } }, { sandbox: 'none' });
  team.editBusiness(({ instances }) => {
    for (const name of ['guest', 'outsider']) instances[name].limits = { projects: ['app'] };
  });
  for (const name of ['guest', 'outsider', 'merge-gate', 'reviewer']) await team.tokenOf(name);

  const clone = new Checkout(`${team.root}/hidden-clone`);
  await new Checkout(team.root).git('clone', '--quiet', await team.remote('coder', project), clone.folder);
  async function submit(file: string) {
    const branch = `${MARKER}-${file}`;
    await clone.git('checkout', '--quiet', '-B', branch, 'origin/main');
    await clone.commit({ [file]: MARKER }, MARKER);
    await clone.git('push', '--quiet', 'origin', branch);
    return { ...(await coder.request_review({ project, branch, title: MARKER })), branch };
  }
  const landed = await team.land(await team.approve(await submit('good')));
  await outcome(team.land(await team.approve(await submit('bad'))));
  const open = await submit('open');
  const comments = [{ path: 'open', line: 1, body: MARKER }];
  await reviewer.give_verdict({ candidate: open.candidate, verdict: 'changes', reason: MARKER, comments });
  const question = { ...YES_OR_NO, question: MARKER };
  const { id: decision } = await coder.raise_decision({ ...question, action: 'task.scope.change', target: open.task });
  await coder.raise_decision({ ...question, action: 'deploy', target: MARKER });
  await coder.raise_decision({ ...question, action: 'git.push.tag', target: `${project}:${MARKER}` });
  const { id: message } = await coder.send_message({ to: 'reviewer', class: 'BLOCK', body: MARKER });
  const agentRun = await team.finish('worker');
  await human.create_branch({ project, branch: `${MARKER}/1`, commit: 'main' });
  await human.pause_branch({ project, branch: 'main', reason: MARKER });
  await human.task_hold({ task: open.task, reason: MARKER });
  await human.set_rule({ project, rule: { name: MARKER, paths: [MARKER] } });
  await human.quarantine_test({ project, test: MARKER, reason: MARKER, until: inADay() });
  await clone.attempt('push', 'origin', `HEAD:refs/heads/${MARKER}/1`, `HEAD:refs/tags/${MARKER}`);
  await outcome(coder.read_file({ candidate: open.candidate, path: MARKER.repeat(2) }));
  await outcome(coder.task_create({ project, title: MARKER }));

  const own = await team.submit({ own: 'own' }, { by: 'outsider' });
  const { run: ownRun } = await human.try_gate({ candidate: own.candidate, wait: true });
  const hidden = [project, open.task, open.candidate, landed.landing, decision, message, agentRun.run, 'G-2', 'C-1'];
  return { ...team, own, ownRun, hidden };
}

function inADay() {
  return new Date(Date.now() + 86_400_000).toISOString();
}

const nothingLike = (name: string) => (name === HIDDEN ? 'nowhere' : name.replace(/-\d+/, '-99999'));

test('no operation, transfer or metric tells an outsider anything of a hidden project', async () => {
  const team = await teamWithVault();
  const { own, hidden } = team;
  const known = { project: 'app', branch: own.branch, instance: 'coder', to: 'coder', actor: 'coder', path: 'own' };
  const ids = [own.task, own.candidate, team.ownRun, ...'DLMRCK'.split('').map((letter) => `${letter}-99999`)];
  const ask = async (token: string, name: OperationName, input: Input = {}) =>
    JSON.stringify(
      await connect({ url: team.url, token })(name, input).catch((error) => ({ ...error, message: error.message })),
    );
  const sampled = DECLARED.map(([name, operation]) => {
    const inputs = sampleInputs(operation, { ...known, ...YES_OR_NO, limit: 200, webhook: null }, ids);
    expect.soft(inputs.length, `${name} has a sample input`).toBeGreaterThan(0);
    return { name, operation, inputs };
  });

  const telling: string[] = [];
  for (const { name, operation, inputs } of sampled)
    if (operation.projects === 'visible' && (await ask(await team.tokenOf('human'), name, inputs[0])).includes(MARKER))
      telling.push(name);
  expect(telling, 'the same calls show an insider the marker').toEqual(
    expect.arrayContaining([
      'list_tasks',
      'list_decisions',
      'read_trail',
      'show_queue',
      'list_rules',
      'list_tests',
      'show_digest',
    ]),
  );

  for (const caller of ['guest', 'outsider']) {
    const token = await team.tokenOf(caller);
    for (const { name, operation, inputs } of sampled) {
      for (const input of operation.projects === 'visible' ? inputs : inputs.slice(0, 1)) {
        const answer = await ask(token, name, input);
        expect.soft(answer, `${name} ${JSON.stringify(input)} by ${caller}`).not.toMatch(RegExp(`${MARKER}|${HIDDEN}`));
      }
    }
    const metrics = await fetch(`${team.url}/metrics`, { headers: { authorization: `Bearer ${token}` } });
    expect(await metrics.text()).toSatisfy((text: string) => text.includes('"app"') && !text.includes(HIDDEN));
  }

  const token = await team.tokenOf('guest');
  for (const { name, operation, inputs } of sampled) {
    for (const { key, text, input } of withEachField(operation, inputs[0] ?? {}, hidden)) {
      const isNaming = NAMING_FIELDS.some((field) => field === key);
      const isProse = !isNaming && operation.input.shape[key].safeParse('Any words').success;
      if ((isProse && operation.projects !== 'visible') || (key === 'project' && text !== HIDDEN)) continue;
      const answer = await ask(token, name, input);
      expect.soft(answer, `${name} with ${key} ${text}`).not.toMatch(MARKER);
      if (!isNaming) continue;
      const missing = await ask(token, name, { ...input, [key]: nothingLike(text) });
      expect.soft(answer, `${name} with ${key} ${text}`).toBe(missing.replaceAll(nothingLike(text), text));
    }
  }

  const byGit = async (project: string) => {
    const { ok, stderr } = await team.source.attempt('ls-remote', await team.remote('guest', project));
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/vnd.git-lfs+json' };
    const lfs = await fetch(`${team.url}/git/${project}.git/info/lfs/objects/batch`, {
      method: 'POST',
      headers,
      body: '{}',
    });
    const push = await team.source.attempt('push', await team.remote('guest', project), 'HEAD:refs/heads/mine');
    return JSON.stringify([ok, push.ok, stderr, push.stderr, lfs.status, await lfs.text()]).replaceAll(project, 'NAME');
  };
  expect(await byGit(HIDDEN)).toBe(await byGit('nowhere'));
  expect(await byGit(HIDDEN)).toMatch(/^\[false,false/);
});

test('each operation declares the projects that its input can name', () => {
  for (const [name, { projects, input, access, adminOnly }] of DECLARED) {
    const fields = Object.keys(input.shape);
    const names = fields.some((key) => key === 'target' || NAMING_FIELDS.some((field) => field === key));
    const isRequired = (key: string) => !input.shape[key].safeParse(undefined).success;
    const needsName = fields.some(
      (key) => isRequired(key) && (key === 'target' || NAMING_FIELDS.some((field) => field === key)),
    );
    if (projects === 'named') expect.soft(names, `${name} has a field that names its project`).toBe(true);
    else expect.soft(needsName, `${name} always names a project`).toBe(false);
    if (adminOnly) expect.soft(access, name).toBe('people');
  }
});

test('work goes only to those who see its project, and is hidden again when their limits change', async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  const limit = (name: string, projects?: string[]) =>
    team.editBusiness(({ instances }) => Object.assign(instances[name], { limits: projects && { projects } }));
  await Promise.all(['guest', 'reviewer', 'cto'].map(team.tokenOf));
  const work = await team.submit({ a: 'a' });
  expect(await inbox(team.reviewer)).toEqual([`review ${work.candidate}`]);

  limit('reviewer', []);
  expect(await inbox(team.reviewer)).toEqual([]);
  expect((await team.reviewer.receive_messages()).messages).toEqual([]);
  expect(await outcome(team.human.task_reassign({ task: work.task, to: 'reviewer' }))).toBe('invalid-request');
  limit('reviewer');
  await team.reviewer.give_verdict({ candidate: work.candidate, verdict: 'approve' });

  limit('cto', []);
  limit('guest', []);
  const { id, route } = await team.raise(work);
  expect(route).toBe('human');
  expect(await inbox(team.as('guest'))).toEqual([]);
  expect((await team.as('guest').receive_messages()).messages).toEqual([]);
  expect(await outcome(team.as('guest').resolve_decision({ decision: id, choice: 'yes' }))).toBe('not-found');

  limit('guest', ['app']);
  await team.as('guest').resolve_decision({ decision: id, choice: 'yes' });
  expect((await team.land({ task: work.task, decision: id })).state).toBe('landed');
});

test("an agent sees no more than its owner, and a removed project's name opens no later one", async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  const addSecond = () => team.human.add_project({ name: 'second', gate: { steps: [], sandbox: 'none' } });
  const seenBy = async (name: string) => (await team.as(name).list_projects()).projects.map((project) => project.name);
  await addSecond();
  team.editBusiness(({ instances }) => {
    instances.guest.limits = { projects: ['second'] };
    Object.assign(instances.coder, { owner: 'guest', limits: { projects: ['app', 'second'] } });
    instances.tester.owner = 'guest';
  });
  expect([await seenBy('coder'), await seenBy('tester')]).toEqual([['second'], ['second']]);

  await team.human.remove_project({ project: 'second' });
  await addSecond();
  expect([await seenBy('guest'), await seenBy('coder'), await seenBy('pm')]).toEqual([[], [], ['app', 'second']]);
});

test('what an instance wrote while it saw more stays hidden once its limits are narrowed', async () => {
  const team = await startLaunchingTeam({ instances: { guest: 'human', worker: 'researcher' } });
  const { human } = team;
  const guest = team.as('guest');
  await human.set_instance({ instance: 'guest', projects: ['app'] });
  async function write(words: string) {
    team.program({ worker: { command: `echo ${words}` } }, { sandbox: 'none' });
    const { run } = await team.finish('worker');
    await team.coder.send_message({ to: 'reviewer', class: 'REQUEST', body: words });
    const { id } = await team.coder.raise_decision({ ...YES_OR_NO, question: words, action: 'deploy', target: words });
    return { run, decision: id };
  }
  const read = async ({ run }: { run: string }) => [
    (await guest.list_messages({ instance: 'reviewer' })).messages.map(({ body }) => body),
    (await guest.list_decisions()).decisions.map(({ question }) => question),
    await outcome(guest.read_run_log({ run })),
  ];

  const before = await write(MARKER);
  await human.set_instance({ instance: 'coder', projects: ['app'] });
  await human.set_instance({ instance: 'worker', owner: 'guest' });
  expect(await read(before)).toEqual([[], [], 'not-found']);
  expect(await outcome(team.coder.show_decision({ decision: before.decision })), 'its own').toBe('done');

  const since = await write('plain');
  await team.restart();
  expect(await read(since)).toEqual([['plain'], ['plain'], 'done']);
  expect((await guest.list_runs()).runs.map(({ run }) => run)).toEqual([since.run]);
});

test('a fault in the business file names no hidden project to an outsider', async () => {
  const team = await startTeam({ instances: { guest: 'human' } });
  const guest = team.as('guest');
  await team.human.add_project({ name: HIDDEN, gate: { steps: [], sandbox: 'none' } });
  await team.human.set_instance({ instance: 'guest', projects: ['app'] });
  team.editBusiness(({ projects }) => Object.assign(projects[HIDDEN], { reviews: [{ from: [MARKER] }] }));
  const attach = { project: 'app', checkout: '/app-1' };

  await expect(team.human.attach_coder(attach)).rejects.toThrow(MARKER);
  const refusal = await guest.attach_coder(attach).catch((error) => ({ ...error, message: error.message }));
  expect(refusal).toMatchObject({ code: 'invalid-business' });
  expect(JSON.stringify([refusal, await guest.read_trail()])).not.toMatch(RegExp(`${MARKER}|${HIDDEN}`));
});
