import type { VNode } from 'preact';
import { oneLine, printable } from '../../protocol/plain-text.js';
import { reportText } from '../../protocol/test-counts.js';
import type { GateRunView } from '../../protocol/views.js';
import { Mark, StateBadge, toneOf } from '../parts/badge.js';
import { Ago, Commit, Elapsed, IdLink } from '../parts/inline.js';
import { PageHead, Pending } from '../parts/layout.js';
import { FailureLines, SearchableLog } from '../parts/log.js';
import { useQuery } from '../service/use-query.js';
import { FailedTests } from '../tests/failed-tests.js';
import { count, duration, secondsBetween } from '../wording.js';

const PURPOSES: Record<GateRunView['purpose'], string> = {
  landing: 'for a landing',
  early: 'ahead of a decision',
  tip: 'of the tip',
  try: 'a try',
  flag: 'to check for a flag',
};

export function RunMeta({ run }: { run: GateRunView }): VNode {
  return (
    <>
      <StateBadge state={run.state} />
      {run.candidate && <IdLink id={run.candidate} />}
      {run.job && <span>job {oneLine(run.job)}</span>}
      <span>{PURPOSES[run.purpose]}</span>
      <span>
        {run.project} <code>{printable(run.branch)}</code> <Commit id={run.commit} />
      </span>
      {run.startedAt && (run.endedAt ? <Ago at={run.startedAt} /> : <Elapsed since={run.startedAt} />)}
      {run.startedAt && run.endedAt && <span>took {duration(secondsBetween(run.startedAt, run.endedAt))}</span>}
    </>
  );
}

export function GateRunPage({ id }: { id: string }): VNode {
  const query = useQuery('show_gate_run', { run: id });
  const run = query.data;
  if (!run) return <Pending query={query} />;
  return (
    <>
      <PageHead title={`Gate run ${run.run}`}>
        <RunMeta run={run} />
      </PageHead>
      <ol class="steps" aria-label="Steps">
        {run.steps.map((step) => (
          <li>
            <Mark tone={toneOf(step.state)} />
            <strong>{oneLine(step.name)}</strong>
            <span class="soft">
              {step.state} · {duration(step.seconds)}
              {step.attempts > 1 && ` · ${count(step.attempts, 'attempt')}`}
              {reportText(step) && ` · ${oneLine(reportText(step) ?? '')}`}
            </span>
          </li>
        ))}
      </ol>
      {run.failureLines && <FailureLines text={run.failureLines} />}
      <FailedTests run={run} />
      <SearchableLog key={run.run} run={run.run} />
    </>
  );
}
