import { forgetUnnamedAccounts } from '../../broker/forge/accounts.js';
import { findPull, followedPulls, openPulls, type PullRecord, updatePull } from '../../broker/forge/pull-requests.js';
import { ForgeRefusal } from '../api/ask-forge.js';
import type { Pull } from '../api/forge-api.js';
import { finishPull } from './finish-pull.js';
import { followPull, forgetPull, isFreed } from './follow-pull.js';
import type { Pass } from './pass.js';
import { reportSteps } from './post-report.js';

/** A forge gives times in seconds, so a pull request can change twice under one time. */
const SAME_TIME_MS = 2000;
/** When so many pull requests get no answer, the rest are not tried. */
const OUTAGE_AT = 5;

interface Look {
  /** The pull request, as JSON. */
  text: string;
  since: number;
  /** It has been followed late enough to be left alone until it changes. */
  settled: boolean;
}

const followedIn = ({ repository: { broker, project }, forge }: Pass): PullRecord[] =>
  followedPulls(broker, { project, repository: forge.place.url });

/** Goes over a project's pull requests. It remembers only what spares requests. */
export class Sweep {
  /** By number, why a pull request has failed since the forge was last read. */
  readonly failures = new Map<number, unknown>();
  readonly #looks = new Map<number, Look>();

  /** Has the next reading follow every pull request, changed or not. */
  forget(): void {
    this.#looks.clear();
  }

  async read(pass: Pass): Promise<void> {
    this.failures.clear();
    forgetUnnamedAccounts(pass.repository.broker);
    const open = new Map((await pass.forge.openPulls()).map((pull) => [pull.number, pull]));
    for (const number of this.#looks.keys()) if (!open.has(number)) this.#looks.delete(number);
    const { broker, project } = pass.repository;
    const isListed = ({ number, identity }: PullRecord): boolean => open.get(number)?.identity === identity;
    // A list that changes between its pages can skip one, so only the pull request itself says that it has ended.
    for (const record of openPulls(broker, project).filter((one) => !isListed(one))) {
      await this.#forOne(pass, record.number, async () => {
        const pull = await pass.forge.pull(record.number);
        await (pull?.identity === record.identity ? followPull(pass, pull) : forgetPull(pass, record));
      });
    }
    for (const pull of [...open.values()].toSorted((one, other) => one.number - other.number))
      await this.#forOne(pass, pull.number, () => this.#followIfChanged(pass, pull));
  }

  async report(pass: Pass): Promise<void> {
    const records = followedIn(pass).filter(({ number }) => !this.failures.has(number));
    // An open one may have taken over the commit of one that has ended, and its status must be the one that stays.
    for (const record of records.toSorted((one, other) => +(one.state === 'open') - +(other.state === 'open'))) {
      await this.#forOne(pass, record.number, async () => {
        const hasEnded = record.state !== 'open';
        const refused: unknown[] = [];
        // A credential may have the right to one step and not to another.
        for (const step of [...reportSteps(pass, record), () => finishPull(pass, record)]) {
          await step().catch((error: unknown) => {
            if (!(error instanceof ForgeRefusal) || error.isOutage) throw error;
            refused.push(error);
          });
        }
        // One that has ended may have been locked, and nobody is waiting on it.
        if (hasEnded) updatePull(pass.repository.broker, record, { due: 0 });
        else if (refused.length > 0) throw refused[0];
      });
    }
  }

  async #followIfChanged(pass: Pass, pull: Pull): Promise<void> {
    const text = JSON.stringify(pull);
    const before = this.#looks.get(pull.number);
    const look = before?.text === text ? before : { text, since: performance.now(), settled: false };
    const { broker, project } = pass.repository;
    const record = findPull(broker, project, pull);
    if (look.settled && !pass.insists && !isFreed(broker, record)) return;
    let settled = performance.now() - look.since >= SAME_TIME_MS;
    const mayWaitFor: Pass['mayWaitFor'] = (...wait) => {
      settled = false;
      return pass.mayWaitFor(...wait);
    };
    await followPull({ ...pass, mayWaitFor }, pull);
    this.#looks.set(pull.number, { ...look, settled });
  }

  /** A fault in one pull request holds up no other, unless it is plainly the whole forge's. */
  async #forOne({ signal }: Pass, number: number, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      this.failures.set(number, error);
      this.#looks.delete(number);
      const outages = [...this.failures.values()].filter((one) => one instanceof ForgeRefusal && one.isOutage);
      const stopsAll =
        error instanceof ForgeRefusal && (error.retryAt || error.forgeStatus === 401 || outages.length >= OUTAGE_AT);
      if (signal.aborted || stopsAll) throw error;
    }
  }
}
