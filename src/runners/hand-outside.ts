import { setStagingBranch } from '../forge/staging-branch.js';
import type { GateJob, GateOutcome } from '../gate/gate-job.js';
import { remoteOf } from '../git-socket/git-socket.js';
import { gateRef } from '../git-socket/repository/gate-refs.js';
import type { Repository } from '../git-socket/repository/repository.js';
import type { GateRunId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { StagingRunner, WebhookRunner } from '../protocol/settings/runner-settings.js';
import { postSigned } from '../protocol/signed-webhook.js';
import { awaitChecks } from './forge-checks.js';
import type { OpenGateRun } from './open-run.js';

const WEBHOOK_MS = 10_000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;

/** A way to tell an outside CI of one run. */
export interface Announcer {
  /** For the run's log. */
  where: string;
  /** How long one try may take. */
  tryMs: number;
  announce(signal: AbortSignal): Promise<void>;
  /** For a CI that sends no report: it finds out the result, and ends the run with it. */
  awaitResult?(open: OpenGateRun): Promise<void>;
  /** `reported` is whether the CI knows that the run is over. */
  withdraw(reported: boolean, signal: AbortSignal): Promise<void>;
}

export function byWebhook(runner: WebhookRunner, job: GateJob, url: string): Announcer {
  const { run, project, branch, base, commit, task, slot, reviewed, gate } = job;
  const steps = job.steps.map(({ name, run, junit }) => ({ name, run, junit }));
  const source = { remote: remoteOf(url, project), ref: gateRef(run), report: `${url}/v1/report_gate` };
  const facts = {
    run,
    project,
    branch,
    base,
    commit,
    task,
    job: job.job?.name ?? null,
    slot,
    reviewed,
    steps,
    timeoutSeconds: gate.timeoutSeconds,
  };
  const post = (event: string, signal: AbortSignal): Promise<void> =>
    postSigned(runner, { version: 1, event, ...facts, ...source }, signal);
  return {
    where: 'by the webhook',
    tryMs: WEBHOOK_MS,
    announce: (signal) => post('gate.requested', signal),
    withdraw: async (reported, signal) => (reported ? undefined : post('gate.cancelled', signal)),
  };
}

export function stagingBranchOf({ prefix }: StagingRunner, run: GateRunId): string {
  return `${prefix}/${run}`;
}

export function byStagingBranch(runner: StagingRunner, { run, commit }: GateJob, repository: Repository): Announcer {
  const branch = stagingBranchOf(runner, run);
  const { checks } = runner;
  return {
    where: `as the branch ${branch} of the mirror`,
    tryMs: runner.announceSeconds * 1000,
    announce: (signal) => setStagingBranch(repository, branch, commit, signal),
    awaitResult: checks && ((open) => awaitChecks(open, checks, repository)),
    withdraw: (_reported, signal) => setStagingBranch(repository, branch, null, signal),
  };
}

type OutsideGateRun = OpenGateRun<WebhookRunner | StagingRunner>;

async function tryOnce(open: OutsideGateRun, announcer: Announcer): Promise<void> {
  const attempt = new AbortController();
  // A CI may report before it answers the announcement, and that too ends the pause.
  void open.pause(announcer.tryMs).then(() => attempt.abort());
  await announcer.announce(attempt.signal).finally(() => open.wake());
}

async function announce(open: OutsideGateRun, announcer: Announcer): Promise<void> {
  const deadline = performance.now() + open.runner.announceSeconds * 1000;
  for (let wait = FIRST_RETRY_MS; open.isWaiting; wait = Math.min(wait * 2, LAST_RETRY_MS)) {
    try {
      await tryOnce(open, announcer);
      return open.note(
        `announced ${announcer.where}; waiting for ${announcer.awaitResult ? 'its checks' : 'report_gate'} on ${open.job.commit}`,
      );
    } catch (error) {
      if (!open.isWaiting) return;
      const cause = `The run could not be announced: ${(error as Error).message}`;
      const left = deadline - performance.now();
      // Any other refusal is about the settings, and waiting does not mend those.
      const lasts = error instanceof Refusal && error.code !== 'upstream-failed';
      if (lasts || left <= 0) return void open.giveUp('unavailable', cause);
      open.note(cause);
      await open.pause(Math.min(wait, left));
    }
  }
}

/** Announces the run, and waits for its report. */
export async function handOutside(open: OutsideGateRun, announcer: Announcer): Promise<GateOutcome> {
  const { timeoutSeconds } = open.job.gate;
  await announce(open, announcer);
  if (open.isWaiting) await (announcer.awaitResult?.(open) ?? open.pause(timeoutSeconds * 1000));
  return open.cancel.aborted
    ? open.giveUp('cancelled', 'The run was cancelled.')
    : open.giveUp('timeout', `The outside CI sent no report in ${timeoutSeconds} s.`);
}
