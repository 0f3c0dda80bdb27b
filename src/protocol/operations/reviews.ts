import { z } from 'zod';
import { branchName, candidateId, commitId, decisionId, name, taskId, text, title, usingDecision } from '../fields.js';
import { LIMITS } from '../limits.js';
import { candidateView, decisionView, lineComment, taskView, verdictView } from '../views.js';
import type { OperationGroup } from './operation.js';

const reason = z.string().max(LIMITS.textLength).optional();
const comments = z.array(lineComment).max(LIMITS.commentsPerVerdict).default([]);

export const reviewOperations = {
  request_review: {
    description:
      "Submit a pushed branch. It becomes the next round of the branch's open task, else of your one assigned task, else of a new one. The latest round's commit again returns the same candidate. A new round voids the task's merge decision.",
    access: 'review.request',
    projects: 'named',
    input: z.strictObject({
      project: name,
      branch: branchName,
      task: taskId.optional(),
      title: title.optional().describe("For a new task; default: the commit's subject"),
      into: branchName.optional().describe("The protected branch to land on; default: the project's first"),
      stack: z.boolean().optional().describe("A further job: a task of its own, on top of the branch's open one"),
      reviewers: z.array(name).max(50).optional().describe('Whom to ask; default: the least busy eligible instances'),
      commit: commitId.optional().describe('Refuse unless the branch is at this commit'),
      ...usingDecision,
    }),
    output: candidateView.extend({
      reviewers: z.array(z.string()).describe('Who was asked'),
      warnings: z.array(
        z.object({
          code: z.string(),
          message: z.string(),
          with: z.string().describe('The branch, task or candidate that it concerns'),
          next: z.string().optional(),
          paths: z.array(z.string()),
          pathCount: z.int().optional().describe('How many paths there are. Only the first are listed'),
        }),
      ),
    }),
  },
  give_verdict: {
    description:
      "Approve the task's latest candidate, or ask for changes. Approve only what you have read. `changes` needs a reason, and blocks every later round until you approve.",
    access: 'review.verdict',
    projects: 'named',
    input: z.strictObject({
      candidate: candidateId,
      verdict: z.enum(['approve', 'changes']),
      reason,
      comments,
      ...usingDecision,
    }),
    output: verdictView,
  },
  dismiss_verdict: {
    description: "Set aside a reviewer's standing request for changes.",
    access: 'people',
    projects: 'named',
    input: z.strictObject({ task: taskId, reviewer: name, reason: text }),
    output: taskView,
  },
  approve_task: {
    description:
      "A person's approving verdict on a candidate and, in the same step, a yes to its open merge decision. It is refused if the task has a newer round, or if someone else's refusal stands and is not named in override.",
    access: 'people',
    projects: 'named',
    input: z.strictObject({
      candidate: candidateId,
      decision: decisionId.optional().describe('Refuse unless this is the merge decision that would be resolved'),
      reason,
      comments,
      waiveGate: text.optional().describe('A reason to land without the gate'),
      override: decisionId.optional().describe("Someone else's refusal of this round, to override with a reason"),
    }),
    output: z.object({ verdict: verdictView, decision: decisionView.nullable(), task: taskView }),
  },
} satisfies OperationGroup;
