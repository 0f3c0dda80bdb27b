// The only file that loads BullMQ and its Redis client. Import it dynamically, so that a service without workers never does.
import { randomUUID } from 'node:crypto';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import type { GateRunId } from '../protocol/ids.js';

const PREFIX = 'landgate';
const retryStrategy = (attempt: number): number => Math.min(attempt * 100, 2000);

/** All that Redis ever holds. A worker gets the rest from the service, and reports to it. */
interface Offer {
  run: GateRunId;
}

/** The service's side: puts runs where the workers of a pool look for them. */
export class Offers {
  readonly #redis: Redis;
  readonly #queues = new Map<string, Queue<Offer>>();
  #problem = 'no connection yet';

  constructor(url: string) {
    // A command must fail at once while Redis is away: its caller tries again.
    this.#redis = new Redis(url, { enableOfflineQueue: false, commandTimeout: 5000, retryStrategy });
    this.#redis.on('error', (error: NodeJS.ErrnoException) => {
      this.#problem = error.message || String(error.code);
    });
  }

  get isConnecting(): boolean {
    return ['connecting', 'connect'].includes(this.#redis.status);
  }

  /** Returns the offer's id. */
  async add(pool: string, run: GateRunId): Promise<string> {
    const jobId = `${run}-${randomUUID()}`;
    await this.#use(pool, (queue) => queue.add('gate', { run }, { jobId, removeOnComplete: true, removeOnFail: true }));
    return jobId;
  }

  async isWaiting(pool: string, id: string): Promise<boolean> {
    return (await this.#use(pool, (queue) => queue.getJobState(id))) === 'waiting';
  }

  async remove(pool: string, id: string): Promise<void> {
    await this.#use(pool, (queue) => queue.remove(id));
  }

  close(): void {
    this.#redis.disconnect();
  }

  async #use<Result>(pool: string, work: (queue: Queue<Offer>) => Promise<Result>): Promise<Result> {
    if (this.#redis.status !== 'ready') throw new Error(this.#problem);
    const queue =
      this.#queues.get(pool) ??
      new Queue<Offer>(pool, { connection: this.#redis, prefix: PREFIX }).on('error', () => {});
    this.#queues.set(pool, queue);
    return work(queue).catch((error: unknown) => {
      // A queue whose first command failed stays broken. Closing it leaves the shared connection open.
      if (this.#queues.get(pool) === queue) this.#queues.delete(pool);
      queue.close().catch(() => {});
      throw error;
    });
  }
}

export interface Listening {
  url: string;
  pool: string;
  concurrency: number;
  onOffer: (run: GateRunId) => Promise<void>;
  /** Gets a line when Redis is lost, and one when it is back. */
  tell: (line: string) => void;
}

/** A worker's side. It rejects if Redis does not answer now, and rides out any later loss. Returns the way to stop. */
export async function listenForOffers({
  url,
  pool,
  concurrency,
  onOffer,
  tell,
}: Listening): Promise<() => Promise<void>> {
  const redis = new Redis(url, { maxRetriesPerRequest: null, retryStrategy });
  const describe = (error: NodeJS.ErrnoException): string => `Redis: ${error.message || error.code}`;
  await new Promise((resolve, reject) => redis.once('ready', resolve).on('error', reject)).catch((error: Error) => {
    redis.disconnect();
    throw new Error(describe(error));
  });
  // The service offers a lost run again, so BullMQ only has to forget the job of a dead worker.
  const options = { connection: redis, prefix: PREFIX, concurrency, maxStalledCount: 0 };
  const worker = new Worker<Offer>(pool, ({ data }) => onOffer(data.run), options);
  let isLost = false;
  worker.on('error', (error) => {
    if (!isLost) tell(describe(error));
    isLost = redis.status !== 'ready';
  });
  redis.on('ready', () => {
    isLost = false;
    tell('Redis: connected again');
  });
  await worker.waitUntilReady();
  return async () => {
    await worker.close(true);
    redis.disconnect();
  };
}
