import { z } from 'zod';
import { cursor, gateRunId, messageId, name, nextCursor, taskId, time } from '../fields.js';
import { messageView } from './messages.js';
import type { OperationGroup } from './operation.js';

const phases = z.object({
  rework: z.number().describe('From the first round to the one that landed'),
  review: z.number().describe('From that round to the raise of its decision'),
  decision: z.number().describe('From the raise to the answer'),
  queue: z.number().describe('From the answer to the landing, less the gate'),
  gate: z.number().describe('The part of the deciding gate run that came after the answer'),
});

export type Phases = z.output<typeof phases>;

function isTimeZone(timeZone: string): boolean {
  try {
    return !!new Intl.DateTimeFormat('en', { timeZone });
  } catch {
    return false;
  }
}

const day = z.object({
  day: z.string(),
  landed: z.int(),
  refused: z.int().describe('Landings that the gate or another check refused'),
  withdrawn: z
    .int()
    .describe('Landings that a hold, a close, a cancel, a revocation or a new round took out of the queue'),
});

export const consoleOperations = {
  create_console_link: {
    description: 'A link that signs a browser in to the console as you, once, within five minutes.',
    access: 'people',
    projects: 'none',
    input: z.strictObject({}),
    output: z.object({ url: z.string(), expiresAt: time }),
  },
  list_messages: {
    description: 'The messages between all instances, newest first. Reading them acknowledges none.',
    access: 'people',
    projects: 'visible',
    input: z.strictObject({
      instance: name.optional().describe('Only those to or from this instance'),
      ids: z.array(messageId).max(500).optional().describe('Only these'),
      notices: z.boolean().default(false).describe("Include the service's own notices"),
      limit: z.int().min(1).max(500).default(100),
      cursor,
    }),
    output: z.object({ messages: z.array(messageView.extend({ acknowledged: z.boolean() })), cursor: nextCursor }),
  },
  show_activity: {
    description:
      'Figures for recent days: landings, where the time from submit to landed went, gate time and flaky steps.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({
      project: name.optional(),
      days: z.int().min(1).max(366).default(14).describe('Today and the days before it'),
      timeZone: z
        .string()
        .max(100)
        .refine(isTimeZone, 'expected a time zone such as Europe/Berlin')
        .optional()
        .describe('In which days are counted, such as Europe/Berlin'),
      utcOffsetMinutes: z
        .int()
        .min(-840)
        .max(840)
        .default(0)
        .describe('Stands in for timeZone, and knows no daylight saving'),
    }),
    output: z.object({
      days: z.array(day),
      medianSecondsToLand: z.number().nullable(),
      medianGateSeconds: z.number().nullable().describe('Of green runs'),
      landed: z.array(z.object({ task: taskId, at: time, seconds: phases })).describe('The latest 40, oldest first'),
      gateRuns: z
        .array(z.object({ run: gateRunId, at: time, green: z.boolean(), seconds: z.number() }))
        .describe('The latest 60 that ran to an end, oldest first'),
      gateRunCount: z.int().describe('How many ran to an end in all'),
      flakySteps: z.array(
        z.object({ project: z.string(), job: z.string().nullable(), step: z.string(), flaky: z.int(), runs: z.int() }),
      ),
    }),
  },
} satisfies OperationGroup;
