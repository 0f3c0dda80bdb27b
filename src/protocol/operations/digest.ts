import { z } from 'zod';
import { candidateId, commitId, name, taskId, time } from '../fields.js';
import { flagView } from '../flags.js';
import { moment } from '../moments.js';
import { taskSummary } from '../views.js';
import type { OperationGroup } from './operation.js';
import { testPlace } from './tests.js';

const ofTask = { task: taskId, project: z.string(), title: z.string() };

const landedItem = z.object({
  ...ofTask,
  branch: z.string(),
  commit: commitId,
  at: time,
  authors: z.array(z.string()),
  resolvedBy: z.string().nullable().describe('Who approved the merge: an instance, or rule:NAME'),
  approvedBy: z.array(z.string()).describe('The reviewers whose approval stood'),
  waiveGate: z.string().nullable(),
  excusedTests: z.array(z.string()).describe('Tests that failed in its gate run, and were in quarantine'),
  flags: z.array(flagView.shape.kind),
  reverts: taskId.nullable().describe('The task that it takes back'),
  revertedBy: taskId.nullable().describe('A revert of it that is open or has landed'),
});

const digest = z.object({
  since: time.nullable().describe('Null if you have never marked a digest as read'),
  upTo: z.int().describe('The last event that it covers. Give it to mark_digest_read'),
  counts: z
    .object({ landed: z.int(), flagged: z.int(), stuck: z.int() })
    .describe('Before the lists were cut to limit'),
  approvers: z.array(z.object({ resolvedBy: z.string(), landed: z.int() })),
  landed: z.array(landedItem).describe('Newest first'),
  flagged: z
    .array(
      z.object({
        ...ofTask,
        state: taskSummary.shape.state,
        candidate: candidateId,
        isLatest: z.boolean(),
        flags: z.array(flagView),
      }),
    )
    .describe('Rounds on which a flag was raised, newest first'),
  stuck: z
    .array(taskSummary.extend({ quietSince: time }))
    .describe('Open tasks that were stopped, wait on a person, or have had no news for an hour; whenever that began'),
  alarms: z
    .array(z.object({ subject: z.string(), summary: z.string(), next: z.string() }))
    .describe('What is wrong now with a project, a branch, the mirror or the business file'),
  reverts: z
    .array(z.object({ ...ofTask, state: taskSummary.shape.state, reverts: taskId }))
    .describe('Those that were opened or have ended'),
  stoppedRules: z
    .array(z.object({ project: z.string(), rule: z.string(), state: z.string(), reason: z.string().nullable() }))
    .describe('Rules that approve nothing now'),
  tests: z
    .array(z.object({ ...testPlace, news: z.enum(['flaky', 'quarantined', 'quarantine-ended']) }))
    .describe('Tests that flaked, or whose quarantine began or ended'),
});

export type Digest = z.output<typeof digest>;

export const digestOperations = {
  show_digest: {
    description:
      'What landed and by whose approval, what was flagged and what is stuck, since you last marked it read.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({
      since: moment.optional().describe('Start here instead: a day, a time, or a span back such as 12h'),
      project: name.optional(),
      limit: z.int().min(1).max(1000).default(100).describe('For each list'),
    }),
    output: digest,
  },
  mark_digest_read: {
    description: 'Make your next digest start after the one that you have read.',
    access: 'party',
    projects: 'none',
    input: z.strictObject({ upTo: z.int().min(0).describe('From show_digest') }),
    output: z.object({ since: time.nullable() }),
  },
} satisfies OperationGroup;
