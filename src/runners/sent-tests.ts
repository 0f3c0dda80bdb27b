import type { GateJob, GateOutcome } from '../gate/gate-job.js';
import { type Log, logFailedTests } from '../gate/reports/log-report.js';
import { type Ruling, ruleOnFailure } from '../gate/reports/quarantine-rule.js';
import { tidyTests } from '../gate/reports/test-lists.js';
import type { Output } from '../protocol/operations/operations.js';
import { oneLine } from '../protocol/plain-text.js';
import { Refusal } from '../protocol/refusal.js';
import { REPORT_LIMITS, type ReportProblem, type StepReport, type TestResult } from '../protocol/test-results.js';
import type { StepResult } from '../protocol/views.js';

type Ending = Pick<GateOutcome, 'state' | 'steps' | 'failedStep'>;

const TOO_MANY: ReportProblem = { state: 'unreadable', why: `it has more than ${REPORT_LIMITS.tests} tests` };
const TOO_LARGE: ReportProblem = { state: 'unreadable', why: `it is larger than ${REPORT_LIMITS.bytes / 2 ** 20} MiB` };
const NOT_SENT: ReportProblem = { state: 'no report', why: 'the runner sent none' };

interface Gathered {
  parts: Map<number, TestResult[]>;
  problem?: ReportProblem;
}

/** The tests that another machine has sent for one gate run. */
export class SentTests {
  readonly #job: GateJob;
  readonly #steps = new Map<string, Gathered>();

  constructor(job: GateJob) {
    this.#job = job;
  }

  /** A part that is sent again replaces itself. Gives how the step's report stands now. */
  add(
    step: string,
    part: number,
    tests: TestResult[],
    problem?: ReportProblem,
  ): Pick<Output<'report_tests'>, 'tests' | 'problem'> {
    const { run, steps } = this.#job;
    if (!steps.some(({ name }) => name === step)) {
      const names = steps.map(({ name }) => name).join(', ');
      throw new Refusal('report-mismatch', `${run} has no step ${step}. Its steps are: ${names}.`);
    }
    const gathered: Gathered = this.#steps.get(step) ?? { parts: new Map() };
    this.#steps.set(step, gathered);
    gathered.parts.set(part, tests);
    const all = [...gathered.parts.values()].flat();
    const size = all.reduce((sum, { name, message = '' }) => sum + name.length + message.length, 0);
    gathered.problem ??= problem;
    if (all.length > REPORT_LIMITS.tests) gathered.problem ??= TOO_MANY;
    if (size > 2 * REPORT_LIMITS.bytes) gathered.problem ??= TOO_LARGE;
    if (gathered.problem) gathered.parts.clear();
    return { tests: gathered.problem ? 0 : all.length, problem: gathered.problem ?? null };
  }

  /** One for each step that sent any, or that should have. */
  reports({ steps }: Pick<Ending, 'steps'>): StepReport[] {
    return this.#job.steps.flatMap(({ name: step, junit }) => {
      const gathered = this.#steps.get(step);
      const hasRun = steps.length === 0 || steps.some(({ name }) => name === step);
      if (!gathered) return junit && hasRun ? { step, tests: [], problem: NOT_SENT } : [];
      const tests = [...gathered.parts.values()].flat().map((test) => ({ ...test, name: oneLine(test.name) }));
      return { step, tests: tidyTests(tests), problem: gathered.problem };
    });
  }
}

export function rulingOn({ quarantined }: GateJob, reports: StepReport[] | undefined, step: string): Ruling {
  const ofStep = (one: { step: string }): boolean => one.step === step;
  return ruleOnFailure({ report: reports?.find(ofStep) }, quarantined?.find(ofStep));
}

/**
 * An outside CI knows nothing of quarantine, so its red is judged here. That becomes green only if every step of the
 * gate run is accounted for, and each one that failed is excused.
 */
export function judgeOutsideRed(job: GateJob, red: Ending, reports: StepReport[], log: Log): Ending {
  const unlisted = red.failedStep && !red.steps.some(({ name }) => name === red.failedStep);
  const implied: StepResult[] = unlisted
    ? [{ name: String(red.failedStep), state: 'failed', attempts: 1, seconds: 0 }]
    : [];
  const steps = [...red.steps, ...implied].map((step): StepResult => {
    return step.state === 'failed' && rulingOn(job, reports, step.name).excused
      ? { ...step, state: 'quarantined' }
      : step;
  });
  const blocking = steps.find(({ state }) => state === 'failed' || state === 'timeout');
  const missing = job.steps.find((step) => !steps.some(({ name }) => name === step.name));
  const isExcused = steps.some(({ name, state }) => name === red.failedStep && state === 'quarantined');
  if (isExcused && !blocking && !missing) return { state: 'green', steps, failedStep: null };

  const failedStep = (isExcused && blocking?.name) || red.failedStep;
  const report = reports.find(({ step }) => step === failedStep);
  if (report) {
    const ruling: Ruling =
      isExcused && !blocking
        ? { excused: false, because: `the CI gave no result for the step ${missing?.name}` }
        : rulingOn(job, reports, report.step);
    const quarantine = job.quarantined?.find(({ step }) => step === failedStep);
    logFailedTests(log, `step ${report.step}`, report, ruling, quarantine);
  }
  return { ...red, failedStep };
}
