import { MERGE } from '../../protocol/actions.js';
import { shortCommit } from '../../protocol/ids.js';
import { whoIsWanted } from '../../protocol/missing-review.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Decision } from '../decisions/decisions.js';
import { disapprovalOf, hasLapsed, mismatchOf, raiseCommand } from '../decisions/decision-refusals.js';
import { isOwnWork, missingReview } from '../reviews/review-rules.js';
import type { ReviewStatus } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import { type Project } from '../settings/projects.js';
import type { Candidate } from '../tasks/candidates.js';
import { type Task, taskClosed } from '../tasks/tasks.js';
import { type Branch, notProtected } from './branches.js';

interface DecisionFacts {
  lander: string;
  task: Task;
  decision: Decision;
}

export interface WorkFacts extends DecisionFacts {
  landerInstance: Instance | undefined;
  project: Project;
  candidate: Candidate;
  authors: string[];
  touchesPeoplePaths: boolean;
  /** Of the rule that approved, if one did. */
  brokenBounds?: string[];
  /** Raised since a built-in arbiter approved, if one did. */
  lateFlags?: string[];
  reviews: ReviewStatus;
  /** `replaced`: the task that it is stacked on has landed, but without this base. */
  base: 'landed' | 'waiting' | 'replaced';
  branch: Branch;
}

export function decisionConsumed({ id, target }: Decision, commit: string): Refusal {
  return new Refusal('decision-consumed', `${id} landed ${target} as ${shortCommit(commit)}.`, { commit });
}

/** The first half of `checkLand`: is this an approved, unspent decision of the lander's, for this very round? */
export function judgeDecision({ lander, task, decision }: DecisionFacts): Refusal | undefined {
  const { id, candidate } = decision;
  const mismatch = mismatchOf(decision, lander, { action: MERGE, target: task.id });
  if (mismatch) return mismatch;
  if (decision.state === 'consumed') return decisionConsumed(decision, String(task.commit));
  if (task.state !== 'open') return taskClosed(task);
  if (candidate !== task.candidate) {
    return new Refusal(
      'candidate-changed',
      `${id} was raised for ${candidate}, and the task is now at ${task.candidate}.`,
      {
        next: `Raise again: ${raiseCommand(decision)}`,
        candidate: task.candidate,
      },
    );
  }
  return disapprovalOf(decision);
}

function judgeApprovers(facts: WorkFacts): Refusal | undefined {
  const { lander, decision, task } = facts;
  if (!facts.landerInstance?.crossRole.includes(MERGE)) {
    return new Refusal('role-cannot-land', `${lander} is not granted ${MERGE}.`);
  }
  if (decision.lapsed) return hasLapsed(decision);
  const raiseAgain = { next: `Raise again, and it goes to people: ${raiseCommand(decision)}` };
  const resolver = { name: String(decision.resolvedBy), person: decision.resolvedByPerson === 1 };
  if (isOwnWork(resolver, facts.authors, facts.project)) {
    return new Refusal(
      'self-approval',
      `${resolver.name} resolved ${decision.id} and is an author of ${task.id}.`,
      raiseAgain,
    );
  }
  if (facts.touchesPeoplePaths && !resolver.person) {
    return new Refusal(
      'person-required',
      `${task.id} touches peoplePaths, and no person resolved ${decision.id}.`,
      raiseAgain,
    );
  }
  if (facts.lateFlags?.length) {
    const flagged = `${task.id} was flagged after ${resolver.name} approved it: ${facts.lateFlags.join(', ')}.`;
    return new Refusal('person-required', flagged, raiseAgain);
  }
  if (!facts.brokenBounds?.length) return undefined;
  const message = `${resolver.name} approved ${decision.id}, and no longer holds (${facts.brokenBounds.join(', ')}).`;
  return new Refusal('person-required', message, { ...raiseAgain, bounds: facts.brokenBounds });
}

function judgeReviews({ reviews, candidate }: WorkFacts): Refusal | undefined {
  if (reviews.objections.length > 0) {
    const reviewers = reviews.objections.map(({ instance }) => instance);
    return new Refusal('review-changes', `${reviewers.join(' and ')} asked for changes to ${candidate.task}.`, {
      reviewers,
    });
  }
  if (reviews.unmet.length === 0) return undefined;
  const missing = reviews.unmet.map(missingReview);
  const wanted = missing.map((rule) => `${rule.count} from ${whoIsWanted(rule)}`).join(', and ');
  return new Refusal('review-missing', `${candidate.id} lacks approvals: ${wanted}.`, { missing });
}

function judgePlace({ base, candidate, task, branch, project }: WorkFacts): Refusal | undefined {
  const { id, stackedOn } = candidate;
  if (base !== 'landed') {
    const baseReplaced = base === 'replaced';
    const named = stackedOn ?? shortCommit(candidate.base);
    return new Refusal('base-not-landed', `${id} is built on ${named}, which is not on ${task.into}.`, {
      next: baseReplaced ? `Rebase the work onto ${task.into} and submit again.` : `Land ${named} first.`,
      stackedOn,
      baseReplaced,
    });
  }
  if (task.held) return new Refusal('task-held', `${task.id} is on hold.`);
  if (branch.drifted) return branchDrifted(branch);
  return isProtected(project, task.into) ? undefined : notProtected(project, task.into);
}

export function branchDrifted({ project, branch }: Branch): Refusal {
  return new Refusal('branch-drifted', `${branch} of ${project} was moved, and the record cannot explain it.`, {
    next: `A person runs: landgate reconcile ${project} ${branch} --accept (or --restore) --reason TEXT`,
  });
}

/** The second half of `checkLand`: may this work go onto the branch now? */
export function judgeWork(facts: WorkFacts): Refusal | undefined {
  return judgeApprovers(facts) ?? judgeReviews(facts) ?? judgePlace(facts);
}
