import { z } from 'zod';
import {
  candidateId,
  decisionId,
  landingId,
  messageId,
  name,
  taskId,
  text,
  threadId,
  time,
  usingDecision,
  waiting,
} from '../fields.js';
import { flagFields } from '../flags.js';
import { gateRunView } from '../views.js';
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
  thread: threadId.optional(),
  code: z.string().optional().describe('Of the refusal that the message reports'),
  retry: z.boolean().optional().describe('A REQUEST to land again, or to raise despite a red early gate'),
  at: time,
});

const changeSize = z.object({ files: z.int(), added: z.int(), removed: z.int() });

/** What a reader wants to know of a candidate before opening it. */
const candidateFacts = z.object({
  ...flagFields,
  candidate: candidateId,
  authors: z.array(z.string()),
  size: changeSize.nullable().describe('Files, and lines added and removed; null until git has counted them'),
  gate: gateRunView.pick({ run: true, state: true, failedStep: true }).nullable(),
  stack: z.array(candidateId).describe('The unlanded candidates that it stands on, lowest first'),
  notes: z.array(
    z.object({
      kind: z.enum(['people-paths', 'tests-changed', 'outside-code', 'refusal-stands', 'merges-branch']),
      message: z.string(),
    }),
  ),
});

const inboxItem = z.object({
  kind: z.enum(['out-of-service', 'drift', 'red-tip', 'business', 'mirror', 'decision', 'review', 'task', 'message']),
  subject: z.string().describe('An id, a project, or PROJECT:BRANCH'),
  summary: z.string(),
  next: z.string(),
  at: time.nullable(),
  ...candidateFacts.partial().shape,
});

export type MessageView = z.output<typeof messageView>;
export type ChangeSize = z.output<typeof changeSize>;
export type CandidateFacts = z.output<typeof candidateFacts>;
export type InboxItem = z.output<typeof inboxItem>;

export const messageOperations = {
  send_message: {
    description:
      'Send a message to an instance. Without the message.send grant you can still answer a message once, to its sender, with replyTo.',
    access: 'message.send',
    projects: 'none',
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
    projects: 'visible',
    input: z.strictObject({
      ack: z.array(messageId).max(1000).default([]),
      limit: z.int().min(1).max(1000).default(200),
      ...waiting,
    }),
    output: z.object({ messages: z.array(messageView) }),
  },
  show_inbox: {
    description:
      'Everything that waits on you now, most urgent first, each with its next step. With wait, it answers once something does, or once nothing of yours is in flight.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({ ...waiting }),
    output: z.object({
      items: z.array(inboxItem),
      inFlight: z
        .array(z.string())
        .optional()
        .describe('Your open tasks, and the decisions of yours that are not settled'),
    }),
  },
} satisfies OperationGroup;
