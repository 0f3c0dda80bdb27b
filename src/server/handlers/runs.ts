import { advanceOpenTasks } from '../../broker/advance-task.js';
import { instanceNamed } from '../../broker/business.js';
import { endRun } from '../../broker/end-run.js';
import { launchRun } from '../../broker/launch-run.js';
import { switchesView, switchLaunching } from '../../broker/launch-switches.js';
import { listRuns, runById, runView } from '../../broker/runs.js';
import type { runOperations } from '../../protocol/operations/runs.js';
import type { Handlers } from '../context.js';
import { logPage } from '../log-page.js';
import { waitUntil } from '../waiting.js';

export const runHandlers: Handlers<keyof typeof runOperations> = {
  launch: ({ broker, caller }, input) => runView(launchRun(broker, caller(), input)),
  end_run: async ({ broker, caller, signal }, input) => {
    const id = endRun(broker, caller(), input);
    await broker.changes.until(id, () => runById(broker, id).endedAt !== null, signal);
    return runView(runById(broker, id));
  },
  list_runs: ({ broker }, input) => listRuns(broker, input),
  show_run: async (context, input) => {
    await waitUntil(context, input, input.run, () => runById(context.broker, input.run).endedAt !== null);
    return runView(runById(context.broker, input.run));
  },
  read_run_log: (context, input) => logPage(context, input, () => runById(context.broker, input.run)),
  set_launching: ({ broker, caller }, { on, instance }) =>
    broker.atomically(() => {
      switchLaunching(broker, caller().name, on, instance && instanceNamed(broker.business, instance).name);
      advanceOpenTasks(broker);
      return switchesView(broker);
    }),
};
