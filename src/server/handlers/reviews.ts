import { approveDecision, approveTask } from '../../broker/decisions/approve-task.js';
import { isLive, latestMergeDecision } from '../../broker/decisions/live-decisions.js';
import { dismissVerdict, giveVerdict } from '../../broker/reviews/give-verdict.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { decisionView } from '../../broker/views/decision-view.js';
import { taskView } from '../../broker/views/task-view.js';
import { verdictView } from '../../broker/views/verdict-view.js';
import { requestReview } from '../../git-socket/submit/request-review.js';
import { taskOf } from '../../protocol/ids.js';
import type { reviewOperations } from '../../protocol/operations/reviews.js';
import { type Handlers, withTaskLock } from '../context.js';
import { waitUntil } from '../waiting.js';

const RAISE_SECONDS = 10;

export const reviewHandlers: Handlers<keyof typeof reviewOperations> = {
  request_review: ({ socket, caller }, input) => requestReview(socket.repository(input.project), caller, input),
  give_verdict: (context, input) =>
    withTaskLock(context, input.candidate, (lock) => verdictView(giveVerdict(lock, context.caller(), input))),
  dismiss_verdict: (context, input) =>
    withTaskLock(context, input.task, (lock) => {
      dismissVerdict(lock, context.caller(), input);
      return taskView(lock.broker, context.caller(), taskById(lock.broker, input.task));
    }),
  approve_task: async (context, input) => {
    const { broker, caller } = context;
    const task = taskOf(input.candidate);
    const approved = await withTaskLock(context, task, (lock) => approveTask(lock, caller(), input));
    let { decision } = approved;
    if (approved.raiseFollows) {
      const isRaised = (): boolean => {
        const raised = latestMergeDecision(broker, task, input.candidate);
        return !!raised && (isLive(raised) || raised.state === 'consumed');
      };
      await waitUntil(context, { wait: true }, task, isRaised, RAISE_SECONDS);
      decision = await withTaskLock(context, task, (lock) => approveDecision(lock, caller(), input));
    }
    return {
      verdict: verdictView(approved.verdict),
      decision: decision ? decisionView(broker, decision) : null,
      task: taskView(broker, caller(), taskById(broker, task)),
    };
  },
};
