import type { Output, Request } from '../../protocol/operations/operations.js';
import { Store } from '../store.js';
import { call } from './call.js';

/** Rises whenever the record may have changed. Every query on the page then reads again. */
export const revision = new Store(0);
export const connected = new Store(true);

const BUSY_PAUSE_MS = 300;
const RETRY_PAUSE_MS = 2000;
const HIDDEN_PAUSE_MS = 30_000;
const LATE_SECONDS = 10;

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

/** A service that hangs keeps its connections open, so an answer that is late counts as none. */
function readTrail(input: Request<'read_trail'>, signal: AbortSignal): Promise<Output<'read_trail'>> {
  const attempt = new AbortController();
  void pause(((input.waitSeconds ?? 0) + LATE_SECONDS) * 1000, signal).then(() => attempt.abort());
  return call('read_trail', input, attempt.signal);
}

async function follow(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    try {
      // The end of the trail is read before the page is, so that no change falls between the two.
      const { last } = await readTrail({ newestFirst: true, limit: 1 }, signal);
      connected.set(true);
      refresh();
      // A browser opens six connections to a host, so tabs in the background must not hold one each.
      if (document.hidden) await pause(HIDDEN_PAUSE_MS, signal);
      else {
        await pause(BUSY_PAUSE_MS, signal);
        await readTrail({ cursor: last, limit: 1, wait: true, waitSeconds: 20 }, signal);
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
