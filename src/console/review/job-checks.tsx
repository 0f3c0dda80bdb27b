import type { VNode } from 'preact';
import { oneLine } from '../../protocol/plain-text.js';
import { namePaths } from '../../protocol/some-paths.js';
import type { TaskView } from '../../protocol/views.js';
import { Mark, toneOf } from '../parts/badge.js';
import { IdLink } from '../parts/inline.js';
import { useQuery } from '../service/use-query.js';

/** Which of the gate's jobs an open task needs and why, and what nothing tests. */
export function JobChecks({ task: { state, candidate } }: { task: TaskView }): VNode {
  const explained = useQuery('explain_gate', state === 'open' && candidate ? { candidate } : null).data;
  const jobs = explained?.jobs.filter(({ job }) => job !== null) ?? [];
  const notNeeded = jobs.filter(({ needed }) => !needed).map(({ job }) => job);
  const untested = !!explained?.jobs.length && explained.untested.count > 0 && explained.untested;
  return (
    <>
      {jobs
        .filter(({ needed }) => needed)
        .map(({ job, run, changed }) => (
          <li key={job}>
            <Mark tone={toneOf(run?.state ?? 'waiting')} icon={run ? undefined : 'clock'} />
            <div class="grow">
              Job <strong>{oneLine(String(job))}</strong> {run ? `is ${run.state}` : 'has not run yet'}{' '}
              {run && <IdLink id={run.run} />} <span class="soft">for {oneLine(namePaths(changed))}</span>
            </div>
          </li>
        ))}
      {notNeeded.length > 0 && (
        <li>
          <Mark tone="plain" />
          <div class="grow soft">Jobs not needed: {oneLine(notNeeded.join(', '))}</div>
        </li>
      )}
      {untested && (
        <li>
          <Mark tone="warn" />
          <div class="grow">
            <strong>Untested:</strong> no job or step sees {oneLine(namePaths(untested))}
          </div>
        </li>
      )}
    </>
  );
}
