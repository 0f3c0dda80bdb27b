import { setTimeout as sleep } from 'node:timers/promises';
import { findCaller } from '../client/caller.js';
import { connect, type Output, Unreachable } from '../protocol/client.js';

type Inbox = Output<'show_inbox'>;

/** A proxy may cut a longer call. */
const CALL_SECONDS = 45;
const RETRY_MS = 500;
/** Until the service has answered once, it may be down for good with nothing in flight, so only a restart is sat out. */
const RESTART_MS = 5000;

/** The caller's inbox, once something waits on the caller, nothing of theirs is in flight, or the time is up. */
export async function heldInbox(waitSeconds: number = Number.POSITIVE_INFINITY): Promise<Inbox> {
  const started = performance.now();
  const secondsLeft = (): number => waitSeconds - (performance.now() - started) / 1000;
  let isInFlight = false;
  for (;;) {
    const seconds = Math.min(secondsLeft(), CALL_SECONDS);
    const request = isInFlight && seconds > 0 ? { wait: true, waitSeconds: seconds } : {};
    try {
      // A service that starts again may have another address.
      const inbox: Inbox = await connect(findCaller())('show_inbox', request);
      isInFlight = !!inbox.inFlight?.length;
      if (inbox.items.length > 0 || !isInFlight || secondsLeft() <= 0) return inbox;
    } catch (error) {
      const isPatient = secondsLeft() > 0 && (isInFlight || performance.now() - started < RESTART_MS);
      if (!(error instanceof Unreachable && isPatient)) throw error;
      await sleep(RETRY_MS);
    }
  }
}
