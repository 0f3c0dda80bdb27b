import { z } from 'zod';
import { branchName, cursor, name, nextCursor, taskId, text, title, usingDecision, waiting } from '../fields.js';
import { LIMITS } from '../limits.js';
import { moment } from '../moments.js';
import { taskSummary, taskView } from '../views.js';
import type { OperationGroup } from './operation.js';

const onTask = { task: taskId, ...usingDecision };
const priority = z.int().min(-1000).max(1000).describe('Higher lands first; tasks start at 0');

export const taskOperations = {
  show_task: {
    description:
      'A task with its rounds, verdicts and last refusal, whom it waits on, and what you should do next. With wait, it answers once the task waits on you, ends or moves to another stage.',
    access: 'read',
    projects: 'named',
    input: z.strictObject({ task: taskId, ...waiting }),
    output: taskView,
  },
  list_tasks: {
    description: 'Tasks, newest first; landed ones by when they landed. Only open ones unless you name a state.',
    access: 'read',
    projects: 'visible',
    input: z.strictObject({
      project: name.optional(),
      state: z.enum(['open', 'landed', 'closed', 'all']).default('open'),
      assignee: name.optional(),
      query: z.string().max(LIMITS.titleLength).optional().describe('Words of the title, or an id'),
      author: name.optional(),
      since: moment.optional().describe('By when it ended, or else opened: a day, a time, or a span such as 3d'),
      until: moment.optional(),
      limit: z.int().min(1).max(500).default(100),
      cursor,
    }),
    output: z.object({ tasks: z.array(taskSummary), cursor: nextCursor }),
  },
  task_create: {
    description: 'Open a task. Its assignee gets a REQUEST.',
    access: 'task.create',
    projects: 'named',
    input: z.strictObject({
      project: name,
      title,
      scope: text.optional().describe('What is to be done'),
      into: branchName.optional(),
      assignee: name.optional(),
      priority: priority.default(0),
      ...usingDecision,
    }),
    output: taskView,
  },
  task_close: {
    description:
      'Close a task without landing it, which voids its merge decision. An author may withdraw a task that its submit opened.',
    access: 'task.close',
    projects: 'named',
    input: z.strictObject({ ...onTask, reason: text }),
    output: taskView,
  },
  task_reassign: {
    description: 'Give a task, and its working branch, to another instance.',
    access: 'task.reassign',
    projects: 'named',
    input: z.strictObject({ ...onTask, to: name }),
    output: taskView,
  },
  task_priority: {
    description: "Change a task's place in the queue.",
    access: 'task.priority.change',
    projects: 'named',
    input: z.strictObject({ ...onTask, priority }),
    output: taskView,
  },
  task_hold: {
    description:
      'Keep a task from landing until it is released. A queued landing is refused; its decision stays unspent.',
    access: 'task.priority.change',
    projects: 'named',
    input: z.strictObject({ ...onTask, reason: text }),
    output: taskView,
  },
  task_release: {
    description: 'End the hold on a task. If the hold refused a landing, its lander is asked to land again.',
    access: 'task.priority.change',
    projects: 'named',
    input: z.strictObject(onTask),
    output: taskView,
  },
  task_scope: {
    description: 'Change the title or the scope of a task.',
    access: 'task.scope.change',
    projects: 'named',
    input: z.strictObject({ ...onTask, title: title.optional(), scope: text.optional() }),
    output: taskView,
  },
  task_update: {
    description: 'Write the progress note of a task that is assigned to you.',
    access: 'task.update.assigned',
    projects: 'named',
    input: z.strictObject({ ...onTask, note: text }),
    output: taskView,
  },
} satisfies OperationGroup;
