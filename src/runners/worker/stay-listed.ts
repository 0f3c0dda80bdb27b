import { setTimeout as sleep } from 'node:timers/promises';
import type { Call, Request } from '../../protocol/client.js';
import { Refusal } from '../../protocol/refusal.js';

const WAIT_SECONDS = 10;
/** An answer that is this late will not come. */
const LATE_MS = 2 * WAIT_SECONDS * 1000;
const RETRY_MS = 1000;

/**
 * Keeps a call open until `stopping` aborts, so that the service sees at once when the worker ends or is killed.
 * Resolves with the refusal, if the service stops accepting the worker's token.
 */
export async function stayListed(
  call: Call,
  introduction: Request<'announce_worker'>,
  stopping: AbortSignal,
): Promise<Refusal | undefined> {
  while (!stopping.aborted) {
    const attempt = new AbortController();
    const hangUp = (): void => attempt.abort();
    const timer = setTimeout(hangUp, LATE_MS);
    stopping.addEventListener('abort', hangUp);
    try {
      const input = { ...introduction, wait: true, waitSeconds: WAIT_SECONDS };
      await call('announce_worker', input, { signal: attempt.signal });
    } catch (error) {
      if (error instanceof Refusal && error.code === 'invalid-token') return error;
      // Each refusal goes into the trail.
      const rest = error instanceof Refusal ? LATE_MS : RETRY_MS;
      await sleep(rest, undefined, { signal: stopping }).catch(() => {});
    } finally {
      clearTimeout(timer);
      stopping.removeEventListener('abort', hangUp);
    }
  }
  return undefined;
}
