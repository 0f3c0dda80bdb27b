import type { OwnFields } from '../../protocol/events/events.js';
import { SERVICE } from '../../protocol/ids.js';
import { REFUSAL_EVENTS } from '../../protocol/limits.js';
import type { Refusal } from '../../protocol/refusal.js';
import { belongingOf } from '../authority/belongings.js';
import type { Broker } from './broker.js';
import { appendEvent } from './trail.js';

/** The actor of a call that no token identified. No instance can have this name. */
export const UNKNOWN_CALLER = '(unknown)';

const STORED_MESSAGE_LENGTH = 1000;
const HOUR_MS = 60 * 60 * 1000;

/** What was tried. */
export type Attempt = OwnFields<'action.refused', 'code' | 'message'>;

/** One caller's refusals. */
interface Tally {
  hourBegan: number;
  events: number;
  /** The events of this hour, by code, operation and subject. */
  alike: Map<string, number>;
  /** By project and code, the refusals that got no event and are not in the trail yet. */
  counted: Map<string | undefined, Record<string, number>>;
}

const tallies = new WeakMap<Broker, Map<string, Tally>>();
const onlyCounted = new WeakSet<Refusal>();

function tallyOf(broker: Broker, actor: string): Tally {
  const byActor = tallies.get(broker) ?? new Map<string, Tally>();
  tallies.set(broker, byActor);
  const known = byActor.get(actor);
  if (known && Date.now() - known.hourBegan < HOUR_MS) return known;
  const fresh = { hourBegan: Date.now(), events: 0, alike: new Map(), counted: known?.counted ?? new Map() };
  byActor.set(actor, fresh);
  return fresh;
}

/** Only a project that exists, so that made-up names cannot multiply the counts. */
function projectConcerned(broker: Broker, names: (string | null | undefined)[]): string | undefined {
  return names
    .flatMap((name) => (name ? (belongingOf(broker, name)?.project ?? name.split(':')[0] ?? []) : []))
    .find((project) => broker.business.projects.has(project));
}

/**
 * Every refused call, push and sign-in reaches the trail through here, outside the transaction that it undid. Past a
 * caller's hourly allowance a refusal is only counted, so that a loop cannot fill the disk.
 */
export function recordRefusal(
  broker: Broker,
  actor: string,
  subject: string | null,
  refusal: Refusal,
  attempt: Attempt,
): void {
  const { code } = refusal;
  const tally = tallyOf(broker, actor);
  const likeness = JSON.stringify([code, attempt.operation, subject]);
  const alike = tally.alike.get(likeness) ?? 0;
  if (alike >= REFUSAL_EVENTS.alikePerHour || tally.events >= REFUSAL_EVENTS.perHour) {
    const project = projectConcerned(broker, [subject, attempt.project]);
    const codes = tally.counted.get(project);
    tally.counted.set(project, { ...codes, [code]: (codes?.[code] ?? 0) + 1 });
    onlyCounted.add(refusal);
    return;
  }
  tally.events++;
  tally.alike.set(likeness, alike + 1);
  const message = refusal.message.slice(0, STORED_MESSAGE_LENGTH);
  appendEvent(broker, 'action.refused', actor, subject, { ...attempt, code, message });
}

/** Whether the refusal was past its caller's allowance, so that nothing else should be stored for it either. */
export function wasOnlyCounted(refusal: Refusal): boolean {
  return onlyCounted.has(refusal);
}

/** Puts in the trail, as one event for each caller and project, what was counted since the last time. */
export function recordRefusalCounts(broker: Broker): void {
  for (const [caller, { counted }] of tallies.get(broker) ?? []) {
    for (const [project, codes] of counted)
      appendEvent(broker, 'refusals.counted', SERVICE, caller, { codes, project });
    counted.clear();
  }
}
