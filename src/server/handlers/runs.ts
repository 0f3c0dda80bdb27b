import { advanceOpenTasks } from '../../broker/advance-task.js';
import { instanceNamed } from '../../broker/business.js';
import { endRun } from '../../broker/end-run.js';
import { launchRun } from '../../broker/launch-run.js';
import { switchesView, switchLaunching } from '../../broker/launch-switches.js';
import { seqOf } from '../../broker/paging.js';
import { listRuns, runById, runView } from '../../broker/runs.js';
import { gateLogGrown, readGateLog } from '../../gate/gate-log.js';
import type { runOperations } from '../../protocol/operations/runs.js';
import type { Handlers } from '../context.js';
import { NEWS_SECONDS, waitUntil, waitWith } from '../waiting.js';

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
  read_run_log: async (context, input) => {
    const { broker } = context;
    const { run, pageBytes } = input;
    const from = seqOf(input.cursor) ?? 0;
    const isOver = (): boolean => runById(broker, run).endedAt !== null;
    const sleep = (signal: AbortSignal): Promise<void> =>
      Promise.race([broker.changes.until(run, isOver, signal), gateLogGrown(broker.home, run, from, signal)]);
    if (!isOver()) await waitWith(context, input, sleep, NEWS_SECONDS);
    const { state, endedAt } = runById(broker, run);
    const { text, offset, atEnd } = await readGateLog(broker.home, run, from, pageBytes);
    return { run, state, text, cursor: endedAt && atEnd ? null : String(offset) };
  },
  set_launching: ({ broker, caller }, { on, instance }) =>
    broker.atomically(() => {
      switchLaunching(broker, caller().name, on, instance && instanceNamed(broker.business, instance).name);
      advanceOpenTasks(broker);
      return switchesView(broker);
    }),
};
