import { z } from 'zod';
import { candidateId, taskOrCandidate, text, threadId, usingDecision } from '../fields.js';
import { LIMITS } from '../limits.js';
import { lineComment, threadView } from '../views.js';
import type { OperationGroup } from './operation.js';

const followedThread = threadView.extend({
  now: z
    .object({
      path: z.string(),
      line: z.int().nullable().describe('If the line was changed: the line that stands in its place, or next to it'),
      state: z.enum(['unchanged', 'changed', 'gone']).describe('Of its line, or of its file. gone: the file is'),
      was: z.string().nullable().describe('The start of the line as it was, if it has been edited or deleted'),
    })
    .describe('Where it stands in the round that was asked for, on the same side'),
});

export type FollowedThread = z.output<typeof followedThread>;

export const threadOperations = {
  list_threads: {
    description:
      'The comment threads of a round and of earlier ones, oldest first. Each says where its line is in this round, and whether it has changed.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({
      candidate: taskOrCandidate.describe('A candidate, or a task for its latest round'),
      all: z.boolean().default(false).describe('The resolved ones too'),
    }),
    output: z.object({ candidate: candidateId, threads: z.array(followedThread) }),
  },
  start_threads: {
    description: "Comment on files or lines of any round, with no verdict. For the task's authors, and for reviewers.",
    access: 'party',
    projects: 'named',
    input: z.strictObject({
      candidate: candidateId,
      comments: z.array(lineComment).min(1).max(LIMITS.commentsPerVerdict),
      ...usingDecision,
    }),
    output: z.object({ threads: z.array(threadView) }),
  },
  answer_thread: {
    description: 'Reply in a comment thread, resolve it, or both. show_task lists the open ones.',
    access: 'party',
    projects: 'named',
    input: z.strictObject({
      thread: threadId,
      body: text.optional(),
      resolved: z.boolean().optional().describe('true once it is dealt with; false opens it again'),
      ...usingDecision,
    }),
    output: threadView,
  },
} satisfies OperationGroup;
