import { countTests } from '../../protocol/test-counts.js';
import type { StepQuarantine, StepReport } from '../../protocol/test-results.js';

/** From here on, a shell's status says that a command could not be run or was killed. */
const FIRST_ABNORMAL_STATUS = 126;

/** What vitest, jest, c8 and pytest print as they end, for failures that their reports leave out. */
const OTHER_CAUSES =
  /^\s*Errors {2}\d+ errors?$|coverage .*(does not meet|threshold .*not met)|Required test coverage .* not reached/im;

export interface FailedStep {
  report: StepReport | undefined;
  /** An outside CI gives neither its status nor the end of its output. */
  status?: number;
  output?: string;
}

/** With `excused`, the step counts as passed. `because` says why not, where quarantined tests are all that failed. */
export type Ruling = { excused: true; quarantines: number[] } | { excused: false; because?: string };

/** Whether a step that failed did so only because of tests in quarantine. In doubt it did not. */
export function ruleOnFailure({ report, status = 1, output = '' }: FailedStep, quarantine?: StepQuarantine): Ruling {
  if (!report || !quarantine) return { excused: false };
  const inQuarantine = new Map(quarantine.tests.map(({ name, quarantine: id }) => [name, id]));
  const { passed, failed } = countTests(report.tests);
  const quarantines = report.tests.flatMap(({ name, state }) => (state === 'failed' && inQuarantine.get(name)) || []);
  if (failed === 0 || quarantines.length < failed) return { excused: false };

  if (status >= FIRST_ABNORMAL_STATUS) return { excused: false, because: `it ended with status ${status}` };
  const other = OTHER_CAUSES.exec(output)?.[0].trim();
  if (other) return { excused: false, because: `it also says: ${other}` };
  if (passed + failed < quarantine.leastRun) {
    const counts = `${passed + failed} tests where it last ran ${quarantine.leastRun}`;
    return { excused: false, because: `it ran ${counts}, so it may have stopped at the failure` };
  }
  return { excused: true, quarantines };
}
