import { shortCommit } from '../../protocol/ids.js';
import type { GateRunView } from '../../protocol/views.js';
import { indent, type Lines, quoted, table } from '../output.js';
import { duration } from './time.js';

export function gateSummary(run: GateRunView): string {
  return `${run.run} ${run.state}${run.failedStep ? ` at step ${run.failedStep}` : ''}`;
}

export function gateRunLines(run: GateRunView): Lines {
  const steps = run.steps.map((step) => [
    step.name,
    step.state,
    duration(step.seconds),
    step.attempts > 1 && `${step.attempts} attempts`,
  ]);
  return [
    `${gateSummary(run)}: ${run.candidate ?? 'the tip'} on ${run.project}:${run.branch} (${shortCommit(run.commit)})`,
    indent(table(steps)),
    quoted(run.logTail),
    `Log: landgate gate log ${run.run}`,
  ];
}
