import type { GateOutcome } from '../gate/gate-job.js';
import type { WorkersRunner } from '../protocol/settings/runner-settings.js';
import type { Claim, OpenGateRun } from './open-run.js';
import type { Offers } from './redis.js';
import type { Roster } from './roster.js';

const CHECK_MS = 1000;
const CONNECTING_MS = 50;
/** A run that ends this many workers may be what ends them. */
const MOST_LOSSES = 3;
/** Beside the steps, a worker fetches, checks out, copies caches and tears down. */
const OVERHEAD_SECONDS = 1800;
/** How long a run that every listed worker has failed stays on offer, for one that is idle and not listed. */
const LAST_CALL_SECONDS = 5;

type WorkersGateRun = OpenGateRun<WorkersRunner>;

const secondsSince = (time: number): number => (performance.now() - time) / 1000;

const withCauses = (open: WorkersGateRun, summary: string): string => [summary, ...open.unable.values()].join('\n');

/** Keeps an offer in Redis, whatever becomes of Redis or of a worker that took one, until the run is claimed or over. */
async function offerUntilClaimed(open: WorkersGateRun, offers: Offers, roster: Roster, waited: number): Promise<void> {
  const { pool, claimSeconds } = open.runner;
  const started = performance.now();
  let hopefulAt = started;
  const isOnOffer = (): boolean => !open.claim && !open.outcome && !open.cancel.aborted;
  let offer: string | undefined;
  let obstacle = '';
  let missed = 0;
  while (isOnOffer()) {
    const hasTried = open.unable.size > 0;
    if (
      !hasTried ||
      obstacle ||
      roster.serving(open.runner, open.job.project).some(({ key }) => !open.unable.has(key))
    ) {
      hopefulAt = performance.now();
    }
    if (secondsSince(hopefulAt) > LAST_CALL_SECONDS) {
      open.giveUp('unavailable', withCauses(open, `No worker of the pool ${pool} can carry out the run.`));
      break;
    }
    if (waited + secondsSince(started) > claimSeconds) {
      const who = `No ${hasTried ? 'other ' : ''}worker of the pool ${pool}`;
      open.giveUp('unavailable', withCauses(open, `${who} took the run in ${claimSeconds} s${obstacle}.`));
      break;
    }
    if (open.offerWasted) offer = undefined;
    open.offerWasted = false;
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
async function watchClaim(open: WorkersGateRun, claim: Claim, stopping: AbortSignal): Promise<'silent' | 'done'> {
  const { timeoutSeconds } = open.job.gate;
  while (open.claim === claim && !open.outcome && !(stopping.aborted && open.cancel.aborted)) {
    if (secondsSince(claim.heardAt) > open.runner.silenceSeconds) return 'silent';
    if (secondsSince(claim.madeAt) > timeoutSeconds + OVERHEAD_SECONDS) {
      open.giveUp(
        'unavailable',
        `The worker ${claim.holder.worker} went on long past the limit of ${timeoutSeconds} s.`,
      );
    } else await open.pause(CHECK_MS);
  }
  return 'done';
}

/** Offers the run until a worker sees it through. The service alone decides who holds it. */
export async function handToWorkers(
  open: WorkersGateRun,
  offers: Offers,
  roster: Roster,
  stopping: AbortSignal,
): Promise<GateOutcome> {
  const lost: string[] = [];
  let waited = 0;
  while (!open.outcome) {
    const [offeredAt, tried] = [performance.now(), open.unable.size];
    await offerUntilClaimed(open, offers, roster, waited);
    waited += secondsSince(offeredAt);
    const { claim } = open;
    if (claim && (await watchClaim(open, claim, stopping)) === 'silent') {
      const { worker } = claim.holder;
      open.setClaim(undefined);
      open.note(`the worker ${worker} has been silent for ${open.runner.silenceSeconds} s, and loses the run`);
      lost.push(worker);
    }
    // A worker that could not do the run starts no new wait, or a stream of such workers would keep it for ever.
    if (open.unable.size === tried) waited = 0;
    if (open.cancel.aborted) open.giveUp('cancelled', 'The run was cancelled.');
    if (lost.length === MOST_LOSSES)
      open.giveUp('unavailable', withCauses(open, `Workers fell silent during the run: ${lost.join(', ')}.`));
  }
  return open.outcome;
}
