import { z } from 'zod';
import {
  branchName,
  candidateId,
  cursor,
  decisionId,
  gateRunId,
  landingId,
  messageId,
  name,
  nextCursor,
  taskId,
  taskOrCandidate,
  text,
  waiting,
} from '../fields.js';
import { branchView, gateRunView, landingView, somePathsView } from '../views.js';
import type { OperationGroup } from './operation.js';

const jobName = z.string().nullable().describe('Null for the plain steps');
const usualSeconds = z.number().nullable().describe('The median of its recent green runs');
const queuedJob = z.object({
  job: jobName,
  result: z
    .enum(['untested', 'running', 'green', 'reused', 'red', 'waived'])
    .describe('reused: it was green on the same inputs in a run that was not made for this landing'),
  run: gateRunId.nullable(),
  usualSeconds,
});

const queueEntry = landingView.extend({
  title: z.string(),
  priority: z.int(),
  result: z
    .enum(['untested', 'running', 'green', 'red', 'waived', 'parked'])
    .describe('Of the chain up to here. parked: it cannot be merged onto the landings ahead of it'),
  estimateSeconds: z
    .number()
    .nullable()
    .describe('Until it lands, from past runs. Null if it is red, or waits for something else'),
  jobs: z.array(queuedJob).describe('Those that it needs, if the gate has jobs'),
  notNeeded: z.array(z.string()).describe("The gate's other jobs"),
  passed: z.array(landingId).describe('The landings that it has moved ahead of'),
});

const taskLine = z.object({ task: taskId, title: z.string() });

const queuedBranch = branchView.extend({
  chain: z.array(queueEntry),
  held: z.array(
    taskLine.extend({
      by: z.string(),
      reason: z.string().nullable(),
      above: z.array(taskLine).describe('The tasks that are stacked on it, and wait with it'),
    }),
  ),
  left: z
    .array(landingView.extend({ title: z.string() }))
    .describe('The latest 3 that landed and 10 that were refused in the last day, newest first'),
});

export const landingOperations = {
  land_work: {
    description:
      'Land a task with the approved merge decision that you raised for it. It is merged onto the tip and gated first. With wait, it answers when the landing ends; otherwise the end arrives as a RESULT message. decision-consumed means that it has already landed. No refusal spends the decision.',
    access: 'git.merge.protected',
    projects: 'named',
    input: z.strictObject({ task: taskId, decision: decisionId.optional(), ...waiting }),
    output: landingView,
  },
  show_landing: {
    description: 'One landing. With wait, once it has landed or been refused.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ landing: landingId, ...waiting }),
    output: landingView,
  },
  cancel_landing: {
    description: 'Take a landing out of the queue. For its lander, an author or a person. The decision stays unspent.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({ landing: landingId, reason: text.optional() }),
    output: landingView,
  },
  retry_landing: {
    description: 'As an author, ask the lander to try the same candidate again, after a failure that it did not cause.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({ task: taskId, reason: text.optional() }),
    output: z.object({ task: taskId, asked: z.string(), message: messageId }),
  },
  show_queue: {
    description:
      'For each project: the chain of landings per branch, their jobs and estimates, what is held, what just left, and flaky steps.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({ project: name.optional() }),
    output: z.object({
      projects: z.array(
        z.object({
          project: z.string(),
          slots: z.int(),
          batch: z.int(),
          gateSeconds: z.number().nullable().describe('The median of recent green runs'),
          branches: z.array(queuedBranch),
          running: z.array(gateRunView),
          flakySteps: z.array(z.object({ step: z.string(), count: z.int() })),
        }),
      ),
    }),
  },
  try_gate: {
    description:
      'Run the gate on a tip, or on a candidate merged onto its tip. Nothing lands. For a person or an author.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({
      project: name.optional().describe('To try the tip of this project'),
      branch: branchName.optional(),
      candidate: taskOrCandidate.optional(),
      ...waiting,
    }),
    output: gateRunView.extend({
      runs: z.array(gateRunView).describe('One for each job. The other fields are those of the one that stands worst'),
    }),
  },
  explain_gate: {
    description:
      "Which of the gate's jobs and plain steps a change needs, for which of its paths, and which paths nothing tests.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({ candidate: taskOrCandidate }),
    output: z.object({
      candidate: candidateId,
      project: z.string(),
      branch: z.string(),
      jobs: z.array(
        z.object({
          job: jobName,
          step: z.string().optional().describe('Each plain step is listed by itself'),
          needed: z.boolean(),
          inputs: z.array(z.string()).describe('Of a plain step: its paths'),
          matched: z.array(z.string()).describe('Those that the change touches. None if only a .gitattributes does'),
          changed: somePathsView,
          run: gateRunView.pick({ run: true, state: true }).nullable(),
          usualSeconds,
        }),
      ),
      untested: somePathsView.describe('The changed paths that no job sees, and for which no step runs'),
    }),
  },
  show_gate_run: {
    description: 'One gate run. With wait, once it has ended.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ run: gateRunId, ...waiting }),
    output: gateRunView,
  },
  read_gate_log: {
    description:
      'A page of the log of a gate run. The cursor is null only at the end of an ended run; to follow a live one, pass it back with wait. With search, only the numbered lines that hold that text, as far as the log goes now.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      run: gateRunId,
      search: z
        .string()
        .min(1)
        .max(200)
        .regex(/^[^\r\n]*$/, 'expected one line of text')
        .optional()
        .describe('Plain text, in any case'),
      context: z.int().min(0).max(50).default(0).describe('Lines on each side of a match'),
      cursor,
      pageBytes: z.int().min(1000).max(4_000_000).default(64_000),
      ...waiting,
    }),
    output: z.object({ run: gateRunId, state: gateRunView.shape.state, text: z.string(), cursor: nextCursor }),
  },
} satisfies OperationGroup;
