import { LIMITS } from '../../protocol/limits.js';
import { REPORT_LIMITS, type StepReport, type TestResult } from '../../protocol/test-results.js';

/** Half of what a request may have. */
const PART_BYTES = LIMITS.requestBytes / 2;

const STATE_ORDER = { passed: 0, skipped: 1, failed: 2 };

/**
 * Gives each test a name of its own, and leaves only the first failures their messages. Tests of one name are numbered
 * by their result, so that the order in which they ran changes no name.
 */
export function tidyTests(tests: TestResult[]): TestResult[] {
  const taken = new Set<string>();
  const repeats = new Map<string, number>();
  let messages = 0;
  return tests
    .toSorted((one, other) => STATE_ORDER[one.state] - STATE_ORDER[other.state])
    .map(({ message, ...test }) => {
      let { name } = test;
      while (taken.has(name)) {
        const number = (repeats.get(test.name) ?? 1) + 1;
        repeats.set(test.name, number);
        name = `${test.name} (${number})`;
      }
      taken.add(name);
      return { ...test, name, ...(message && ++messages <= REPORT_LIMITS.messages && { message }) };
    });
}

/** The report of a step's latest attempt, in which a test is flaky if an earlier attempt went the other way. */
export function afterRetry(earlier: StepReport | undefined, latest: StepReport): StepReport {
  if (!earlier) return latest;
  const before = new Map(earlier.tests.map((test) => [test.name, test]));
  const tests = latest.tests.map((test) => {
    const was = before.get(test.name);
    if (!was || was.state === 'skipped' || test.state === 'skipped') return test;
    return was.flaky || was.state !== test.state ? { ...was, ...test, flaky: true } : test;
  });
  return { ...latest, tests };
}

/** A report as the parts in which `report_tests` takes it. */
export function inParts({ step, tests, problem }: StepReport): (StepReport & { part: number })[] {
  const parts: TestResult[][] = [[]];
  let bytes = 0;
  for (const test of tests) {
    const size = Buffer.byteLength(JSON.stringify(test));
    bytes += size;
    if (bytes > PART_BYTES) {
      parts.push([]);
      bytes = size;
    }
    parts.at(-1)?.push(test);
  }
  return parts.map((some, part) => ({ step, part, tests: some, problem }));
}
