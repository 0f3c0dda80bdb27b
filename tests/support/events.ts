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
