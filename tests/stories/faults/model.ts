/** What the manual says must happen, worked out with no code of the service. Each verb gives `done` or a refusal's code. */

export interface Task {
  id: string;
  author: string;
  /** The one file that it adds. Two tasks with the same file conflict. */
  path: string;
  pushed: string;
  submitted: string;
  round: number;
  state: 'open' | 'landed' | 'closed';
  held: boolean;
  sentBack?: boolean;
  verdicts: Map<string, { verdict: string; round: number }>;
}

export interface Decision {
  id: string;
  task: Task;
  round: number;
  route: string;
  state: 'open' | 'approved' | 'refused' | 'revoked' | 'void' | 'consumed';
  resolver?: string;
  stoppedBy?: string;
  neededPerson?: boolean;
}

export interface Landing {
  decision: Decision;
  end: string;
}

const COUNTED_REVIEWERS = ['reviewer', 'maintainer', 'human'];
export const RULE = 'rule:files';
export const MARKER = '<<<<<<< ';

/** Where the gate has jobs, each sees the files whose number ends in one of its digits. None sees `shared`. */
export const JOBS = { even: '02468', odd: '13579' };
export const jobOf = (path: string) => Object.entries(JOBS).find(([, digits]) => digits.includes(path.slice(-1)))?.[0];

const isLive = ({ state }: Decision) => state === 'open' || state === 'approved';

export class Model {
  readonly tasks: Task[] = [];
  readonly decisions: Decision[] = [];
  readonly landings: Landing[] = [];
  /** The text of each file on main. */
  readonly files = new Map<string, string>();
  /** The landings that have moved main, in the order of the queue. */
  readonly landed: Task[] = [];
  /** How many of them the gate could see. */
  gated = 0;
  /** By pattern. Each covers main. */
  readonly pauses = new Map<string, { reason: string; exempt: Set<Task> }>();
  /** The instances from which the project is hidden. */
  readonly blind = new Set<string>();
  /** The cases that have come up, and that no answer shows. */
  readonly met = new Set<string>();
  /** The tasks that the rule would take now, but for a flag. */
  readonly stoppedByFlag = new Set<Task>();
  policy = { approvals: 1, batch: 1, jobs: false, peoplePaths: [] as string[], failing: [] as string[] };
  /** The one rule takes a coder's change to any file but `shared` and those that it leaves out. */
  rule: { leftOut: string[] } | undefined;
  rulesOn = true;

  decisionsOn(task: Task) {
    return this.decisions.filter((decision) => decision.task === task);
  }

  liveDecision(task: Task) {
    return this.decisionsOn(task).find(isLive);
  }

  open(author: string, path: string, text: string) {
    const id = `T-${this.tasks.length + 1}`;
    const task: Task = {
      id,
      author,
      path,
      pushed: text,
      submitted: text,
      round: 1,
      state: 'open',
      held: false,
      verdicts: new Map(),
    };
    this.tasks.push(task);
    return task;
  }

  submit(task: Task) {
    if (task.state !== 'open') return 'task-closed';
    if (task.submitted === task.pushed) return 'done';
    task.submitted = task.pushed;
    task.round++;
    this.#voidDecision(task);
    return 'done';
  }

  judge(task: Task, round: number, by: string, verdict: string) {
    if (this.blind.has(by)) return 'not-found';
    if (by === task.author) return 'self-review';
    if (task.state !== 'open') return 'task-closed';
    if (round !== task.round) return 'candidate-changed';
    task.verdicts.set(by, { verdict, round });
    if (verdict === 'changes') task.sentBack = true;
    return 'done';
  }

  raise(task: Task) {
    if (task.state !== 'open') return 'task-closed';
    if (this.liveDecision(task)) return 'done';
    const earlier = this.decisionsOn(task);
    const arbiter = earlier.findLast(({ stoppedBy }) => stoppedBy)?.stoppedBy ?? 'cto';
    const forPeople =
      arbiter === task.author || this.#isGuarded(task) || earlier.some(({ neededPerson }) => neededPerson);
    const id = `D-${this.decisions.length + 1}`;
    this.decisions.push({ id, task, round: task.round, route: forPeople ? 'human' : arbiter, state: 'open' });
    return 'done';
  }

  resolve(decision: Decision, by: string, choice: string) {
    if (this.blind.has(by)) return 'not-found';
    if (by !== 'human' && by !== decision.route) return 'not-arbiter';
    if (decision.state !== 'open') return 'decision-resolved';
    decision.resolver = by;
    decision.state = choice === 'yes' ? 'approved' : 'refused';
    if (choice !== 'yes') decision.stoppedBy = by;
    return 'done';
  }

  revoke(decision: Decision, by: string) {
    if (this.blind.has(by)) return 'not-found';
    if (by !== 'human' && by !== (decision.resolver ?? decision.route)) return 'not-arbiter';
    if (decision.state === 'consumed') return 'decision-consumed';
    if (!isLive(decision)) return 'decision-resolved';
    decision.state = 'revoked';
    decision.stoppedBy = by;
    return 'done';
  }

  close(task: Task, by: string) {
    if (this.blind.has(by)) return 'not-found';
    if (task.state !== 'open') return 'task-closed';
    task.state = 'closed';
    this.#voidDecision(task);
    return 'done';
  }

  land(task: Task, decision: Decision, by: string) {
    if (by !== 'merge-gate' || decision.task !== task) return 'decision-mismatch';
    const refusal = this.#check(decision);
    if (refusal) return refusal;
    if (!this.#queue().some((landing) => landing.decision === decision))
      this.landings.push({ decision, end: 'queued' });
    return 'done';
  }

  pause(pattern: string, reason: string) {
    if (this.pauses.get(pattern)?.reason !== reason) this.pauses.set(pattern, { reason, exempt: new Set() });
    return 'done';
  }

  resume(pattern: string) {
    if (pattern !== 'main') this.pauses.clear();
    return this.pauses.delete(pattern) || this.pauses.size === 0 ? 'done' : 'invalid-request';
  }

  exempt(task: Task) {
    if (task.state !== 'open') return 'task-closed';
    for (const { exempt } of this.pauses.values()) exempt.add(task);
    return this.pauses.size > 0 ? 'done' : 'invalid-request';
  }

  /** What the queue does by itself. However it batches, the result must be that of one landing after another. */
  settle() {
    this.stoppedByFlag.clear();
    for (const landing of this.#queue()) landing.end = this.#check(landing.decision) ?? 'queued';
    for (const decision of this.decisions)
      if (this.#ruleTakes(decision)) Object.assign(decision, { state: 'approved', resolver: RULE });
    for (const landing of this.#queue()) {
      const lets = [...this.pauses.values()].map(({ exempt }) => exempt.has(landing.decision.task));
      if (!lets.includes(false)) landing.end = this.#merge(landing.decision);
      if (lets.includes(true)) this.met.add(lets.includes(false) ? 'paused again' : `exempt, and ${landing.end}`);
    }
  }

  objectors(task: Task) {
    return [...task.verdicts].filter(([, { verdict }]) => verdict === 'changes').map(([by]) => by);
  }

  /** Those whose approval would count, while more are needed. */
  awaitedReviewers(task: Task) {
    const eligible = COUNTED_REVIEWERS.filter((name) => name !== task.author);
    const awaited = eligible.filter((name) => {
      const given = task.verdicts.get(name);
      return given?.verdict !== 'approve' || given.round !== task.round;
    });
    return eligible.length - awaited.length < this.policy.approvals ? awaited : [];
  }

  ruleHolds(task: Task) {
    const isRefused = task.sentBack || this.decisionsOn(task).some(({ stoppedBy }) => stoppedBy);
    if (!this.rule || !this.rulesOn || isRefused || this.#isGuarded(task)) return false;
    return task.author === 'coder' && task.path !== 'shared' && !this.rule.leftOut.includes(task.path);
  }

  #ruleTakes({ state, task }: Decision) {
    const wasVoided = this.decisionsOn(task).some(
      ({ neededPerson, resolver, round }) => neededPerson && resolver === RULE && round === task.round,
    );
    const isReady = this.awaitedReviewers(task).length === 0 && !this.policy.failing.includes(task.path);
    if (state !== 'open' || !isReady || wasVoided || !this.ruleHolds(task)) return false;
    const isFlagged = task.submitted.startsWith(MARKER);
    if (isFlagged) this.stoppedByFlag.add(task);
    return !isFlagged;
  }

  #queue() {
    return this.landings.filter(({ end }) => end === 'queued');
  }

  #isGuarded(task: Task) {
    return this.policy.peoplePaths.includes(task.path);
  }

  #voidDecision(task: Task) {
    const live = this.liveDecision(task);
    if (live) live.state = 'void';
  }

  #check(decision: Decision) {
    const { task, state } = decision;
    if (state === 'consumed') return 'decision-consumed';
    if (task.state !== 'open') return 'task-closed';
    if (decision.round !== task.round) return 'candidate-changed';
    if (state === 'revoked') return 'decision-revoked';
    if (state !== 'approved') return 'decision-not-approved';
    if (decision.resolver === RULE ? !this.ruleHolds(task) : this.#isGuarded(task) && decision.resolver !== 'human') {
      Object.assign(decision, { state: 'void', neededPerson: true });
      return 'person-required';
    }
    if (this.objectors(task).length > 0) return 'review-changes';
    if (this.awaitedReviewers(task).length > 0) return 'review-missing';
    return task.held ? 'task-held' : undefined;
  }

  #merge(decision: Decision) {
    const { task } = decision;
    if (this.files.has(task.path)) return 'merge-conflict';
    const { jobs, failing } = this.policy;
    const fails = failing.includes(task.path) && (!jobs || !!jobOf(task.path));
    if (jobs && jobOf(task.path)) this.met.add(fails ? 'a job fails' : 'a job passes');
    if (fails) return 'gate-failed';
    this.landed.push(task);
    if (!jobs || jobOf(task.path)) this.gated++;
    this.files.set(task.path, task.submitted);
    task.state = 'landed';
    decision.state = 'consumed';
    return 'landed';
  }
}
