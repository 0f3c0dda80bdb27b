import { retryLanding } from '../../broker/landing/retry-landing.js';
import type { Test } from '../../broker/tests/find-test.js';
import { liftQuarantine, quarantineTest, stoppedBy } from '../../broker/tests/quarantines.js';
import { listTests, showTest, showTestReport, testView } from '../../broker/views/test-views.js';
import { tryGate } from '../../git-socket/queue/try-gate.js';
import type { TaskId } from '../../protocol/ids.js';
import type { testOperations } from '../../protocol/operations/tests.js';
import { keepRefusal, Refusal } from '../../protocol/refusal.js';
import { type Context, type Handlers, withTaskLock } from '../context.js';

/** Does for the person what they would do next. Whatever refuses that still shows on its task or branch. */
async function retryStopped(context: Context, test: Test): Promise<TaskId[]> {
  const { socket, broker, caller } = context;
  const { project } = test;
  const { tasks, branches } = stoppedBy(broker, test);
  const tryOn = (what: { candidate: TaskId } | { branch: string }): Promise<unknown> =>
    tryGate(socket.repository(project), socket.queue(project), caller(), { ...what, wait: false }).catch(keepRefusal);
  for (const branch of branches) await tryOn({ branch });
  const retried: TaskId[] = [];
  const reason = 'The tests that failed are now in quarantine.';
  for (const task of tasks) {
    const asked = await withTaskLock(context, task, (lock) => retryLanding(lock, caller(), { task, reason })).catch(
      keepRefusal,
    );
    // A round that is still in review needs a new gate run, and no landing.
    if (!(asked instanceof Refusal) || !((await tryOn({ candidate: task })) instanceof Refusal)) retried.push(task);
  }
  return retried;
}

export const testHandlers: Handlers<keyof typeof testOperations> = {
  list_tests: ({ broker, caller }, input) => listTests(broker, caller(), input),
  show_test: ({ broker }, input) => showTest(broker, input),
  show_test_report: ({ broker }, input) => showTestReport(broker, input),
  quarantine_test: async (context, input) => {
    const { socket, broker, caller } = context;
    const test = await socket.repository(input.project).withLock((lock) => quarantineTest(lock, caller().name, input));
    return { ...testView(broker, test), retried: await retryStopped(context, test) };
  },
  lift_quarantine: ({ socket, broker, caller }, input) =>
    socket.repository(input.project).withLock((lock) => testView(broker, liftQuarantine(lock, caller().name, input))),
};
