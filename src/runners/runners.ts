import { gateRunById } from '../broker/gates/gate-history.js';
import { projectNamed } from '../broker/settings/projects.js';
import { quarantinesFor } from '../broker/tests/quarantines-for-runs.js';
import { setStagingBranch } from '../forge/staging-branch.js';
import type { GateJob, GateOutcome, GateRunner } from '../gate/gate-job.js';
import { localRunner } from '../gate/local-runner.js';
import { namedSecretFiles } from '../gate/run-inputs.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { pinGateRun, pinnedGateRuns, unpinGateRun } from '../git-socket/repository/gate-refs.js';
import type { Repository } from '../git-socket/repository/repository.js';
import type { GateRunId } from '../protocol/ids.js';
import { everyVariant } from '../protocol/settings/branch-settings.js';
import { type RunnerSettings, runsOutside } from '../protocol/settings/runner-settings.js';
import { accountOfFailure } from './account-of-failure.js';
import { asHandedOver } from './as-handed-over.js';
import { byStagingBranch, byWebhook, handOutside, stagingBranchOf } from './hand-outside.js';
import { handToWorkers } from './hand-to-workers.js';
import { OpenGateRun } from './open-run.js';
import { explain, requireReady } from './readiness.js';
import { serviceRedisUrl } from './redis-url.js';
import type { Offers } from './redis.js';
import { rosterOf } from './roster.js';
import { rulingOn } from './sent-tests.js';

const WITHDRAW_MS = 60_000;
/** How long a service that is stopping waits for an outside CI to take a withdrawal. */
const GRACE_MS = 3000;

type Withdraw = (signal: AbortSignal) => Promise<void>;

/** Sends each gate run to where its settings say: this machine, workers, or an outside CI. */
export class Runners {
  readonly #socket: GitSocket;
  readonly #local: GateRunner;
  readonly #stopping = new AbortController();
  readonly #cleanups = new Map<AbortController, Promise<void>>();
  #offers: Promise<Offers> | undefined;

  constructor(socket: GitSocket) {
    this.#socket = socket;
    this.#local = localRunner(socket.broker.home);
  }

  readonly run: GateRunner = async (job, cancel) => {
    const outcome = await this.#withQuarantines({ ...job, otherSecretFiles: this.#secretFilesOf(job.project) }, cancel);
    if (outcome.state !== 'red' && outcome.state !== 'timeout') return outcome;
    return { ...outcome, failureLines: await accountOfFailure(this.#socket.broker, job, outcome) };
  };

  readonly #withQuarantines: GateRunner = async (given, cancel) => {
    const { broker } = this.#socket;
    const job = { ...given, quarantined: quarantinesFor(broker, gateRunById(broker, given.run)) };
    const outcome = await this.#carryOut(job, cancel);
    const quarantines = outcome.steps.flatMap(({ name, state }) => {
      const ruling = state === 'quarantined' && rulingOn(job, outcome.reports, name);
      return ruling && ruling.excused ? ruling.quarantines : [];
    });
    return { ...outcome, quarantines };
  };

  readonly #carryOut: GateRunner = async (job, cancel) => {
    const { runner } = job.gate;
    if (!runner || job.steps.length === 0) return this.#local(job, cancel);
    try {
      return await this.#runElsewhere(await asHandedOver(this.#socket.broker, job), runner, cancel);
    } catch (error) {
      return { state: 'unavailable', steps: [], failedStep: null, logTail: explain(error) };
    }
  };

  /** Removes the refs and staging branches of an earlier service's runs. No run of the project may be under way. */
  async clearLeftovers(repository: Repository): Promise<void> {
    const { runner } = projectNamed(repository.broker, repository.project).gate;
    for (const run of await pinnedGateRuns(repository)) {
      this.#cleanUp(repository, run, async (signal) => {
        if (runner?.kind === 'staging') await setStagingBranch(repository, stagingBranchOf(runner, run), null, signal);
      });
    }
  }

  /** `endRuns` cancels every run. No worker can answer a service that is stopping, so none is waited for. */
  async closeAfter(endRuns: () => Promise<void>): Promise<void> {
    this.#stopping.abort();
    await endRuns();
    const impatience = setTimeout(() => this.#cleanups.forEach((_, cleanup) => cleanup.abort()), GRACE_MS);
    await Promise.all(this.#cleanups.values());
    clearTimeout(impatience);
    // Packages that failed to load have been reported by the runs that needed them.
    (await this.#offers?.catch(() => undefined))?.close();
  }

  async #runElsewhere(job: GateJob, runner: RunnerSettings, cancel: AbortSignal): Promise<GateOutcome> {
    const { broker, url } = this.#socket;
    if (runsOutside(job.gate) && !job.reviewed && !job.gate.early) {
      throw new Error(
        'An outside CI has its own secrets, so it gets code only after review, unless the gate sets early.',
      );
    }
    const repository = this.#socket.repository(job.project);
    requireReady(repository, runner);
    let withdraw: Withdraw | undefined;
    await pinGateRun(repository, job.run, job.commit);
    try {
      if (runner.kind === 'workers') {
        const offers = await this.#connect();
        const open = new OpenGateRun(broker, job, runner, cancel);
        return await handToWorkers(open, offers, rosterOf(broker), this.#stopping.signal);
      }
      const open = new OpenGateRun(broker, job, runner, cancel);
      const announcer =
        runner.kind === 'webhook' ? byWebhook(runner, job, url) : byStagingBranch(runner, job, repository);
      withdraw = (signal) => announcer.withdraw(open.reported, signal);
      return await handOutside(open, announcer);
    } finally {
      this.#cleanUp(repository, job.run, withdraw);
    }
  }

  #secretFilesOf(project: string): string[] {
    const found = this.#socket.broker.business.projects.get(project);
    return [...new Set(found && everyVariant(found).flatMap(({ settings }) => namedSecretFiles(settings.gate)))];
  }

  #connect(): Promise<Offers> {
    const url = serviceRedisUrl();
    this.#offers ??= import('./redis.js').then(({ Offers }) => new Offers(url));
    return this.#offers;
  }

  /** No landing waits for this. The ref stays if the withdrawal fails, so the next start tries again. */
  #cleanUp(repository: Repository, run: GateRunId, withdraw?: Withdraw): void {
    const cleanup = new AbortController();
    const timer = setTimeout(() => cleanup.abort(), WITHDRAW_MS);
    const done = Promise.resolve(withdraw?.(cleanup.signal))
      .then(() => unpinGateRun(repository, run))
      .catch((error: Error) => repository.log.warn({ run, problem: error.message }, 'a gate run was not withdrawn'))
      .finally(() => {
        clearTimeout(timer);
        this.#cleanups.delete(cleanup);
      });
    this.#cleanups.set(cleanup, done);
  }
}
