import { oneLine } from '../protocol/plain-text.js';
import type { GateStep } from '../protocol/settings/gate-settings.js';
import type { StepReport } from '../protocol/test-results.js';
import type { StepResult } from '../protocol/views.js';
import type { GateJob, GateOutcome } from './gate-job.js';
import type { GateShell } from './gate-shell.js';
import type { LogWriter } from './log-writer.js';
import { logFailedTests } from './reports/log-report.js';
import { ruleOnFailure } from './reports/quarantine-rule.js';
import { watchReport } from './reports/read-report.js';
import { afterRetry } from './reports/test-lists.js';
import type { GateInputs } from './run-inputs.js';

const TEARDOWN_SECONDS = 120;

export interface StepContext {
  job: GateJob;
  inputs: GateInputs;
  shell: GateShell;
  log: LogWriter;
  /** On the host. */
  checkout: string;
}

/** Runs the steps in order, up to the first that does not pass. */
export async function runSteps(context: StepContext, cancel: AbortSignal): Promise<GateOutcome> {
  const { job, log } = context;
  const steps: StepResult[] = [];
  const reports: StepReport[] = [];
  return withTimeLimit(job.gate.timeoutSeconds, async (timeLimit) => {
    const stop = AbortSignal.any([cancel, timeLimit]);
    for (const step of job.steps) {
      const { result, report } = await runStep(context, step, stop);
      if (cancel.aborted) return { state: 'cancelled', steps, failedStep: null, logTail: log.tail() };
      steps.push(result);
      if (report) reports.push(report);
      if (result.state === 'timeout') log.note(`the gate ran past its limit of ${job.gate.timeoutSeconds} s`);
      if (result.state === 'timeout' || result.state === 'failed') {
        const state = result.state === 'failed' ? 'red' : 'timeout';
        return { state, steps, reports, failedStep: step.name, logTail: log.tail() };
      }
    }
    return { state: 'green', steps, reports, failedStep: null, logTail: null };
  });
}

interface EndedStep {
  result: StepResult;
  report: StepReport | undefined;
}

async function runStep(
  { job, inputs, shell, log, checkout }: StepContext,
  step: GateStep,
  stop: AbortSignal,
): Promise<EndedStep> {
  const started = performance.now();
  const label = `step ${oneLine(step.name)}`;
  let attempts = 0;
  let report: StepReport | undefined;
  const quarantine = job.quarantined?.find((one) => one.step === step.name);
  const ended = (state: StepResult['state']): EndedStep => {
    const seconds = Math.round(performance.now() - started) / 1000;
    return { result: { name: step.name, state, attempts, seconds }, report };
  };

  while (!stop.aborted) {
    attempts++;
    log.note(`${label}${attempts > 1 ? `, attempt ${attempts}` : ''}: ${oneLine(step.run)}`);
    const env = { ...inputs.stepEnv.get(step.name), LANDGATE_STEP: step.name, LANDGATE_ATTEMPT: String(attempts) };
    const { name, junit = '' } = step;
    const readReport = junit ? watchReport(checkout, { name, junit }, inputs.secrets) : undefined;
    const status = await shell(step.run, env, stop);
    if (stop.aborted) break;
    const output = log.tail();
    if (readReport) report = afterRetry(report, await readReport());
    if (report?.problem) log.note(`the report ${oneLine(junit)} is not used: ${report.problem.why}`);
    if (status === 0) return ended(attempts > 1 ? 'flaky' : 'passed');
    const ruling = ruleOnFailure({ report, status, output }, quarantine);
    if (report) logFailedTests(log, junit, report, ruling, quarantine);
    log.note(`${label} exited with ${status}`);
    if (ruling.excused) {
      log.note('only tests in quarantine failed, so the step counts as passed');
      return ended('quarantined');
    }
    if (attempts > job.gate.retries) return ended('failed');
  }
  return ended('timeout');
}

/** Resolves with whether it passed, which changes no verdict. A cancel does not reach it: it has a limit of its own. */
export async function tearDown(
  { job, shell, log }: Pick<StepContext, 'job' | 'shell' | 'log'>,
  state: GateOutcome['state'],
): Promise<boolean> {
  const { teardown, timeoutSeconds } = job.gate;
  if (teardown === undefined) return true;
  log.note(`teardown: ${oneLine(teardown)}`);
  return withTimeLimit(Math.min(Math.max(timeoutSeconds, 10), TEARDOWN_SECONDS), async (timeLimit) => {
    const status = await shell(teardown, { LANDGATE_RESULT: state }, timeLimit);
    if (status !== 0) log.note(timeLimit.aborted ? 'teardown ran past its limit' : `teardown exited with ${status}`);
    return status === 0;
  }).catch((error: Error) => {
    log.note(`teardown could not be run: ${error.message}`);
    return false;
  });
}

/** On Node 20 an `AbortSignal.timeout` that only `AbortSignal.any` refers to can be collected before it fires. */
async function withTimeLimit<Result>(seconds: number, act: (limit: AbortSignal) => Promise<Result>): Promise<Result> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), seconds * 1000);
  return act(limit.signal).finally(() => clearTimeout(timer));
}
