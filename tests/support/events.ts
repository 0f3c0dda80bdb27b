import type { Team } from './team.js';

/** Waits for the nth event of a kind about a subject. */
export async function eventAbout({ human }: Pick<Team, 'human'>, subject: string, kind: string, nth = 1) {
  const seen = [];
  for (let cursor: string | undefined; ; ) {
    const { events, last } = await human.read_trail({ subject, kind, cursor, wait: true });
    seen.push(...events);
    const event = seen[nth - 1];
    if (event) return event;
    cursor = last;
  }
}

/** Waits for a state that an event brings about. It checks at once, and again after each event, for a minute at most. */
export async function untilRecorded<Value>({ human }: Pick<Team, 'human'>, check: () => Value | Promise<Value>) {
  const signal = AbortSignal.timeout(60_000);
  for (;;) {
    const { last } = await human.read_trail({ newestFirst: true, limit: 1 });
    try {
      return await check();
    } catch (failure) {
      await human.call('read_trail', { cursor: last, wait: true }, { signal }).catch(() => {
        throw failure;
      });
    }
  }
}
