import { once } from 'node:events';
import { gateRunById } from '../../broker/gates/gate-history.js';
import { gateRunView } from '../../broker/views/gate-run-view.js';
import type { runnerOperations } from '../../protocol/operations/runners.js';
import { listWorkers } from '../../runners/list-workers.js';
import { rosterOf } from '../../runners/roster.js';
import { announceWorker, appendGateLog, claimGate, reportGate, reportTests } from '../../runners/take-reports.js';
import type { Handlers } from '../context.js';
import { waitWith } from '../waiting.js';

export const runnerHandlers: Handlers<keyof typeof runnerOperations> = {
  list_workers: ({ broker, caller }, input) => listWorkers(broker, caller(), input),
  announce_worker: async (context, input) => {
    const { broker, caller, signal } = context;
    const present = announceWorker(broker, caller(), input);
    await waitWith(context, input, (patience) => once(patience, 'abort').then(() => {}));
    if (signal.aborted) rosterOf(broker).forget(present);
    return { since: present.since };
  },
  claim_gate: ({ broker, caller }, input) => claimGate(broker, caller(), input),
  append_gate_log: ({ broker, caller }, input) => appendGateLog(broker, caller(), input),
  report_tests: ({ broker, caller }, input) => reportTests(broker, caller, input),
  report_gate: async ({ broker, caller, signal }, input) => {
    const { outcome } = reportGate(broker, caller(), input);
    // The queue records the end in its next step.
    if (outcome) await broker.changes.until(input.run, () => gateRunById(broker, input.run).endedAt !== null, signal);
    return gateRunView(gateRunById(broker, input.run));
  },
};
