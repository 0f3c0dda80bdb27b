import { gateRunById, gateRunView } from '../../broker/gate-runs.js';
import type { runnerOperations } from '../../protocol/operations/runners.js';
import { appendGateLog, claimGate, reportGate } from '../../runners/take-reports.js';
import type { Handlers } from '../context.js';

export const runnerHandlers: Handlers<keyof typeof runnerOperations> = {
  claim_gate: ({ broker, caller }, input) => claimGate(broker, caller(), input),
  append_gate_log: ({ broker, caller }, input) => appendGateLog(broker, caller(), input),
  report_gate: async ({ broker, caller, signal }, input) => {
    const { outcome } = reportGate(broker, caller(), input);
    // The queue records the end in its next step.
    if (outcome) await broker.changes.until(input.run, () => gateRunById(broker, input.run).endedAt !== null, signal);
    return gateRunView(gateRunById(broker, input.run));
  },
};
