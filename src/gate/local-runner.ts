import { constants } from 'node:fs';
import { copyFile, lstat, rm } from 'node:fs/promises';
import type { Home } from '../protocol/home.js';
import { Refusal } from '../protocol/refusal.js';
import { Caches } from './caches.js';
import { needsSecret } from './definition.js';
import type { GateJob, GateOutcome, GateRunner } from './gate-job.js';
import { gateLogPath } from './gate-log.js';
import { fillScratch, shellIn } from './gate-shell.js';
import { oweTeardown } from './leftovers.js';
import { LogWriter } from './log-writer.js';
import { gatherInputs, type GateInputs } from './run-inputs.js';
import { runSteps, tearDown } from './run-steps.js';
import { discardScratch, makeScratch, placeInRun, ranOutOfSpace, type Scratch } from './scratch.js';

/** Reads what the steps of a green run have left in the checkout. */
type Collect = (checkout: string) => Promise<void>;

/** Runs gates on this machine. */
export function localRunner(home: Home, collect?: Collect): GateRunner {
  return async (job, cancel) => {
    if (cancel.aborted) return stopped('cancelled', 'The run was cancelled before it began.');
    if (job.steps.length === 0) return { state: 'green', steps: [], failedStep: null, logTail: null };
    try {
      return await runLogged(home, job, cancel, collect);
    } catch (error) {
      return stopped('unavailable', (error as Error).message);
    }
  };
}

function stopped(state: GateOutcome['state'], cause: string, failedStep: string | null = null): GateOutcome {
  return { state, steps: [], failedStep, logTail: cause };
}

async function runLogged(home: Home, job: GateJob, cancel: AbortSignal, collect?: Collect): Promise<GateOutcome> {
  const inputs = await gatherInputs(job);
  const log = new LogWriter(gateLogPath(home, job.run), inputs.secrets);
  const outcome = await runInScratch(home, job, inputs, log, cancel, collect).catch((error: Error) => {
    log.note(error.message);
    if (cancel.aborted) return stopped('cancelled', log.tail());
    // Only the checkout refuses, and for something that the commit holds.
    return error instanceof Refusal ? stopped('red', error.message, 'checkout') : stopped('unavailable', error.message);
  });
  log.note(`${job.run}: ${outcome.state}`);
  log.close();
  if (log.failure && !cancel.aborted) throw new Error(`The log could not be written: ${log.failure.message}`);
  return outcome;
}

async function runInScratch(
  home: Home,
  job: GateJob,
  inputs: GateInputs,
  log: LogWriter,
  cancel: AbortSignal,
  collect?: Collect,
): Promise<GateOutcome> {
  const scratch = makeScratch(home, job.run);
  const caches = new Caches(home, job, scratch, log);
  try {
    await fillScratch(home, job, scratch, log, cancel);
    if (!job.reviewed && needsSecret(job.gate, job.steps)) log.note('secrets are withheld until the code is reviewed');
    await caches.take(cancel);
    const context = { job, inputs, log, checkout: scratch.checkout, shell: shellIn(home, job, inputs, scratch, log) };
    for (const file of inputs.files) await copyIn(scratch, file);

    const settle = oweTeardown(job, scratch);
    let outcome: GateOutcome | undefined;
    try {
      outcome = await runSteps(context, cancel);
      if (['red', 'timeout'].includes(outcome.state) && (await ranOutOfSpace(scratch, log.tail()))) {
        outcome = stopped('unavailable', `The disk that holds ${home.scratch} is full.`);
      }
      if (outcome.state === 'green') await collect?.(scratch.checkout);
      return outcome;
    } finally {
      const tornDown = await tearDown(context, outcome?.state ?? 'unavailable');
      settle();
      await caches.keepUnless(faultOf(outcome, tornDown, log));
    }
  } finally {
    discardScratch(scratch);
  }
}

/** What in a run did not pass, and so may have left half-done or wrong work in its caches. */
function faultOf(outcome: GateOutcome | undefined, tornDown: boolean, log: LogWriter): string | undefined {
  if (outcome?.state !== 'green' || log.failure) return 'the run did not pass';
  if (outcome.steps.some(({ state }) => state === 'flaky')) return 'a step passed only on a retry';
  return tornDown ? undefined : 'the teardown failed';
}

/** Replaces a file or link that the commit has at that path, and never writes through a link. */
async function copyIn(scratch: Scratch, { from, to }: GateInputs['files'][number]): Promise<void> {
  const place = placeInRun(scratch, to);
  if (!place || (await lstat(place).catch(() => undefined))?.isDirectory()) {
    throw new Refusal('gate-failed', `The gate copies a file to ${to}, and the commit has something in its way.`);
  }
  await rm(place, { force: true });
  await copyFile(from, place, constants.COPYFILE_EXCL);
}
