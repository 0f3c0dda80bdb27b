import { oneLine } from '../../protocol/plain-text.js';
import type { StepQuarantine, StepReport } from '../../protocol/test-results.js';
import { FAILED_TESTS } from '../failure-lines.js';
import type { Ruling } from './quarantine-rule.js';

const LISTED_TESTS = 10;

export interface Log {
  note(text: string): void;
  write(text: string): void;
}

/** Puts a failed step's tests in the log, where `failureLinesIn` finds them. Those in quarantine come last. */
export function logFailedTests(
  log: Log,
  source: string,
  { tests }: StepReport,
  ruling: Ruling,
  quarantine?: StepQuarantine,
): void {
  const quarantined = new Set(quarantine?.tests.map(({ name }) => name));
  const failed = tests
    .filter(({ state }) => state === 'failed')
    .sort((one, other) => Number(quarantined.has(one.name)) - Number(quarantined.has(other.name)));
  if (failed.length === 0) return;
  const lines = failed
    .slice(0, LISTED_TESTS)
    .flatMap(({ name, message }) => [
      quarantined.has(name) ? `${name} (in quarantine)` : name,
      ...(message?.split('\n').map((line) => `  ${line}`) ?? []),
    ]);
  if (failed.length > LISTED_TESTS) lines.push(`and ${failed.length - LISTED_TESTS} more`);
  if (!ruling.excused && ruling.because) lines.unshift(`Quarantine does not excuse the step: ${ruling.because}.`);
  log.note(`${FAILED_TESTS} ${oneLine(source)}:`);
  log.write(`${lines.join('\n')}\n`);
}
