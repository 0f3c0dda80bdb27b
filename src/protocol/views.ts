import { z } from 'zod';
import {
  action,
  candidateId,
  commitId,
  decisionId,
  gateRunId,
  landingId,
  path,
  taskId,
  text,
  threadId,
  time,
} from './fields.js';
import { flagFields } from './flags.js';
import { combinedFile, joinView } from './merges.js';
import type { RefusalBody } from './refusal.js';
import { reportProblem, testCounts } from './test-results.js';

const refusalFields: z.ZodType = z.looseObject({ code: z.string(), message: z.string(), next: z.string() });
export const refusalView = refusalFields as z.ZodType<RefusalBody>;

export const lineComment = z.strictObject({
  path,
  line: z.int().min(1).optional().describe('Leave it out to comment on the whole file'),
  side: z.enum(['new', 'old']).default('new').describe('Whether the path and line are in the candidate or in its base'),
  body: text,
});

export const threadView = z.object({
  thread: threadId,
  candidate: candidateId.describe('The round on which it was started, and in which its path and line count'),
  path: z.string(),
  line: z.int().nullable(),
  side: z.enum(['new', 'old']),
  resolvedBy: z.string().nullable(),
  comments: z.array(z.object({ author: z.string(), body: z.string(), at: time })),
});

export const verdictView = z.object({
  candidate: candidateId,
  instance: z.string(),
  verdict: z.enum(['approve', 'changes']),
  reason: z.string().nullable(),
  comments: z.array(lineComment),
  carriedFrom: candidateId.nullable().describe('The round on which a carried approval was given'),
  dismissedBy: z.string().nullable(),
  lapsed: z.boolean().describe('Before the work landed, its giver was revoked or it was dismissed at the forge'),
  at: time,
});

export const stepResult = z.object({
  name: z.string(),
  state: z
    .enum(['passed', 'flaky', 'quarantined', 'failed', 'timeout'])
    .describe('flaky: passed on a retry. quarantined: counts as passed, since only tests in quarantine failed'),
  attempts: z.int(),
  seconds: z.number(),
  tests: testCounts.optional().describe('By its junit report'),
  reportProblem: reportProblem.optional(),
});

export const gateRunView = z.object({
  run: gateRunId,
  project: z.string(),
  branch: z.string(),
  purpose: z.enum(['landing', 'early', 'tip', 'try', 'flag']),
  job: z.string().nullable().describe('Null for a run of the plain steps'),
  candidate: candidateId.nullable(),
  commit: commitId,
  state: z.enum(['waiting', 'running', 'green', 'red', 'timeout', 'unavailable', 'cancelled']),
  steps: z.array(stepResult),
  failedStep: z.string().nullable(),
  failureLines: z.string().nullable().describe('Its failed tests, or the lines of the log that say what went wrong'),
  logTail: z.string().nullable().describe('The end of the log, when the run did not pass'),
  startedAt: time.nullable(),
  endedAt: time.nullable(),
});

export const candidateView = z.object({
  task: taskId,
  candidate: candidateId,
  project: z.string(),
  into: z.string(),
  base: commitId,
  commit: commitId,
  ref: z.string(),
  stackedOn: candidateId.nullable(),
  joins: z.array(joinView).describe('The other protected branches whose commits it brings. It then lands as a merge'),
  combined: z
    .array(combinedFile)
    .describe('Where it is the round before on a new base: the files that merge rules made'),
  submittedBy: z.string(),
  at: time,
});

export const landingView = z.object({
  landing: landingId,
  state: z.enum(['queued', 'gating', 'landed', 'refused']),
  task: taskId,
  candidate: candidateId,
  decision: decisionId,
  project: z.string(),
  branch: z.string(),
  lander: z.string(),
  commit: commitId.nullable(),
  refusal: refusalView.nullable(),
  gateRun: gateRunId.nullable().describe('The run that is testing it, or that decided it'),
  combined: z.array(combinedFile).describe("The files that the project's merge rules made for it"),
  queuedAt: time,
  endedAt: time.nullable(),
});

export const decisionView = z.object({
  ...flagFields,
  id: decisionId,
  state: z.enum(['open', 'approved', 'refused', 'revoked', 'void', 'consumed']),
  action,
  target: z.string(),
  question: z.string(),
  options: z.array(z.object({ key: z.string(), label: z.string(), authorizes: z.boolean() })),
  recommendation: z.string(),
  caution: z
    .string()
    .nullable()
    .describe('While it is open: why the candidate is known not to land, whatever was recommended'),
  approvalChoice: z.string(),
  authorization: z.object({ action, target: z.string(), approvalChoice: z.string() }),
  domain: z.enum(['technical', 'delivery']),
  raisedBy: z.string(),
  raised_by_role: z.string(),
  route: z.string().describe("The instance it went to, or 'human' for any person"),
  routeRule: z.string(),
  routeReason: z.string().describe('Why it went there'),
  project: z.string().nullable(),
  spec_path: z.string().nullable(),
  spec_commit: z.string().nullable(),
  choice: z.string().nullable(),
  resolvedBy: z.string().nullable(),
  revokedBy: z.string().nullable(),
  reason: z.string().nullable().describe('Why it was passed on, resolved, revoked or voided'),
  waiveGate: z.string().nullable(),
  commit: commitId.nullable().describe('The commit that a decision for git.push.tag is bound to'),
  candidate: candidateId.nullable(),
  verdicts: z.array(verdictView),
  gate: gateRunView.nullable().describe("The candidate's latest gate run"),
  raisedAt: time,
  resolvedAt: time.nullable(),
});

export const taskSummary = z.object({
  task: taskId,
  project: z.string(),
  title: z.string(),
  state: z.enum(['open', 'landed', 'closed']),
  stage: z
    .enum(['work', 'review', 'changes', 'raise', 'decision', 'land', 'queue', 'refused', 'held', 'done'])
    .describe('Where an open task stands'),
  waitingOn: z.array(z.string()).describe("Instances or roles; 'human' is any person, 'landgate' the queue"),
  next: z.string().describe('What the caller should do now, after the reason if there is one'),
  reason: z
    .string()
    .nullable()
    .describe('What keeps it from its usual course, such as a red gate, a conflict or a pause'),
  candidate: candidateId.nullable(),
  branch: z.string().nullable(),
  into: z.string(),
  assignee: z.string().nullable(),
  authors: z.array(z.string()),
  priority: z.int().describe('Higher lands first'),
  held: z.boolean(),
  openedAt: time,
  endedAt: time.nullable(),
});

export const originView = z.object({
  kind: z.enum(['revert', 'backport', 'merge']),
  source: taskId.nullable().describe('The landed task that it reverts or backports'),
  branch: z.string().describe('The protected branch that has the commits'),
  base: commitId.nullable().describe('It is to bring the change from here to `commit`; null for a merge of `commit`'),
  commit: commitId,
  message: z.string(),
  author: z.object({ name: z.string(), email: z.string() }).nullable().describe('Whom git names, if not the caller'),
  conflicts: z.array(z.string()).describe('What kept the service from writing it'),
});

export const pullLink = z.object({
  number: z.int(),
  url: z.string(),
  author: z.string().describe('A person, or else an account at the forge'),
});

export const somePathsView = z.object({ paths: z.array(z.string()).describe('The first 20'), count: z.int() });

export const taskView = z.object({
  ...flagFields,
  ...taskSummary.shape,
  scope: z.string().nullable(),
  note: z.string().nullable(),
  closeReason: z.string().nullable(),
  origin: originView.nullable().describe('Of a revert, backport or merge that the service was asked to write'),
  pullRequest: pullLink.nullable().describe('The pull request that it came from'),
  derived: z
    .array(taskSummary.pick({ task: true, into: true, state: true }).extend({ kind: z.enum(['revert', 'backport']) }))
    .describe('Its reverts and backports'),
  rounds: z.array(candidateView),
  landsAsMerge: z
    .boolean()
    .describe('Whatever the strategy: it brings commits of another protected branch, or of the forge'),
  verdicts: z.array(verdictView).describe('Those in force: approvals of this round, and standing requests for changes'),
  pastVerdicts: z.array(verdictView),
  threads: z.array(threadView).describe('The comment threads of all rounds that nobody has resolved'),
  missingReviews: z.array(
    z.object({
      from: z.array(z.string()),
      count: z.int(),
      only: z.boolean().optional().describe('No other person counts'),
      source: z.string().optional().describe('The line of CODEOWNERS that asks for it'),
    }),
  ),
  decision: decisionId.nullable().describe('The latest merge decision for this round'),
  standingRefusal: z
    .object({ decision: decisionId, by: z.string(), reason: z.string().nullable() })
    .nullable()
    .describe('A refused or revoked merge decision for this round that nobody has overridden'),
  landing: landingView.nullable(),
  lastRefusal: refusalView.nullable().describe("Why this round's latest landing was refused"),
  gate: gateRunView.nullable(),
  untested: somePathsView
    .nullable()
    .describe('Of an open task under a gate with jobs: the changed paths that no job or step sees, if any'),
  commit: commitId.nullable().describe('The commit that it landed as'),
});

export const branchView = z.object({
  project: z.string(),
  branch: z.string(),
  tip: commitId.nullable(),
  paused: z.boolean(),
  pauses: z.array(
    z.object({
      pattern: z.string().describe('The branch or pattern that was paused'),
      by: z.string(),
      reason: z.string().nullable(),
      at: time,
      exempt: z
        .array(z.object({ task: taskId, by: z.string(), reason: z.string() }))
        .describe('Open tasks let through'),
    }),
  ),
  drifted: z.boolean(),
  redTip: z.boolean().describe('The tip itself fails the gate'),
});

export type LineComment = z.output<typeof lineComment>;
export type ThreadView = z.output<typeof threadView>;
export type VerdictView = z.output<typeof verdictView>;
export type StepResult = z.output<typeof stepResult>;
export type GateRunView = z.output<typeof gateRunView>;
export type CandidateView = z.output<typeof candidateView>;
export type LandingView = z.output<typeof landingView>;
export type DecisionView = z.output<typeof decisionView>;
export type TaskSummary = z.output<typeof taskSummary>;
export type PullLink = z.output<typeof pullLink>;
export type OriginView = z.output<typeof originView>;
export type TaskView = z.output<typeof taskView>;
export type BranchView = z.output<typeof branchView>;
