import { z } from 'zod';

/** A report past `bytes`, `files` or `tests` is unreadable. Names and messages are cut. */
export const REPORT_LIMITS = {
  bytes: 16 * 1024 * 1024,
  files: 10_000,
  tests: 100_000,
  nameLength: 500,
  messageLength: 2000,
  /** How many of a step's failures keep their message. */
  messages: 100,
} as const;

export const testName = z.string().min(1).max(REPORT_LIMITS.nameLength);
export const testState = z.enum(['passed', 'failed', 'skipped']);

export const testResult = z.strictObject({
  name: testName,
  state: testState,
  flaky: z.boolean().optional().describe('It both passed and failed in this gate run'),
  message: z.string().max(REPORT_LIMITS.messageLength).optional(),
});

export const reportProblem = z.strictObject({
  state: z.enum(['no report', 'unreadable']),
  why: z.string().max(REPORT_LIMITS.messageLength),
});

export const testCounts = z.object({ passed: z.int(), failed: z.int(), skipped: z.int() });

/** What a runner must know to let a step pass whose failed tests are all in quarantine. */
export const stepQuarantine = z.object({
  step: z.string(),
  tests: z.array(z.object({ name: testName, quarantine: z.int() })),
  leastRun: z.int().describe('How many tests the step last ran on landed work. With fewer, it may have stopped early'),
});

export type TestResult = z.output<typeof testResult>;
export type ReportProblem = z.output<typeof reportProblem>;
export type TestCounts = z.output<typeof testCounts>;
export type StepQuarantine = z.output<typeof stepQuarantine>;

/** What one step said of its tests. With a problem there are none. */
export interface StepReport {
  step: string;
  tests: TestResult[];
  problem?: ReportProblem;
}
