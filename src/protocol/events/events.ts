import type { z } from 'zod';
import { decisionEvents } from './decisions.js';
import { landingEvents } from './landings.js';
import { projectEvents } from './projects.js';
import { ruleEvents } from './rules.js';
import { teamEvents } from './team.js';
import { testEvents } from './tests.js';
import { workEvents } from './work.js';

/** Every kind of event that the trail can hold. Stored events never change, so a field may only be added, as optional. */
export const EVENTS = {
  ...workEvents,
  ...decisionEvents,
  ...landingEvents,
  ...projectEvents,
  ...ruleEvents,
  ...teamEvents,
  ...testEvents,
};

export type EventName = keyof typeof EVENTS;

export type EventBody<Name extends EventName> = z.output<(typeof EVENTS)[Name]['body']>;

/** An event of the trail, whose `kind` says what its `body` holds. */
export type Event = {
  [Name in EventName]: {
    seq: number;
    at: string;
    kind: Name;
    actor: string;
    subject: string | null;
    body: EventBody<Name>;
    hash: string;
  };
}[EventName];

/** The kinds of one family, such as `decision`. */
export type EventIn<Family extends string> = Extract<EventName, `${Family}.${string}`>;

/** What a kind's body holds beside the fields that its whole family shares. */
export type OwnFields<Name extends EventName, Shared extends string> = Omit<EventBody<Name>, Shared>;
