import type { z } from 'zod';
import { decisionEvents } from './decisions.js';
import { landingEvents } from './landings.js';
import { projectEvents } from './projects.js';
import { teamEvents } from './team.js';
import { workEvents } from './work.js';

/** Every kind of event that the trail can hold. Stored events never change, so a field may only be added, as optional. */
export const EVENTS = { ...workEvents, ...decisionEvents, ...landingEvents, ...projectEvents, ...teamEvents };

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
