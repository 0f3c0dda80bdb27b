import { z } from 'zod';
import { candidateId, commitId, cursor, gateRunId, name, nextCursor, taskId, text, time } from '../fields.js';
import { moment } from '../moments.js';
import { reportProblem, testCounts, testName, testState } from '../test-results.js';
import type { OperationGroup } from './operation.js';

const oneTest = {
  project: name,
  test: testName.describe('Its name as list_tests gives it, or the part after any " > " if no other ends so'),
  job: z.string().max(100).optional().describe("Where several tests have the name. '' is the plain steps"),
  step: z.string().max(100).optional().describe('Where several tests have the name'),
};

const paged = {
  search: z.string().max(500).optional().describe('Only tests with this in their name, in any case'),
  limit: z.int().min(1).max(1000).default(50),
  cursor,
};

export const testPlace = { project: name, job: z.string().nullable(), step: z.string(), test: z.string() };

const quarantineView = z.object({ reason: z.string(), by: z.string(), at: time, until: time });

const testView = z.object({
  ...testPlace,
  failures: z.int().describe('In how many of the kept reports it failed, if only at first'),
  flakes: z.int().describe('Those failures on whose inputs it also passed'),
  flaky: z.boolean(),
  lastFailure: z.object({ run: gateRunId, at: time, message: z.string().nullable() }).nullable(),
  quarantine: quarantineView.nullable().describe('The one in force'),
});

const pastResult = z.object({
  run: gateRunId,
  at: time,
  candidate: candidateId.nullable(),
  branch: z.string(),
  commit: commitId,
  state: testState,
  flaky: z.boolean().describe('It failed here, if only at first, and has passed on the same inputs'),
  message: z.string().nullable(),
});

export type TestView = z.output<typeof testView>;
export type PastResult = z.output<typeof pastResult>;

export const testOperations = {
  list_tests: {
    description:
      "The tests in the gate's JUnit reports: quarantined ones first, then flaky ones, then by their failures.",
    access: 'read',
    projects: 'visible',
    input: z.strictObject({
      project: name.optional(),
      only: z.enum(['flaky', 'quarantined', 'failed']).optional().describe('failed: in any report that is kept'),
      ...paged,
    }),
    output: z.object({ tests: z.array(testView), cursor: nextCursor }),
  },
  show_test: {
    description: "One test's results, newest first: see whether it is flaky, or fails without your change too.",
    access: 'read',
    projects: 'named',
    input: z.strictObject({ ...oneTest, limit: z.int().min(1).max(250).default(20) }),
    output: testView.extend({ counts: testCounts.describe('Of all kept reports'), history: z.array(pastResult) }),
  },
  show_test_report: {
    description: 'The tests of one gate run, failures first and with their messages.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ run: gateRunId, state: testState.optional().describe('Only these'), ...paged }),
    output: z.object({
      run: gateRunId,
      project: z.string(),
      job: z.string().nullable(),
      steps: z.array(z.object({ step: z.string(), counts: testCounts.nullable(), problem: reportProblem.nullable() })),
      tests: z.array(
        z.object({
          step: z.string(),
          test: z.string(),
          state: testState,
          flaky: pastResult.shape.flaky,
          excused: z.boolean().describe('It failed, and a quarantine let its step pass'),
          message: z.string().nullable(),
        }),
      ),
      cursor: nextCursor,
    }),
  },
  quarantine_test: {
    description:
      'Let a test fail without blocking, up to an end date. It still runs. A quarantine that it has is replaced.',
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({
      ...oneTest,
      reason: text,
      until: moment.describe('A day, which counts in full; a time; or a span such as 14d. At most a year ahead'),
    }),
    output: testView.extend({
      retried: z.array(taskId).describe('Tasks that only quarantined tests had stopped, and that get another try'),
    }),
  },
  lift_quarantine: {
    description: "End a test's quarantine. No gate run that passed only by it counts any longer.",
    access: 'people',
    adminOnly: true,
    projects: 'named',
    input: z.strictObject({ ...oneTest, reason: text.optional() }),
    output: testView,
  },
} satisfies OperationGroup;
