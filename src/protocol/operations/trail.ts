import { z } from 'zod';
import { cursor, nextCursor, time, waiting } from '../fields.js';
import { moment } from '../moments.js';
import type { OperationGroup } from './operation.js';

/** Open to any kind, so that a client goes on working with a later service. */
export const trailEvent = z.object({
  seq: z.int(),
  at: time,
  kind: z.string(),
  actor: z.string(),
  subject: z.string().nullable(),
  body: z.record(z.string(), z.unknown()).describe('Its fields depend on the kind; see the reference of events'),
  hash: z.string(),
});

export type TrailEvent = z.output<typeof trailEvent>;

const filter = z.string().max(1000).optional();

export const trailOperations = {
  read_trail: {
    description:
      'The record of what happened, oldest first, refusals included. To follow it, pass `last` as cursor with wait.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({
      subject: filter.describe(
        'An id, project or instance. A task includes its rounds, decisions and landings, and a project all of its work',
      ),
      inProject: filter.describe('Only the events that concern this project'),
      actor: filter,
      kind: filter.describe('Such as action.refused; or a family, such as landing; or several, with commas'),
      since: moment.optional().describe('A day in UTC, a time, or a span back from now such as 3d'),
      until: moment.optional().describe('The same. A day counts in full'),
      newestFirst: z.boolean().default(false),
      limit: z.int().min(1).max(1000).default(500),
      cursor,
      ...waiting,
    }),
    output: z.object({
      events: z.array(trailEvent),
      cursor: nextCursor,
      last: z.string().describe('The cursor from which to follow'),
    }),
  },
} satisfies OperationGroup;
