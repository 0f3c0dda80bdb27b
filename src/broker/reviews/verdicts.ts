import type { CandidateId, TaskId } from '../../protocol/ids.js';
import type { VerdictView } from '../../protocol/views.js';
import { projectFor } from '../settings/projects.js';
import type { Broker, Flag } from '../store/broker.js';
import { pathsOf } from '../tasks/candidates.js';
import { authorsOf, type Task } from '../tasks/tasks.js';
import { ownerRules } from './owner-rules.js';
import { applyReviewRules, isOwnWork, type RuleState } from './review-rules.js';

export interface Verdict extends Omit<VerdictView, 'lapsed'> {
  lapsed: Flag;
  seq: number;
  task: TaskId;
}

export interface ReviewStatus {
  /** Approvals of this round that count. */
  approvals: Verdict[];
  /** Standing requests for changes, from any round. */
  objections: Verdict[];
  rules: RuleState[];
  unmet: RuleState[];
  met: boolean;
}

export function verdictsOf(broker: Broker, task: TaskId): Verdict[] {
  return broker.all('SELECT * FROM verdicts WHERE task = ? ORDER BY seq', task);
}

/** Each instance's last word on the task, unless that has lapsed. */
export function latestVerdicts(broker: Broker, task: TaskId): Verdict[] {
  const latest = new Map(verdictsOf(broker, task).map((verdict) => [verdict.instance, verdict]));
  return [...latest.values()].filter(({ lapsed }) => !lapsed);
}

export function reviewStatus(broker: Broker, task: Task, candidate: CandidateId): ReviewStatus {
  const project = projectFor(broker, task.project, task.into);
  const authors = authorsOf(broker, task);
  const latest = latestVerdicts(broker, task.id);
  // An objection outlasts its giver's becoming an author: anyone can bring that about, by merging the giver's commit.
  const objections = latest.filter(({ verdict, dismissedBy }) => verdict === 'changes' && !dismissedBy);
  const approving = latest.filter((given) => given.verdict === 'approve' && given.candidate === candidate);
  const approvers = approving.flatMap(({ instance }) => broker.business.instances.get(instance) ?? []);
  const paths = pathsOf(broker, candidate);
  const owned = project.codeOwners ? ownerRules(broker.tipOwners.get(`${task.project}:${task.into}`), paths) : [];
  const rules = applyReviewRules({ project, paths, ownerRules: owned, authors, approvers });
  const unmet = rules.filter(({ lacking }) => lacking > 0);
  const approvals = approving.filter(({ instance }) =>
    approvers.some((approver) => approver.name === instance && !isOwnWork(approver, authors, project)),
  );
  return { approvals, objections, rules, unmet, met: objections.length === 0 && unmet.length === 0 };
}
