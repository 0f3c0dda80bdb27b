// Apart from test-results.ts, so that the console and the quick commands load no zod.
import type { ReportProblem, TestCounts, TestResult } from './test-results.js';

export function countTests(tests: Pick<TestResult, 'state'>[]): TestCounts {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { state } of tests) counts[state]++;
  return counts;
}

/** What a step's report said, in a few words. Undefined for a step that has no `junit`. */
export function reportText(step: { tests?: TestCounts; reportProblem?: ReportProblem }): string | undefined {
  if (step.tests) return countsText(step.tests);
  return step.reportProblem && `its report is not used: ${step.reportProblem.why}`;
}

export function countsText({ passed, failed, skipped }: TestCounts): string {
  return [`${passed} passed`, failed > 0 && `${failed} failed`, skipped > 0 && `${skipped} skipped`]
    .filter(Boolean)
    .join(', ');
}
