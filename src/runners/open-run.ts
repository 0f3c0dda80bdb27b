import type { Broker } from '../broker/store/broker.js';
import type { GateJob, GateOutcome } from '../gate/gate-job.js';
import { gateLogPath } from '../gate/gate-log.js';
import { LOG_END_BYTES, LOG_START_BYTES, LogWriter } from '../gate/log-writer.js';
import type { GateRunId } from '../protocol/ids.js';
import type { RunnerSettings } from '../protocol/settings/runner-settings.js';
import type { PresentWorker } from './roster.js';
import { SentTests } from './sent-tests.js';

/** A worker has already cut its log. A second cut would take the line that says how much is missing. */
const WORKER_LOG_BYTES = LOG_START_BYTES + 2 * LOG_END_BYTES;

/** One worker's hold on a run. Times are from `performance.now()`. */
export interface Claim {
  id: string;
  holder: PresentWorker;
  madeAt: number;
  heardAt: number;
}

/** No run outlives the service that started it, so none of this is stored. */
const openRuns = new WeakMap<Broker, Map<GateRunId, OpenGateRun>>();

export function openRunsOf(broker: Broker): Map<GateRunId, OpenGateRun> {
  const runs = openRuns.get(broker) ?? new Map<GateRunId, OpenGateRun>();
  openRuns.set(broker, runs);
  return runs;
}

/** A gate run that is waiting for a report from another machine. Its first ending stands. */
export class OpenGateRun<Runner extends RunnerSettings = RunnerSettings> {
  readonly job: GateJob;
  readonly runner: Runner;
  readonly cancel: AbortSignal;
  outcome: GateOutcome | undefined;
  claim: Claim | undefined;
  /** Why each worker that tried could not carry the run out, by its key. */
  readonly unable = new Map<string, string>();
  /** Whether one of those has used up the offer. */
  offerWasted = false;
  /** The last part of the log that was taken. */
  part = -1;
  tests: SentTests;
  /** Whether a report has been taken. */
  reported = false;
  /** Ends the pause. */
  wake = (): void => {};
  readonly #broker: Broker;
  readonly #log: LogWriter;
  #lastNote = '';

  constructor(broker: Broker, job: GateJob, runner: Runner, cancel: AbortSignal) {
    this.job = job;
    this.runner = runner;
    this.cancel = cancel;
    this.tests = new SentTests(job);
    this.#broker = broker;
    this.#log = new LogWriter(
      gateLogPath(broker.home, job.run),
      [],
      runner.kind === 'workers' ? WORKER_LOG_BYTES : undefined,
    );
    cancel.addEventListener('abort', () => this.wake());
    openRunsOf(broker).set(job.run, this);
  }

  get isWaiting(): boolean {
    return !this.outcome && !this.cancel.aborted;
  }

  /** Sleeps, but not past a cancel, an ending or a change of the claim. */
  async pause(ms: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      this.wake = resolve;
      timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
  }

  setClaim(claim: Claim | undefined): void {
    this.claim = claim;
    this.part = -1;
    this.tests = new SentTests(this.job);
    this.wake();
  }

  write(text: string): void {
    if (!this.outcome) this.#log.write(Buffer.from(text));
  }

  /** A line of Landgate's own, unless it only repeats the one before. */
  note(text: string): void {
    if (!this.outcome && text !== this.#lastNote) this.#log.note(text);
    this.#lastNote = text;
  }

  end({ state, steps, failedStep, reports }: Omit<GateOutcome, 'logTail'>, cause?: string): GateOutcome {
    if (this.outcome) return this.outcome;
    this.outcome = {
      state,
      steps,
      failedStep,
      reports,
      logTail: state === 'green' ? null : (cause ?? this.#log.tail()),
    };
    openRunsOf(this.#broker).delete(this.job.run);
    this.#log.close();
    this.wake();
    return this.outcome;
  }

  /** Ends the run without a report. */
  giveUp(state: 'cancelled' | 'timeout' | 'unavailable', cause: string): GateOutcome {
    this.note(cause);
    const failedStep = state === 'timeout' ? (this.job.steps[0]?.name ?? null) : null;
    return this.end({ state, steps: [], failedStep }, cause);
  }
}
