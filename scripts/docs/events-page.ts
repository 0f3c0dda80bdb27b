import type { EventKind } from '../../src/protocol/events/event-kind.js';
import { EVENTS } from '../../src/protocol/events/events.js';
import { action } from '../../src/protocol/fields.js';
import { fieldTable, type Headings } from './field-table.js';
import { page } from './markdown.js';

const headings: Headings = new Map([[action, 'Action']]);

export function eventsPage(): string {
  return page(
    'Events',
    'Every kind of event in the trail, as [`read_trail`](operations.md#read_trail) and `landgate trail --json` give them. Each has\na `seq`, a time `at`, its `kind`, the `actor`, a `subject`, a `body` and a `hash`. A later version may add kinds and fields.\nOpenAPI describes them as the schema `Event`, and the typed client exports that type.',
    ...Object.entries<EventKind>(EVENTS).flatMap(([name, { meaning, subject, body }]) => [
      `### ${name}`,
      `${meaning} Subject: ${subject}.`,
      fieldTable('Body', body, 'output', headings),
    ]),
    '## Action',
    'The name of an [action](actions.md).',
  );
}
