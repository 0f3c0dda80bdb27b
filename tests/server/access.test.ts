import { readFileSync } from 'node:fs';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { connect } from '../../src/protocol/client.js';
import { type OperationName, operations } from '../../src/protocol/operations/operations.js';
import { verifyHome } from '../../src/upkeep/verify/verify-home.js';
import { HOLDS, startLaunchingTeam } from '../agents/launching-team.js';
import { type Team, YES_OR_NO } from '../support/team.js';
import { commitByHand } from '../upkeep/record-editing.js';

const EVERYONE =
  'human maintainer chief-of-staff pm cto coder reviewer security-reviewer merge-gate tester researcher assistant runner';
const ROLES = EVERYONE.split(' ');

interface Rule {
  /** The roles that get past the check. */
  admits: string;
  /** The code that the others get, or each one's. */
  others?: string | ((role: string) => string);
  /** A valid input. A function makes a fresh one for each caller who would use it up. */
  input?: object | ((role: string) => object | Promise<object>);
  /** The code that those admitted get, where the test's project lacks what the operation works on. */
  stoppedBy?: string;
}

const anyone = (input?: Rule['input']): Rule => ({ admits: EVERYONE, input });
const people = (input?: Rule['input'], stoppedBy?: string): Rule => ({
  admits: 'human',
  others: 'people-only',
  input,
  stoppedBy,
});
const granted = (admits: string, input: Rule['input'], stoppedBy?: string): Rule => ({
  admits,
  others: 'decision-required',
  input,
  stoppedBy,
});
const writers = (input: Rule['input']): Rule => ({ admits: 'human pm', others: 'field-writer', input });
/** For a pm, priority is cross-role. */
const prioritizers = (input: Rule['input']): Rule => ({
  admits: 'human',
  others: (role) => (role === 'pm' ? 'decision-required' : 'field-writer'),
  input,
});

/** Everything that a refused call must leave as it is. */
function stateOf({ home }: Team) {
  const database = new Database(home.database, { readonly: true });
  const sql =
    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'event*' AND name NOT GLOB 'sqlite*'";
  const tables = database.prepare<[], string>(sql).pluck().all();
  const rows = tables.map((table) => [table, database.prepare(`SELECT * FROM ${table}`).all()]);
  database.close();
  return JSON.stringify([rows, readFileSync(home.business, 'utf8')]);
}

async function rulesOn(team: Awaited<ReturnType<typeof startLaunchingTeam>>): Promise<Record<OperationName, Rule>> {
  const { human } = team;
  const project = 'app';
  const main = { project, branch: 'main' };
  const reason = 'Because';
  team.program({ worker: { command: HOLDS } }, { sandbox: 'none' });
  const landed = await team.land(await team.approved({ landed: 'landed' }));
  const work = await team.approved({ a: 'a' });
  const { task, candidate, commit } = work;
  const other = await team.submit({ b: 'b' });
  const { spec_commit } = await human.read_spec({ project });
  await human.pause_branch(main);
  const comments = [{ path: 'a', line: 1, body: 'Why?' }];
  const thread = (await team.reviewer.start_threads({ candidate, comments })).threads[0]?.thread;
  const rule = { name: 'docs', paths: ['docs'] };

  const newTask = async (assignee?: string) => (await human.task_create({ project, title: 'Work', assignee })).task;
  const raise = async () => {
    const question = {
      ...YES_OR_NO,
      action: 'task.scope.change',
      target: await newTask(),
      domain: 'technical',
    } as const;
    return (await team.coder.raise_decision(question)).id;
  };
  async function endWorker() {
    for (const { run } of (await human.list_runs({ state: 'running' })).runs) await human.end_run({ run });
    return { instance: 'worker' };
  }
  async function startWorker() {
    await endWorker();
    return { run: (await team.hold('worker')).run };
  }
  async function ownBranch(role: string) {
    const branch = `of-${role}`;
    const checkout = await team.clone();
    await checkout.git('checkout', '--quiet', '-B', branch, 'origin/main');
    await checkout.commit({ [branch]: branch });
    await checkout.git('push', await team.remote(role), branch);
    return { project, branch };
  }
  async function reviewed() {
    const submitted = await team.submit({ [`file-${await newTask()}`]: 'text' });
    await team.reviewer.give_verdict({ candidate: submitted.candidate, verdict: 'approve' });
    return submitted.task;
  }
  const submitters = 'human maintainer cto coder';

  return {
    whoami: anyone(),
    list_roles: anyone(),
    list_instances: anyone(),
    explain_action: anyone({ instance: 'coder', action: 'deploy' }),
    authorize: granted('human', { action: 'deploy', target: 'production' }),
    add_instance: granted('human', { name: 'spare', role: 'researcher' }),
    revoke_instance: granted('human', { instance: 'spare' }),
    set_model: granted('human chief-of-staff', { instance: 'spare', model: 'small' }),
    create_token: people({ instance: 'spare' }),
    list_tokens: people(),
    revoke_token: people(async () => ({ id: (await human.create_token({ instance: 'spare' })).id })),
    invite_person: people({ name: 'guest' }),
    create_invitation: people({ instance: 'guest' }),
    accept_invitation: people({}, 'invalid-request'),
    set_instance: people({ instance: 'guest', projects: [project] }),
    set_group: people({ group: 'guests', members: ['guest'] }),
    remove_person: people({ instance: 'guest' }),
    create_attach_key: people({ project, checkout: '/work/app' }),
    attach_coder: people({ project, checkout: '/work/app-1' }),
    detach_checkout: anyone({ checkout: '/work/other' }),

    add_project: people({ name: 'second', gate: { steps: [], sandbox: 'none' } }),
    set_project: people({ project, settings: { requireTask: false } }),
    remove_project: people({ project: 'second' }),
    list_projects: anyone(),
    create_branch: people({ project, branch: 'release/1', commit: 'main' }),
    transfer_branch: people({ project, branch: other.branch, to: 'cto' }),
    reconcile: people(async () => {
      await commitByHand(team.bare, 'By hand', 'release/1');
      await human.list_projects();
      return { project, branch: 'release/1', choice: 'restore', reason };
    }),
    pause_branch: people({ project, branch: 'release/1' }),
    resume_branch: people({ project, branch: 'release/1' }),
    exempt_task: people({ task: other.task, reason }),
    show_branch: anyone(main),
    revert_task: granted(submitters, { task: landed.task, reason }),
    backport_task: granted(submitters, { task: landed.task, into: 'release/1' }, 'nothing-to-land'),
    propose_merge: granted(submitters, { project, from: 'release/1', into: 'main' }, 'nothing-to-land'),
    list_tags: anyone({ project }),
    remove_tag: people({ project, tag: 'v1', reason }, 'not-found'),
    read_spec: anyone({ project }),
    suggest_jobs: { ...anyone({ project }), stoppedBy: 'not-found' },
    confirm_spec: granted('human', { project, spec_commit }),
    check_health: people(),
    set_forge: people({ project, mirror: null }),
    set_webhook: people({ name: 'deploy', webhook: null }, 'not-found'),
    list_webhooks: people({}),
    show_mirror: anyone(),
    sync_mirror: people({ project }, 'not-found'),
    submit_upstream: granted(submitters, { project, ref: 'refs/pull/1/head' }, 'not-found'),

    show_task: anyone({ task }),
    list_tasks: anyone(),
    task_create: writers({ project, title: 'Work' }),
    task_close: writers(async () => ({ task: await newTask(), reason })),
    task_reassign: writers(async () => ({ task: await newTask(), to: 'tester' })),
    task_priority: prioritizers({ task, priority: 5 }),
    task_hold: prioritizers({ task: other.task, reason }),
    task_release: prioritizers({ task: other.task }),
    task_scope: granted('human', { task, scope: 'Less' }),
    task_update: granted('human maintainer coder tester researcher', async (role) => ({
      task: await newTask(role),
      note: 'Half done',
    })),

    request_review: granted(submitters, (role) =>
      submitters.split(' ').includes(role) ? ownBranch(role) : { project, branch: work.branch },
    ),
    give_verdict: {
      admits: 'human maintainer reviewer security-reviewer tester',
      others: (role) => (role === 'coder' ? 'self-review' : 'decision-required'),
      input: { candidate, verdict: 'approve' },
    },
    dismiss_verdict: people(async () => {
      await team.reviewer.give_verdict({ candidate: other.candidate, verdict: 'changes', reason });
      return { task: other.task, reviewer: 'reviewer', reason };
    }),
    approve_task: people({ candidate: other.candidate }),
    read_diff: anyone({ candidate }),
    read_file: anyone({ candidate, path: 'a' }),
    list_files: anyone({ candidate }),
    search_files: anyone({ candidate, pattern: 'a' }),
    list_commits: anyone({ candidate }),

    show_commit: anyone({ project, commit }),
    start_threads: granted('human maintainer coder reviewer security-reviewer tester', { candidate, comments }),
    answer_thread: granted('human maintainer coder reviewer security-reviewer tester', { thread, body: 'Done' }),
    list_threads: anyone({ candidate }),

    set_rule: people({ project, rule }),
    list_rules: anyone(),
    try_rule: anyone({ project, rule }),
    explain_task: anyone({ task }),
    switch_rules: people({ on: false }),
    restore_rule: people({ project, name: 'absent' }, 'not-found'),
    remove_rule: people({ project, name: rule.name }),

    raise_decision: {
      admits: 'human merge-gate',
      others: 'role-cannot-land',
      input: async () => ({
        ...YES_OR_NO,
        action: 'git.merge.protected',
        target: await reviewed(),
        domain: 'technical',
      }),
    },
    resolve_decision: {
      admits: 'human cto',
      others: 'not-arbiter',
      input: async () => ({ decision: await raise(), choice: 'yes' }),
    },
    pass_decision: {
      admits: 'human cto',
      others: 'not-arbiter',
      input: async () => ({ decision: await raise(), reason }),
    },
    revoke_decision: {
      admits: 'human cto',
      others: 'not-arbiter',
      input: async () => {
        const decision = await raise();
        await team.cto.resolve_decision({ decision, choice: 'yes' });
        return { decision, reason };
      },
    },
    show_decision: anyone({ decision: work.decision }),
    list_decisions: anyone(),

    land_work: { admits: 'merge-gate', others: 'decision-mismatch', input: { task, decision: work.decision } },
    show_landing: anyone({ landing: landed.landing }),
    cancel_landing: {
      admits: 'human coder merge-gate',
      others: 'not-owner',
      input: async () => ({ landing: (await team.land(work, false)).landing }),
    },
    retry_landing: { admits: 'human coder', others: 'not-owner', input: { task } },
    show_queue: anyone(),
    show_status: anyone(),
    try_gate: { admits: 'human coder', others: 'not-owner', input: { candidate, wait: true } },
    explain_gate: anyone({ candidate }),
    show_gate_run: anyone({ run: 'G-1' }),
    read_gate_log: anyone({ run: 'G-1' }),
    list_tests: anyone(),
    show_test: { ...anyone({ project, test: 'adds' }), stoppedBy: 'not-found' },
    show_test_report: anyone({ run: 'G-1' }),
    quarantine_test: people({ project, test: 'adds', reason, until: '1d' }, 'not-found'),
    lift_quarantine: people({ project, test: 'adds' }, 'not-found'),
    list_workers: anyone(),
    announce_worker: granted('human runner', { pool: 'default', worker: 'one' }),
    claim_gate: granted('human runner', { run: 'G-1', pool: 'default', worker: 'one' }, 'gate-run-closed'),
    append_gate_log: granted('human runner', { run: 'G-1', commit, text: 'Passed' }, 'gate-run-closed'),
    report_tests: granted('human runner', { run: 'G-1', commit, step: 'test', tests: [] }, 'gate-run-closed'),
    report_gate: granted('human runner', { run: 'G-1', commit, state: 'green' }, 'gate-run-closed'),

    send_message: granted('human maintainer chief-of-staff pm cto coder reviewer tester researcher assistant', {
      to: 'human',
      class: 'REQUEST',
      body: 'Hello',
    }),
    receive_messages: anyone(),
    show_inbox: anyone(),

    launch: granted('human chief-of-staff pm', endWorker),
    end_run: granted('human chief-of-staff', startWorker),
    list_runs: anyone(),
    show_run: anyone({ run: 'R-1' }),
    read_run_log: people({ run: 'R-1' }),
    set_launching: people({ on: false }),

    read_trail: anyone(),
    create_console_link: people(),
    list_messages: people(),
    show_activity: anyone(),
    show_digest: anyone(),
    mark_digest_read: anyone({ upTo: 1 }),
  };
}

test('every operation refuses no token and a revoked one, and each role that it is not for, and changes nothing', async () => {
  const team = await startLaunchingTeam({
    gate: 'true',
    files: { 'spec/north-star.md': 'The aim' },
    instances: { worker: 'researcher' },
    project: { protect: ['main', 'release/*'] },
  });
  expect((await team.human.list_roles()).roles.map(({ name }) => name).toSorted()).toEqual(ROLES.toSorted());
  const revoked = await team.human.create_token({ instance: 'human' });
  await team.human.revoke_token({ id: revoked.id });
  const tokens: Record<string, string> = { nobody: '', revoked: revoked.token };
  for (const role of ROLES) tokens[role] = await team.tokenOf(role);
  const rules = await rulesOn(team);
  expect(Object.keys(rules).toSorted()).toEqual(Object.keys(operations).toSorted());

  for (const [name, { admits, others, input = {}, stoppedBy = 'done' }] of Object.entries(rules)) {
    const inputFor = async (role: string) => (typeof input === 'function' ? input(role) : input);
    const attempt = (caller: string, given: object) =>
      connect({ url: team.url, token: `${tokens[caller]}` })(name as OperationName, given).then(
        () => 'done',
        (error) => error.code ?? error.message,
      );
    const admitted = admits.split(' ');
    const refusals = [
      ['nobody', 'invalid-token'],
      ['revoked', 'invalid-token'],
      ...ROLES.filter((role) => !admitted.includes(role)).map((role) => [
        role,
        typeof others === 'function' ? others(role) : others,
      ]),
    ] as [string, string][];

    const given = await inputFor('assistant');
    const before = stateOf(team);
    for (const [caller, code] of refusals) expect.soft(await attempt(caller, given), `${name} by ${caller}`).toBe(code);
    expect.soft(stateOf(team) === before, `a refused ${name} changes nothing`).toBe(true);
    for (const role of admitted)
      expect.soft(await attempt(role, await inputFor(role)), `${name} by ${role}`).toBe(stoppedBy);
  }
  await verifyHome(team.home.root);
});
