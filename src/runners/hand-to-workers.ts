import type { GateOutcome } from '../gate/gate-job.js';
import type { WorkersRunner } from '../protocol/runner-settings.js';
import type { Claim, OpenRun } from './open-run.js';
import type { Offers } from './redis.js';

const CHECK_MS = 1000;
const CONNECTING_MS = 50;
/** A run that ends this many workers may be what ends them. */
const MOST_LOSSES = 3;
/** Beside the steps, a worker fetches, checks out, copies caches and tears down. */
const OVERHEAD_SECONDS = 1800;

type WorkersRun = OpenRun<WorkersRunner>;

const secondsSince = (time: number): number => (performance.now() - time) / 1000;

/** Keeps an offer in Redis, whatever becomes of Redis or of a worker that took one, until the run is claimed or over. */
async function offerUntilClaimed(open: WorkersRun, offers: Offers): Promise<void> {
  const { pool, claimSeconds } = open.runner;
  const started = performance.now();
  const isOnOffer = (): boolean => !open.claim && !open.outcome && !open.cancel.aborted;
  let offer: string | undefined;
  let obstacle = '';
  let missed = 0;
  while (isOnOffer()) {
    if (secondsSince(started) > claimSeconds) {
      open.giveUp('unavailable', `No worker of the pool ${pool} took the run in ${claimSeconds} s${obstacle}.`);
      break;
    }
    try {
      // A worker that has just taken the offer gets one more turn to claim the run.
      missed = offer && (await offers.isWaiting(pool, offer)) ? 0 : missed + 1;
      if (isOnOffer() && (!offer || missed > 1)) {
        open.note(`offered to the workers of the pool ${pool}`);
        offer = await offers.add(pool, open.job.run);
        missed = 0;
      }
      obstacle = '';
    } catch (error) {
      obstacle = `; Redis does not answer (${(error as Error).message})`;
      if (!offers.isConnecting) open.note(`waiting${obstacle}`);
    }
    if (isOnOffer()) await open.pause(offers.isConnecting ? CONNECTING_MS : CHECK_MS);
  }
  // An offer that stays behind costs a worker one refused claim.
  if (offer) offers.remove(pool, offer).catch(() => {});
}

/** Waits while the worker holds the run. A cancelled run keeps its slot until the worker says that it has stopped. */
async function watchClaim(open: WorkersRun, claim: Claim, stopping: AbortSignal): Promise<'silent' | 'done'> {
  const { timeoutSeconds } = open.job.gate;
  while (open.claim === claim && !open.outcome && !(stopping.aborted && open.cancel.aborted)) {
    if (secondsSince(claim.heardAt) > open.runner.silenceSeconds) return 'silent';
    if (secondsSince(claim.madeAt) > timeoutSeconds + OVERHEAD_SECONDS) {
      open.giveUp('unavailable', `The worker ${claim.worker} went on long past the limit of ${timeoutSeconds} s.`);
    } else await open.pause(CHECK_MS);
  }
  return 'done';
}

/** Offers the run until a worker sees it through. The service alone decides who holds it. */
export async function handToWorkers(open: WorkersRun, offers: Offers, stopping: AbortSignal): Promise<GateOutcome> {
  const lost: string[] = [];
  while (!open.outcome) {
    await offerUntilClaimed(open, offers);
    const { claim } = open;
    if (claim && (await watchClaim(open, claim, stopping)) === 'silent') {
      open.setClaim(undefined);
      open.note(`the worker ${claim.worker} has been silent for ${open.runner.silenceSeconds} s, and loses the run`);
      lost.push(claim.worker);
    }
    if (open.cancel.aborted) open.giveUp('cancelled', 'The run was cancelled.');
    if (lost.length === MOST_LOSSES)
      open.giveUp('unavailable', `Workers fell silent during the run: ${lost.join(', ')}.`);
  }
  return open.outcome;
}
