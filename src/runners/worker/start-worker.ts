import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { lockHome } from '../../broker/store/home-lock.js';
import type { GateOutcome } from '../../gate/gate-job.js';
import { gateLogPath } from '../../gate/gate-log.js';
import { clearScratch } from '../../gate/leftovers.js';
import { localRunner } from '../../gate/local-runner.js';
import { credentialFileOf, removeCredential, writeCredential } from '../../git/forge/credential-file.js';
import { type Connection, connect } from '../../protocol/client.js';
import { type Home, homeAt } from '../../protocol/home.js';
import { type GateRunId, isPersonToken } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { ForgeCredential } from '../../protocol/settings/forge-settings.js';
import { sandboxProblem } from '../../sandbox/probe.js';
import { entriesOf } from '../../upkeep/backup/folders.js';
import { requireRedisPackages } from '../redis-packages.js';
import { checkedRedisUrl } from '../redis-url.js';
import { type ClaimedJob, ClaimedGateRun } from './claimed-run.js';
import { ProjectCopies } from './project-copies.js';
import { stayListed } from './stay-listed.js';

const CLAIM_MS = 30_000;
/** A worker that cannot claim runs must not take offers faster than those that can. */
const REST_MS = 2000;

export interface WorkerOptions {
  connection: Connection;
  redis: string;
  /** Holds the worker's copies of projects, its caches and its checkouts. */
  folder: string;
  name: string;
  pool: string;
  concurrency: number;
  /** For a private Git LFS store. The service never hands out its own. */
  credential?: ForgeCredential;
  tell: (line: string) => void;
}

export interface RunningWorker {
  /** Resolves with the reason, if the service stops accepting the worker's token. */
  dismissed: Promise<Refusal>;
  /** Hands back the runs under way. */
  stop(): Promise<void>;
}

async function requireRunner(connection: Connection): Promise<void> {
  const next =
    'Set LANDGATE_URL to the http(s) URL, and LANDGATE_TOKEN to what this prints: landgate token create runner';
  if (connection.url.startsWith('unix:')) throw new Refusal('invalid-request', 'A worker fetches over HTTP.', { next });
  if (isPersonToken(connection.token))
    throw new Refusal('invalid-token', "A worker must not hold a person's token.", { next });
  const { instance, withinRole } = await connect(connection)('whoami', {});
  if (!withinRole.includes('gate.report'))
    throw new Refusal('not-reporter', `${instance} is not granted gate.report.`, { next });
}

/** Returns the way to free it. */
async function takeFolder(home: Home): Promise<() => void> {
  const next = 'Give each worker a --folder of its own.';
  if (existsSync(home.business)) throw new Refusal('home-in-use', `${home.root} is the home of a service.`, { next });
  // A worker empties scratch/ and fetches into repos/, which must not be someone's own.
  if (entriesOf(home.root).length > 0 && !existsSync(home.lock))
    throw new Refusal('home-invalid', `${home.root} is neither empty nor a worker's folder.`, { next });
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  let unlock: () => void;
  try {
    unlock = lockHome(home);
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.code, error.message, { next }) : error;
  }
  await clearScratch(home);
  return unlock;
}

/** Takes gate runs that are offered through Redis, and runs them as the service itself would. */
export async function startWorker(options: WorkerOptions): Promise<RunningWorker> {
  const { connection, name, pool, concurrency, credential, tell } = options;
  requireRedisPackages();
  const url = checkedRedisUrl(options.redis);
  await requireRunner(connection);
  // The sandbox hides a runner's home, and so everything in this folder.
  const home = homeAt(options.folder);
  const unlock = await takeFolder(home);
  const unconfined = await sandboxProblem();
  if (unconfined) tell(`landgate: warning: a gate that needs the sandbox will be unavailable here: ${unconfined}`);
  const call = connect(connection);
  const introduction = { pool, worker: name, id: randomUUID() };
  const copies = new ProjectCopies(home, connection);
  const stopping = new AbortController();
  const underWay = new Map<GateRunId, Promise<void>>();
  const lastInSlot = new Map<string, Promise<unknown>>();
  let dismiss = (_reason: Refusal): void => {};
  const dismissed = new Promise<Refusal>((resolve) => {
    dismiss = resolve;
  });

  async function fetchAndRun(job: ClaimedJob, cancel: AbortSignal): Promise<GateOutcome> {
    try {
      const file = credentialFileOf(home, job.project);
      if (credential) writeCredential(file, credential, [job.lfsUrl]);
      else removeCredential(file);
      const caches = job.removals ? join(home.caches, `~${job.removals}`) : home.caches;
      return await copies.use(job, cancel, (gitDir) => localRunner({ ...home, caches })({ ...job, gitDir }, cancel));
    } catch (error) {
      const logTail = `The commit could not be fetched: ${(error as Error).message}`;
      return { state: cancel.aborted ? 'cancelled' : 'unavailable', steps: [], failedStep: null, logTail };
    }
  }

  /** A run that the service has written off may still be tearing down, in the slot that the next one is given. */
  function inSlot(job: ClaimedJob, cancel: AbortSignal): Promise<GateOutcome> {
    const slot = `${job.project}/${job.slot}`;
    const outcome = Promise.resolve(lastInSlot.get(slot)).then(() => fetchAndRun(job, cancel));
    lastInSlot.set(slot, outcome);
    return outcome;
  }

  async function take(run: GateRunId): Promise<void> {
    try {
      const claim = { run, ...introduction, abilities: ['jobs', 'limits'] };
      const job = await call('claim_gate', claim, { signal: AbortSignal.timeout(CLAIM_MS) });
      const dropLog = (): Promise<void> => rm(gateLogPath(home, job.run), { force: true });
      tell(`${job.run}: running ${job.project} at ${job.commit}`);
      await dropLog();
      const claimed = new ClaimedGateRun(call, home, job);
      const { state, logTail } = await claimed
        .carryOut((cancel) => inSlot(job, cancel), stopping.signal)
        .finally(dropLog);
      tell(`${job.run}: ${state}${state === 'unavailable' ? `: ${logTail}` : ''}`);
    } catch (error) {
      tell(`${run}: dropped: ${(error as Error).message}`);
      if (error instanceof Refusal && error.code === 'invalid-token') dismiss(error);
      if (error instanceof Refusal && error.code.startsWith('gate-run-')) return;
      await sleep(REST_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  }

  async function onOffer(run: GateRunId): Promise<void> {
    // The service offers the run again if it still wants it.
    if (stopping.signal.aborted || underWay.has(run)) return;
    const taken = take(run).finally(() => underWay.delete(run));
    underWay.set(run, taken);
    await taken;
  }

  const { listenForOffers } = await import('../redis.js');
  const stopListening = await listenForOffers({ url, pool, concurrency, onOffer, tell }).catch((error: Error) => {
    unlock();
    throw new Refusal('gate-unavailable', error.message, { next: 'Start Redis, or check its URL.' });
  });
  async function stop(): Promise<void> {
    stopping.abort();
    await Promise.all([stopListening(), ...underWay.values()]);
    unlock();
  }

  const listing = { ...introduction, concurrency };
  await call('announce_worker', listing).catch(async (error: unknown) => {
    await stop();
    if (!(error instanceof Refusal && error.code === 'not-found')) throw error;
    throw new Refusal(error.code, 'The service is older than this worker.', { next: 'Upgrade the service first.' });
  });
  void stayListed(call, listing, stopping.signal).then((refusal) => refusal && dismiss(refusal));
  return { dismissed, stop };
}
