import { failedPart } from '../../protocol/failed-part.js';
import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { reportText } from '../../protocol/test-counts.js';
import type { GateRunView } from '../../protocol/views.js';
import { indent, type Lines, quoted, table } from '../output.js';
import { duration } from './time.js';

const TAIL_LINES = 10;

export function gateSummary(run: GateRunView): string {
  const excused = run.state === 'green' && run.steps.some(({ state }) => state === 'quarantined');
  const place = run.failedStep ? ` at step ${failedPart(run)}` : run.job ? ` in job ${run.job}` : '';
  return oneLine(`${run.run} ${run.state}${place}${excused ? ' but for tests in quarantine' : ''}`);
}

/** For the top of a page about something else, so that nobody reads on without knowing. */
export function redLines(view: GateRunView): Lines {
  const { run, state, failureLines, logTail } = view;
  if (state !== 'red' && state !== 'timeout') return [];
  return [
    `The gate ${state === 'red' ? 'failed' : 'ran out of time'} at step ${oneLine(failedPart(view))}, in ${run}:`,
    quoted(failureLines ?? logTail?.split('\n').slice(-TAIL_LINES).join('\n')),
  ];
}

export function gateRunLines(run: GateRunView): Lines {
  const steps = run.steps.map((step) => [
    step.name,
    step.state,
    duration(step.seconds),
    step.attempts > 1 && `${step.attempts} attempts`,
    reportText(step),
  ]);
  return [
    `${gateSummary(run)}: ${run.candidate ?? 'the tip'} on ${run.project}:${run.branch} (${shortCommit(run.commit)})`,
    indent(table(steps)),
    quoted(run.failureLines ?? run.logTail),
    run.steps.some(({ tests }) => tests) && `Tests: landgate test report ${run.run}`,
    `Log: landgate gate log ${run.run}`,
  ];
}
