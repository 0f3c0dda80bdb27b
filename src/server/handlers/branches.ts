import { exemptTask, pauseBranches, resumeBranches } from '../../broker/landing/pause-branch.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { showBranch } from '../../broker/views/branch-settings-view.js';
import { patternView } from '../../broker/views/branch-view.js';
import { taskView } from '../../broker/views/task-view.js';
import { planBackport, planMerge, planRevert } from '../../git-socket/submit/plan-written.js';
import { submitWritten } from '../../git-socket/submit/submit-written.js';
import { readRef } from '../../git/refs.js';
import { branchRef } from '../../protocol/ids.js';
import type { branchOperations } from '../../protocol/operations/branches.js';
import { type Handlers, withTaskLock } from '../context.js';

export const branchHandlers: Handlers<keyof typeof branchOperations> = {
  revert_task: async ({ socket, broker, caller }, input) => {
    const repository = socket.repository(taskById(broker, input.task).project);
    return submitWritten(repository, caller, await planRevert(repository, input), input.decision);
  },
  backport_task: async ({ socket, broker, caller }, input) => {
    const repository = socket.repository(taskById(broker, input.task).project);
    return submitWritten(repository, caller, await planBackport(repository, input), input.decision);
  },
  propose_merge: ({ socket, caller }, input) => {
    const repository = socket.repository(input.project);
    return submitWritten(repository, caller, planMerge(repository, input), input.decision);
  },
  show_branch: async ({ socket, broker }, input) => {
    const shown = showBranch(broker, input);
    const { project, branch, tip, drifted } = shown;
    return { ...shown, found: drifted ? await readRef(socket.repository(project).gitDir, branchRef(branch)) : tip };
  },
  pause_branch: ({ socket, broker, caller }, { project, branch, reason }) =>
    socket.repository(project).withLock((lock) => {
      pauseBranches(lock, caller().name, branch, reason);
      return patternView(broker, project, branch);
    }),
  resume_branch: ({ socket, broker, caller }, { project, branch }) =>
    socket.repository(project).withLock((lock) => {
      resumeBranches(lock, caller().name, branch);
      return patternView(broker, project, branch);
    }),
  exempt_task: (context, input) =>
    withTaskLock(context, input.task, (lock) => {
      exemptTask(lock, context.caller().name, input);
      return taskView(lock.broker, context.caller(), taskById(lock.broker, input.task));
    }),
};
