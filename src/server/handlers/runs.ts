import { listRuns, runById, runView } from '../../broker/agents/agent-runs.js';
import { endRun } from '../../broker/agents/end-agent-run.js';
import { launchRun } from '../../broker/agents/launch.js';
import { switchesView, switchLaunching } from '../../broker/agents/launch-switches.js';
import { instanceNamed } from '../../broker/settings/business.js';
import { advanceOpenTasks } from '../../broker/tasks/advance-task.js';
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
