import { listAgentRuns, agentRunById, agentRunView } from '../../broker/agents/agent-runs.js';
import { endAgentRun } from '../../broker/agents/end-agent-run.js';
import { launchAgent } from '../../broker/agents/launch.js';
import { switchesView, switchLaunching } from '../../broker/agents/launch-switches.js';
import { requireAdministrator } from '../../broker/authority/classify.js';
import { instanceNamed } from '../../broker/settings/business.js';
import { advanceOpenTasks } from '../../broker/tasks/advance-task.js';
import type { agentRunOperations } from '../../protocol/operations/runs.js';
import type { Handlers } from '../context.js';
import { logPage } from '../log-page.js';
import { waitUntil } from '../waiting.js';

export const agentRunHandlers: Handlers<keyof typeof agentRunOperations> = {
  launch: ({ broker, caller }, input) => agentRunView(launchAgent(broker, caller(), input)),
  end_run: async ({ broker, caller, signal }, input) => {
    const id = endAgentRun(broker, caller(), input);
    await broker.changes.until(id, () => agentRunById(broker, id).endedAt !== null, signal);
    return agentRunView(agentRunById(broker, id));
  },
  list_runs: ({ broker, caller }, input) => listAgentRuns(broker, caller(), input),
  show_run: async (context, input) => {
    await waitUntil(context, input, input.run, () => agentRunById(context.broker, input.run).endedAt !== null);
    return agentRunView(agentRunById(context.broker, input.run));
  },
  read_run_log: (context, input) => logPage(context, input, () => agentRunById(context.broker, input.run)),
  set_launching: ({ broker, caller }, { on, instance }) =>
    broker.atomically(() => {
      if (broker.business.owners.get(instance ?? '') !== caller().name)
        requireAdministrator(caller(), "Switching the launching of others' agents");
      switchLaunching(broker, caller().name, on, instance && instanceNamed(broker.business, instance).name);
      advanceOpenTasks(broker);
      return switchesView(broker, caller());
    }),
};
