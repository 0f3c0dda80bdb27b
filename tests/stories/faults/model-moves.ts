import { join } from 'node:path';
import { expect } from 'vitest';
import { commitAll } from '../../../scripts/killing/scene.js';
import type { Team } from '../../support/team.js';
import { type Decision, JOBS, MARKER, type Model, RULE, type Task } from './model.js';

/** Takes one of the choices, by the seed. */
export type Pick = <Item>(choices: Item[]) => Item;

export interface Table {
  team: Team;
  model: Model;
  pick: Pick;
  /** The commit on which all work is built. */
  root: string;
  /** Where a gate that passes writes its name, and the tree or a job's files. */
  passes: string;
  /** Notes what was done, and requires the service to answer as the model did. */
  agree: (what: string, expected: string, call: Promise<unknown>) => Promise<void>;
}

const reason = 'It was drawn.';
const JUDGES = ['reviewer', 'maintainer', 'tester', 'human'];
const DECIDERS = ['cto', 'cto', 'human', 'pm'];

export const gateName = ({ policy }: Model) => `without:${policy.failing.join()}`;

/** Each move is made on both the model and the service. */
export function movesAt({ team, model, pick, root, passes, agree }: Table) {
  let texts = 0;
  const newText = () => `${pick(['', '', '', MARKER])}text ${++texts}`;
  const openTasks = () => model.tasks.filter(({ state }) => state === 'open');
  const queuedTasks = () => model.landings.filter(({ end }) => end === 'queued').map(({ decision }) => decision.task);
  /** Mostly one that is under way, since that is where a fault could land something. */
  const anyTask = () =>
    pick(pick([queuedTasks(), openTasks(), openTasks(), model.tasks].filter(({ length }) => length)));
  const anyDecision = (task = anyTask()) =>
    pick([...model.decisionsOn(task).slice(-2), model.liveDecision(task) ?? pick(model.decisions)]);

  async function push(author: string, branch: string, path: string, text: string, ...more: string[]) {
    const source = join(team.source.folder, '.git');
    const commit = await commitAll({ env: process.env, source }, 'refs/work', root, [{ [path]: text }]);
    const updates = [branch, ...more].map((name) => `+${commit}:refs/heads/${name}`);
    return team.source.attempt('push', await team.remote(author), ...updates);
  }

  async function open() {
    const path = pick(['shared', ...Array(3).fill(`file-${model.tasks.length + 1}`)]);
    const { id, author, pushed } = model.open(pick(['coder', 'coder', 'maintainer', 'cto']), path, newText());
    expect(await push(author, `for-${id}`, path, pushed)).toMatchObject({ ok: true });
    await agree(
      `${author} opens ${id}`,
      'done',
      team.as(author).request_review({ project: 'app', branch: `for-${id}` }),
    );
  }

  async function amend(task = anyTask(), submits = pick([true, false])) {
    task.pushed = newText();
    expect(await push(task.author, `for-${task.id}`, task.path, task.pushed)).toMatchObject({ ok: true });
    await agree(`a push for ${task.id}`, 'done', Promise.resolve());
    if (submits) await submit(task);
  }

  async function pushMain(task = anyTask()) {
    const { stderr } = await push(task.author, `for-${task.id}`, task.path, newText(), 'main');
    expect(stderr).toContain('landgate: protected-branch');
  }

  function submit(task = anyTask()) {
    const input = { project: 'app', branch: `for-${task.id}`, task: task.id };
    return agree(`submit ${task.id}`, model.submit(task), team.as(task.author).request_review(input));
  }

  function judge(
    task = anyTask(),
    by = pick(JUDGES),
    verdict = pick(['approve', 'changes'] as const),
    round = pick([1, task.round]),
  ) {
    const candidate = `${task.id}/${round}`;
    const expected = model.judge(task, round, by, verdict);
    return agree(`${by}: ${verdict} ${candidate}`, expected, team.as(by).give_verdict({ candidate, verdict, reason }));
  }

  function raise(task = anyTask()) {
    return agree(`raise ${task.id}`, model.raise(task), team.raise({ task: task.id }));
  }

  function resolve(decision = anyDecision(), by = pick(DECIDERS), choice = pick(['yes', 'no'])) {
    const call = team.as(by).resolve_decision({ decision: decision.id, choice });
    return agree(`${by}: ${choice} to ${decision.id}`, model.resolve(decision, by, choice), call);
  }

  function revoke(decision = anyDecision(), by = pick(DECIDERS)) {
    const call = team.as(by).revoke_decision({ decision: decision.id, reason });
    return agree(`${by} revokes ${decision.id}`, model.revoke(decision, by), call);
  }

  function land(
    task: Task = anyTask(),
    decision: Decision = anyDecision(task),
    by = pick([...Array(7).fill('merge-gate'), 'human']),
  ) {
    const call = team.as(by).land_work({ task: task.id, decision: decision.id });
    return agree(`${by} lands ${task.id} by ${decision.id}`, model.land(task, decision, by), call);
  }

  function close(task = anyTask(), by = 'pm') {
    return agree(`${by} closes ${task.id}`, model.close(task, by), team.as(by).task_close({ task: task.id, reason }));
  }

  function hold(task = anyTask()) {
    if (task.state === 'open') task.held = !task.held;
    const call = task.held
      ? team.human.task_hold({ task: task.id, reason })
      : team.human.task_release({ task: task.id });
    return agree(`${task.held ? 'hold' : 'release'} ${task.id}`, task.state === 'open' ? 'done' : 'task-closed', call);
  }

  function pause(branch = pick(['main', 'ma*']), why = pick(['A release.', 'An audit.'])) {
    const call = team.human.pause_branch({ project: 'app', branch, reason: why });
    return agree(`pause ${branch}: ${why}`, model.pause(branch, why), call);
  }

  function resume(branch = pick(['main', 'ma*'])) {
    return agree(`resume ${branch}`, model.resume(branch), team.human.resume_branch({ project: 'app', branch }));
  }

  function exempt(task = anyTask()) {
    return agree(`exempt ${task.id}`, model.exempt(task), team.human.exempt_task({ task: task.id, reason }));
  }

  /** Hides the project from an instance, or shows it again. */
  async function switchSight(instance = pick(['tester', 'pm'])) {
    if (!model.blind.delete(instance)) model.blind.add(instance);
    const isBlind = model.blind.has(instance);
    team.editBusiness(({ instances }) => {
      instances[instance].limits = isBlind ? { projects: [] } : undefined;
    });
    const listing = team.as(instance).list_tasks();
    await agree(`${instance} is blind: ${isBlind}`, 'done', listing);
    const listed = (await listing).tasks.map(({ task }) => task);
    // The list may have been made before or after the queue settled.
    if (isBlind) expect(listed).toEqual([]);
    else expect(listed).toEqual(expect.arrayContaining(openTasks().map(({ id }) => id)));
  }

  function reload() {
    const unlanded = model.tasks.filter(({ state, path }) => state === 'open' && !model.files.has(path));
    const some = () => [...new Set(unlanded.filter(() => pick([true, false, false])).map(({ path }) => path))];
    const [approvals, batch, jobs] = [pick([1, 1, 2]), pick([1, 4]), pick([true, false])];
    const [peoplePaths, failing] = [some(), some()];
    model.policy = { approvals, batch, jobs, peoplePaths, failing };
    const checks = failing.map((path) => `test ! -e ${path}`);
    const stepsNoting = (seen: string) => [
      { name: 'test', run: [...checks, `echo ${gateName(model)} "${seen}" >> '${passes}'`].join(' && ') },
    ];
    const jobList = Object.entries(JOBS).map(([name, digits]) => ({
      name,
      inputs: ['start', ...digits.split('').map((digit) => `file-*${digit}`)],
      steps: stepsNoting(`${name} $(cat *)`),
    }));
    const gate = jobs ? { steps: [], jobs: jobList } : { steps: stepsNoting('$(git rev-parse HEAD^{tree})'), jobs: [] };
    team.editBusiness(({ projects: { app } }) => {
      Object.assign(app, { peoplePaths, strategy: pick(['merge', 'squash', 'rebase']) });
      app.reviews = [{ from: ['reviewer', 'maintainer'], count: approvals }];
      Object.assign(app.gate, { ...gate, batch, slots: 2 });
    });
    return agree(`reload ${JSON.stringify(model.policy)}`, 'done', team.human.whoami());
  }

  /** Sets the rule so that it leaves out some open work, or removes it. */
  function setRule(leftOut = openTasks().filter(() => pick([true, false, false])), keeps = pick([1, 1, 1, 1, 0])) {
    model.rule = keeps ? { leftOut: leftOut.map(({ path }) => path) } : undefined;
    const paths = ['file-*', ...leftOut.map(({ path }) => `!${path}`)];
    const settings = { autoLand: keeps ? [{ name: 'files', paths, authors: ['coder'] }] : null };
    return agree(`rule ${JSON.stringify(model.rule)}`, 'done', team.human.set_project({ project: 'app', settings }));
  }

  function switchRules(on = pick([true, true, false])) {
    model.rulesOn = on;
    return agree(`rules on: ${on}`, 'done', team.human.switch_rules({ on }));
  }

  const restart = () => agree('restart', 'done', team.restart());

  /** The next step that a task needs in order to land. Without it, chance would land next to nothing. */
  function advance() {
    const waiting = openTasks().filter((task) => !queuedTasks().includes(task));
    if (waiting.length === 0) return open();
    const task = pick(waiting.slice(-2));
    const decision = model.liveDecision(task);
    const [reviewer] = [...model.objectors(task), ...model.awaitedReviewers(task)];
    if (
      ['merge-conflict', 'gate-failed'].includes(model.landings.findLast((one) => one.decision === decision)?.end ?? '')
    )
      return close(task, 'human');
    if (reviewer && model.blind.has(reviewer)) return switchSight(reviewer);
    if (task.held) return hold(task);
    if (!decision) return raise(task);
    if (reviewer && model.ruleHolds(task)) return judge(task, reviewer, 'approve', task.round);
    if (decision.state === 'open') return resolve(decision, decision.route, 'yes');
    if (reviewer) return judge(task, reviewer, 'approve', task.round);
    return pick([landThroughPause, waylay])(task, decision);
  }

  /** If the branch is paused, it may get an exemption, which a new pause may end. */
  async function landThroughPause(task: Task, decision: Decision) {
    if (model.pauses.size > 0 && pick([true, true, false])) {
      await exempt(task);
      if (pick([true, false, false])) await pause();
    }
    await land(task, decision, 'merge-gate');
  }

  /** Takes away the right to land at the last moment: just before the call, or in the queue if that is paused. */
  async function waylay(task: Task, decision: Decision) {
    if (model.pauses.size > 0) await land(task, decision, 'merge-gate');
    const byRule = [() => setRule([task]), () => setRule([], 0), () => switchRules(false)];
    await pick([
      ...(decision.resolver === RULE ? byRule : []),
      () => judge(task, pick(JUDGES), 'changes', task.round),
      () => revoke(decision, 'human'),
      () => amend(task, true),
      () => amend(task, false),
      () => hold(task),
      () => close(task),
    ])();
    await land(task, decision, 'merge-gate');
  }

  return {
    advance,
    open,
    amend,
    pushMain,
    submit,
    judge,
    raise,
    resolve,
    revoke,
    land,
    close,
    hold,
    pause,
    resume,
    exempt,
    switchSight,
    reload,
    setRule,
    switchRules,
    restart,
  };
}
