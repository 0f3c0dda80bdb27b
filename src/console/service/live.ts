import { Store } from '../store.js';
import { call } from './call.js';

/** Rises whenever the record may have changed. Every query on the page then reads again. */
export const revision = new Store(0);
export const connected = new Store(true);

const BUSY_PAUSE_MS = 300;
const RETRY_PAUSE_MS = 2000;
const HIDDEN_PAUSE_MS = 30_000;

export function refresh(): void {
  revision.set(revision.value + 1);
}

export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal.aborted ? 0 : ms);
    signal.addEventListener('abort', end);
  });
}

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      // The end of the trail is read before the page is, so that no change falls between the two.
      const { last } = await call('read_trail', { newestFirst: true, limit: 1 }, signal);
      connected.set(true);
      refresh();
      // A browser opens six connections to a host, so tabs in the background must not hold one each.
      if (document.hidden) await pause(HIDDEN_PAUSE_MS, signal);
      else {
        await pause(BUSY_PAUSE_MS, signal);
        await call('read_trail', { cursor: last, limit: 1, wait: true, waitSeconds: 25 }, signal);
      }
    } catch {
      if (!signal.aborted) connected.set(false);
      await pause(RETRY_PAUSE_MS, signal);
    }
  }
}

/** Follows the trail until the returned function is called. */
export function stayLive(): () => void {
  let following = new AbortController();
  const restart = (): void => {
    following.abort();
    following = new AbortController();
    void follow(following.signal);
  };
  restart();
  document.addEventListener('visibilitychange', restart);
  return () => {
    document.removeEventListener('visibilitychange', restart);
    following.abort();
  };
}
