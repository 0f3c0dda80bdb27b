import type { Broker } from '../broker/store/broker.js';
import { LIMITS } from '../protocol/limits.js';
import { Refusal } from '../protocol/refusal.js';
import type { Context } from './context.js';

export interface Waiting {
  wait: boolean;
  waitSeconds?: number;
}

/** For news that may never come. Some agent clients end a call after a minute. */
export const NEWS_SECONDS = 45;

const waiters = new WeakMap<Broker, Map<string, number>>();

/** Lets `sleep` run until the caller's patience, or the default one, is spent. With neither, it has no limit. */
export async function waitWith(
  { broker, caller, signal }: Context,
  { wait, waitSeconds }: Waiting,
  sleep: (signal: AbortSignal) => Promise<void>,
  defaultSeconds?: number,
): Promise<void> {
  if (!wait || signal.aborted) return;
  const { name } = caller();
  const counts = waiters.get(broker) ?? new Map<string, number>();
  waiters.set(broker, counts);
  const count = (change: number): void => void counts.set(name, (counts.get(name) ?? 0) + change);
  if ((counts.get(name) ?? 0) >= LIMITS.waitersPerInstance) {
    throw new Refusal('limit-exceeded', `${name} has ${LIMITS.waitersPerInstance} calls waiting.`, {
      next: 'Ask without wait.',
    });
  }

  const patience = new AbortController();
  const giveUp = (): void => patience.abort();
  const seconds = waitSeconds ?? defaultSeconds;
  const timer = seconds === undefined ? undefined : setTimeout(giveUp, seconds * 1000);
  signal.addEventListener('abort', giveUp);
  count(1);
  try {
    await sleep(patience.signal);
  } finally {
    count(-1);
    giveUp();
    clearTimeout(timer);
    signal.removeEventListener('abort', giveUp);
  }
  // A token that was revoked during the wait learns nothing.
  caller();
}

/** Waits until `isReady` holds, asking again whenever the topic is announced. */
export function waitUntil(
  context: Context,
  waiting: Waiting,
  topic: string,
  isReady: () => boolean,
  defaultSeconds?: number,
): Promise<void> {
  return waitWith(context, waiting, (signal) => context.broker.changes.until(topic, isReady, signal), defaultSeconds);
}
