import { z } from 'zod';
import {
  candidateId,
  decisionId,
  landingId,
  messageId,
  name,
  taskId,
  text,
  time,
  usingDecision,
  waiting,
} from '../fields.js';
import type { OperationGroup } from './operation.js';

export const messageView = z.object({
  id: messageId,
  from: z.string().describe("An instance, or 'landgate' for a notice from the service"),
  to: z.string(),
  class: z.enum(['REQUEST', 'RESULT', 'BLOCK', 'DECISION', 'REVIEW-REQUEST', 'REVIEW-RESULT']),
  body: z.string(),
  replyTo: messageId.nullable(),
  task: taskId.optional(),
  candidate: candidateId.optional(),
  decision: decisionId.optional(),
  landing: landingId.optional(),
  code: z.string().optional().describe('Of the refusal that the message reports'),
  retry: z.boolean().optional().describe('A REQUEST to land again, or to raise despite a red early gate'),
  at: time,
});

const inboxItem = z.object({
  kind: z.enum(['out-of-service', 'drift', 'red-tip', 'business', 'mirror', 'decision', 'review', 'task', 'message']),
  subject: z.string().describe('An id, a project, or PROJECT:BRANCH'),
  summary: z.string(),
  next: z.string(),
  at: time.nullable(),
});

export type MessageView = z.output<typeof messageView>;
export type InboxItem = z.output<typeof inboxItem>;

export const messageOperations = {
  send_message: {
    description:
      'Send a message to an instance. Without the message.send grant you can still answer a message once, to its sender, with replyTo.',
    access: 'message.send',
    input: z.strictObject({
      to: name,
      class: z
        .enum(['REQUEST', 'RESULT', 'BLOCK'])
        .describe('Ask for something, report an outcome, or say what stops you'),
      body: text,
      replyTo: messageId.optional(),
      ...usingDecision,
    }),
    output: z.object({ id: messageId }),
  },
  receive_messages: {
    description:
      'Your unacknowledged messages, oldest first. Each comes again until you pass its id in ack, so acknowledge it after acting on it.',
    access: 'party',
    input: z.strictObject({
      ack: z.array(messageId).max(1000).default([]),
      limit: z.int().min(1).max(1000).default(200),
      ...waiting,
    }),
    output: z.object({ messages: z.array(messageView) }),
  },
  show_inbox: {
    description: 'Everything that waits on you now, most urgent first, each with its next step.',
    access: 'read',
    input: z.strictObject({}),
    output: z.object({ items: z.array(inboxItem) }),
  },
} satisfies OperationGroup;
