import { z } from 'zod';
import { candidateId, commitId, taskId, threadId } from '../fields.js';
import { flagKind } from '../flags.js';
import { instance, kind, project, reason, words } from './event-kind.js';

const verdict = { project, verdict: z.enum(['approve', 'changes']), reason };
const inThread = { project, thread: threadId };

/** Tasks, their rounds and their reviews. */
export const workEvents = {
  'task.opened': kind('A task was opened.', 'TASK', {
    project,
    title: words,
    into: z.string(),
    assignee: instance.nullable(),
  }),
  'task.closed': kind('A task was closed without landing.', 'TASK', { project, reason: words }),
  'task.reassigned': kind('A task was given to another instance.', 'TASK', {
    project,
    from: instance.nullable(),
    to: instance,
  }),
  'task.prioritized': kind("A task's priority was changed.", 'TASK', { project, from: z.int(), to: z.int() }),
  'task.held': kind('A task was put on hold.', 'TASK', { project, reason: words }),
  'task.released': kind('The hold on a task was ended.', 'TASK', { project }),
  'task.rescoped': kind("A task's title or scope was changed.", 'TASK', {
    project,
    title: words.optional(),
    scope: words.optional(),
  }),
  'task.updated': kind("A task's progress note was written.", 'TASK', { project, note: words }),
  'task.exempted': kind('A person let a task through the pauses of its branch.', 'TASK', {
    project,
    patterns: z.array(z.string()),
    reason: words,
  }),
  'task.reverting': kind('A task was opened to revert this one.', 'TASK', { project, by: taskId, reason: words }),
  'task.backporting': kind('A task was opened to backport this one.', 'TASK', {
    project,
    by: taskId,
    into: z.string(),
  }),
  'task.retried': kind('Someone asked for another try at landing.', 'TASK', {
    project,
    candidate: candidateId,
    reason,
  }),
  'candidate.submitted': kind('A round was submitted.', 'CANDIDATE', {
    project,
    branch: z.string().describe('The working branch'),
    base: commitId,
    commit: commitId,
    stackedOn: candidateId.nullable(),
  }),
  'flag.raised': kind('A check found something in a round that a reader could miss.', 'CANDIDATE', {
    project,
    kind: flagKind,
    paths: z.array(words),
  }),
  'upstream.submitted': kind('A ref of the mirror was submitted.', 'CANDIDATE', {
    project,
    ref: z.string(),
    commit: commitId,
    pullRequest: z.string().optional().describe('Its address, if the service took it by itself'),
  }),
  'review.requested': kind('Reviewers were asked.', 'TASK', {
    project,
    candidate: candidateId,
    reviewers: z.array(instance),
  }),
  'thread.started': kind('The actor commented on a round, with no verdict.', 'CANDIDATE', {
    project,
    threads: z.array(threadId),
  }),
  'thread.replied': kind('The actor replied in a thread.', 'CANDIDATE', inThread),
  'thread.resolved': kind('The actor resolved a thread.', 'CANDIDATE', inThread),
  'thread.reopened': kind('The actor opened a resolved thread again.', 'CANDIDATE', inThread),
  'verdict.given': kind('The actor approved a round, or asked for changes.', 'CANDIDATE', verdict),
  'verdict.carried': kind(
    "The actor's approval was carried to a new round with the same change, or their request for changes to a pull request's next task.",
    'CANDIDATE',
    {
      ...verdict,
      carriedFrom: candidateId,
    },
  ),
  'verdict.dismissed': kind('A person set a request for changes aside.', 'TASK', {
    project,
    candidate: candidateId,
    reviewer: instance,
    reason: words,
  }),
  'verdict.lapsed': kind('An approval ended, because its giver was revoked or it was dismissed at the forge.', 'TASK', {
    project,
    candidate: candidateId,
    reviewer: instance,
  }),
};
