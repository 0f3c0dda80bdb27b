import type { Broker } from '../broker/store/broker.js';
import { FAILURE_LENGTH, failureLinesIn } from '../gate/failure-lines.js';
import type { GateJob, GateOutcome } from '../gate/gate-job.js';
import { gateLogPath } from '../gate/gate-log.js';
import { missingInputHints } from '../gate/missing-inputs.js';
import { patternsInForce } from '../protocol/settings/branch-settings.js';

function settingOfJobs({ business }: Broker, { project, branch }: GateJob): string {
  const settings = business.projects.get(project);
  const pattern = settings && patternsInForce(settings, branch).get('gate');
  const own = pattern && settings.branches?.[pattern]?.gate?.jobs ? `branches.${pattern}.` : '';
  return `projects.${project}.${own}gate.jobs`;
}

/** The lines that a failed run leads with, wherever it ran. A log or a commit that cannot be read changes no verdict. */
export async function accountOfFailure(broker: Broker, job: GateJob, { logTail }: GateOutcome): Promise<string | null> {
  const log = gateLogPath(broker.home, job.run);
  const lines = await failureLinesIn(log).catch(() => null);
  const hints = await missingInputHints(job, log, settingOfJobs(broker, job)).catch(() => []);
  if (hints.length === 0) return lines;
  return [...hints, lines ?? logTail ?? ''].join('\n').slice(0, FAILURE_LENGTH);
}
