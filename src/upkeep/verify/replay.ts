import type { StoredEvent } from '../../broker/store/trail.js';
import { MERGE } from '../../protocol/actions.js';
import type { Event, EventBody, EventIn, EventName } from '../../protocol/events/events.js';
import type { CandidateId, CommitId, DecisionId, GateRunId, TaskId, TreeId } from '../../protocol/ids.js';
import { unexplained } from '../../protocol/verification.js';
import { QuarantineReplay, type TrailQuarantine } from './replay-quarantines.js';

interface Place {
  project: string;
  branch: string;
}

/** A green run. A job's has `inputs`, and its `tree` holds only those. */
export interface TrailRun {
  id: GateRunId;
  tree: TreeId;
  job?: string;
  inputs?: string[];
}

/** A landing whose decision and verdicts hold. What remains is to compare it with its commit. */
export interface TrailLanding {
  seq: number;
  landing: string;
  task: TaskId;
  candidate: CandidateId;
  decision: DecisionId;
  commit: CommitId;
  candidateCommit: CommitId;
  /** The tip that the trail had before it. */
  onto: CommitId | null;
  /** It was found on the branch, and a person accepted it. */
  reconciled: boolean;
  /** Of the plain steps, and of each job that it needed. */
  runs: TrailRun[];
  /** Those without which one of these would have been red. */
  quarantines: TrailQuarantine[];
}

/** A way in which commits came onto a branch other than by a landing that passed its whole gate. */
export interface Exception {
  kind: 'adopted' | 'created' | 'accepted' | 'waived' | 'quarantined';
  seq: number;
  by: string;
  commit: CommitId | null;
  reason: string | null;
}

export interface BranchHistory extends Place {
  tip: CommitId | null;
  landings: TrailLanding[];
  exceptions: Exception[];
}

interface TrailDecision {
  action: string;
  candidate?: CandidateId;
  raisedBy: string;
  state: string;
  waiver?: { by: string; reason: string };
  landedAs?: CommitId;
}

/** An event of these kinds. All that `Replay` hears have a subject. */
type Heard<Name extends EventName> = Extract<Event, { kind: Name }> & { subject: string };

/** What an open task has gathered. */
interface Review {
  candidate: string;
  commit: CommitId;
  approvers: Set<string>;
  objectors: Set<string>;
}

const taskIn = (candidate: string): string => candidate.slice(0, candidate.indexOf('/'));

/** Works out, from the trail and nothing else, where each protected branch should be and on what grounds. */
export class Replay {
  readonly decisions = new Map<string, TrailDecision>();
  readonly quarantines = new QuarantineReplay();
  readonly #branches = new Map<string, BranchHistory>();
  readonly #reviews = new Map<string, Review>();
  readonly #greenRuns = new Map<string, Place & TrailRun>();
  readonly #settings: EventBody<'business.changed'>['changed'] = {};

  readonly #listeners: { [Name in EventName]?: (event: Heard<Name>) => unknown } = {
    ...this.quarantines.listeners,
    'business.changed': ({ body }) => Object.assign(this.#settings, body.changed),
    'candidate.submitted': (event) => this.#submitted(event),
    'verdict.given': (event) => this.#judged(event),
    'verdict.carried': (event) => this.#judged(event),
    'verdict.dismissed': ({ subject, body }) => this.#reviews.get(subject)?.objectors.delete(body.reviewer),
    'verdict.lapsed': ({ subject, body }) => this.#reviews.get(subject)?.approvers.delete(body.reviewer),
    'decision.raised': (event) => this.#raised(event),
    'decision.resolved': (event) => this.#settle(event, 'open', event.body.state),
    'decision.waived': (event) => this.#settle(event, 'approved', 'approved'),
    'decision.consumed': (event) => this.#settle(event, 'approved', 'consumed'),
    'decision.revoked': (event) => this.#settle(event, undefined, 'revoked'),
    'decision.voided': (event) => this.#settle(event, undefined, 'void'),
    'gate.ended': (event) => this.#gated(event),
    'landing.landed': (event) => this.#landed(event),
    'project.removed': (event) => this.#removed(event),
    'branch.adopted': (event) => this.#moved(event, 'adopted'),
    'branch.created': (event) => this.#moved(event, 'created'),
    'branch.reconciled': (event) => event.body.choice === 'accept' && this.#moved(event, 'accepted'),
  };

  hear(event: StoredEvent): void {
    if (!Object.hasOwn(this.#listeners, event.kind)) return;
    const listener = this.#listeners[event.kind as EventName] as (event: object) => unknown;
    listener({ ...event, subject: event.subject ?? '', body: JSON.parse(event.body) });
  }

  branches(): BranchHistory[] {
    return [...this.#branches.values()];
  }

  historyOf({ project, branch }: Place): BranchHistory {
    const key = `${project}:${branch}`;
    const history = this.#branches.get(key) ?? { project, branch, tip: null, landings: [], exceptions: [] };
    this.#branches.set(key, history);
    return history;
  }

  /** The projects of the business file that was last in force, each with the digest of its `protect`, if it has one. */
  projects(): Map<string, string | undefined> {
    const names = Object.entries(this.#settings).flatMap(
      ([key, digest]) => (digest && /^projects\.(.+)\.gate$/.exec(key)?.[1]) || [],
    );
    return new Map(names.map((name) => [name, this.#settings[`projects.${name}.protect`] ?? undefined]));
  }

  #submitted({ subject, body: { commit } }: Heard<'candidate.submitted'>): void {
    const objectors = this.#reviews.get(taskIn(subject))?.objectors ?? new Set();
    this.#reviews.set(taskIn(subject), { candidate: subject, commit, approvers: new Set(), objectors });
  }

  #judged({ subject, actor, body }: Heard<'verdict.given' | 'verdict.carried'>): void {
    const review = this.#reviews.get(taskIn(subject));
    if (review?.candidate !== subject) return;
    const { approvers, objectors } = review;
    const [joined, left] = body.verdict === 'approve' ? [approvers, objectors] : [objectors, approvers];
    joined.add(actor);
    left.delete(actor);
  }

  #raised({ seq, subject, actor, body: { action, candidate } }: Heard<'decision.raised'>): void {
    if (this.decisions.has(subject)) unexplained('trail', `Event ${seq} raises ${subject} a second time.`, { seq });
    this.decisions.set(subject, { action, candidate, raisedBy: actor, state: 'open' });
  }

  #settle({ seq, kind, subject, actor, body }: Heard<EventIn<'decision'>>, from: string | undefined, to: string): void {
    const decision = this.decisions.get(subject);
    if (!decision || decision.state !== (from ?? decision.state)) {
      const message = `Event ${seq} is ${kind} for ${subject}, which was ${decision?.state ?? 'never raised'}.`;
      unexplained('trail', message, { seq, decision: subject });
    }
    decision.state = to;
    if ('waiveGate' in body && body.waiveGate) decision.waiver = { by: actor, reason: body.waiveGate };
  }

  #gated({ subject, body: { state, project, branch, tree, job, inputs } }: Heard<'gate.ended'>): void {
    if (state === 'green')
      this.#greenRuns.set(subject, { project, branch, id: subject as GateRunId, tree: tree as TreeId, job, inputs });
  }

  /** Its history goes on under the kept name, so none of it explains a new project of the same name. */
  #removed({ subject: project, body: { keptAs } }: Heard<'project.removed'>): void {
    for (const history of this.branches().filter((one) => one.project === project)) {
      this.#branches.delete(`${project}:${history.branch}`);
      this.#branches.set(`${keptAs}:${history.branch}`, { ...history, project: keptAs });
    }
    for (const run of this.#greenRuns.values()) if (run.project === project) run.project = keptAs;
  }

  #moved(
    { seq, actor, body }: Heard<'branch.adopted' | 'branch.created' | 'branch.reconciled'>,
    kind: Exception['kind'],
  ): void {
    const history = this.historyOf(body);
    history.tip = body.commit;
    history.exceptions.push({
      kind,
      seq,
      by: actor,
      commit: body.commit,
      reason: ('reason' in body && body.reason) || null,
    });
  }

  #landed({ seq, subject: landing, actor, body }: Heard<'landing.landed'>): void {
    const { project, branch, task, candidate, commit, decision: id } = body;
    const fault: (problem: string) => never = (problem) =>
      unexplained('landing', `${landing} put ${commit} on ${branch} of ${project}, but ${problem}.`, {
        seq,
        project,
        branch,
        commit,
      });

    const decision = this.decisions.get(id);
    if (decision?.action !== MERGE || decision.candidate !== candidate || decision.raisedBy !== actor) {
      fault(`${actor} did not raise ${id} for ${candidate}`);
    }
    if (decision.landedAs) fault(`${id} had already landed as ${decision.landedAs}`);
    if (decision.state !== 'consumed') fault(`${id} was ${decision.state}, and not spent`);

    const review = this.#reviews.get(task);
    if (review?.candidate !== candidate) fault(`${candidate} was not the latest round of an open task`);
    const absent = body.approvedBy.find((instance) => !review.approvers.has(instance));
    if (absent) fault(`the trail has no standing approval of ${candidate} by ${absent}`);
    const [objector] = review.objectors;
    const reconciled = body.reconciledBy !== undefined;
    if (objector && !reconciled) fault(`${objector} had asked for changes`);

    const runs = [...(body.run ? [body.run] : []), ...(body.jobRuns ?? [])].map((run) => {
      const green = this.#greenRuns.get(run);
      return green?.project === project && green.branch === branch
        ? green
        : fault(`${run} was not a green run for that branch`);
    });
    if (body.waiveGate && !decision.waiver) fault(`nobody had waived the gate for ${id}`);

    const quarantines = this.quarantines.behind(
      landing,
      runs.map((run) => run.id),
      fault,
    );

    const history = this.historyOf(body);
    const grounds = { candidateCommit: review.commit, onto: history.tip, reconciled, runs, quarantines };
    history.landings.push({ seq, landing, task, candidate, decision: id, commit, ...grounds });
    if (decision.waiver && (body.waiverUsed || runs.length === 0))
      history.exceptions.push({ kind: 'waived', seq, commit, ...decision.waiver });
    history.tip = commit;
    decision.landedAs = commit;
    this.#reviews.delete(task);
  }
}
