import { releaseUnlessPullWaits } from '../../broker/forge/pull-stops.js';
import type { Lock } from '../../broker/landing/lock.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import {
  closeTask,
  createTask,
  holdTask,
  noteProgress,
  prioritizeTask,
  reassignTask,
  rescopeTask,
} from '../../broker/tasks/task-verbs.js';
import { stageOf, waitsOn } from '../../broker/views/task-stage.js';
import { listTasks, taskView } from '../../broker/views/task-view.js';
import type { TaskId } from '../../protocol/ids.js';
import type { taskOperations } from '../../protocol/operations/tasks.js';
import type { TaskView } from '../../protocol/views.js';
import { type Context, type Handlers, withTaskLock } from '../context.js';
import { NEWS_SECONDS, waitUntil } from '../waiting.js';

function locked<Given extends { task: TaskId }>(
  verb: (lock: Lock, caller: Instance, input: Given) => Task,
): (context: Context, input: Given) => Promise<TaskView> {
  return (context, input) =>
    withTaskLock(context, input.task, (lock) =>
      taskView(lock.broker, context.caller(), verb(lock, context.caller(), input)),
    );
}

export const taskHandlers: Handlers<keyof typeof taskOperations> = {
  show_task: async (context, input) => {
    const { broker, caller } = context;
    const first = input.wait && stageOf(broker, taskById(broker, input.task)).stage;
    const hasNews = (): boolean => {
      const stage = stageOf(broker, taskById(broker, input.task));
      return stage.stage !== first || stage.stage === 'done' || waitsOn(stage, caller());
    };
    await waitUntil(context, input, input.task, hasNews, NEWS_SECONDS);
    return taskView(broker, caller(), taskById(broker, input.task));
  },
  list_tasks: ({ broker, caller }, input) => {
    if (input.project) projectNamed(broker, input.project);
    return listTasks(broker, caller(), input);
  },
  task_create: ({ broker, caller }, input) => taskView(broker, caller(), createTask(broker, caller(), input)),
  task_close: locked(closeTask),
  task_reassign: locked(reassignTask),
  task_priority: locked(prioritizeTask),
  task_hold: locked(holdTask),
  task_release: locked(releaseUnlessPullWaits),
  task_scope: locked(rescopeTask),
  task_update: ({ broker, caller }, input) => taskView(broker, caller(), noteProgress(broker, caller(), input)),
};
