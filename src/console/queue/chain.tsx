import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine, printable } from '../../protocol/plain-text.js';
import { clock } from '../clock.js';
import { Badge, Mark, toneOf } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import { Commit, IdLink } from '../parts/inline.js';
import { hrefOf } from '../route.js';
import { holdForm, priorityForm } from '../task/task-controls.js';
import { count, duration } from '../wording.js';

export type QueuedBranch = Output<'show_queue'>['projects'][number]['branches'][number];
type Entry = QueuedBranch['chain'][number];

const RESULTS: Record<Entry['result'], string> = {
  untested: 'waiting',
  running: 'testing',
  green: 'green',
  red: 'red',
  waived: 'gate waived',
  parked: 'conflicts with those ahead',
};

const JOB_RESULTS = { ...RESULTS, running: 'running', reused: 'reused', waived: 'waived' };

/** Counts down from the service's latest answer. */
function Estimate({ entry }: { entry: Entry }): VNode {
  const due = useMemo(() => Date.now() + (entry.estimateSeconds ?? 0) * 1000, [entry]);
  clock.use();
  const seconds = Math.ceil((due - Date.now()) / 1000);
  return <span>{seconds > 0 ? `lands in about ${duration(seconds)}` : 'lands as soon as the gate has passed'}</span>;
}

function Jobs({ entry: { jobs, notNeeded } }: { entry: Entry }): VNode {
  return (
    <ul class="jobs" aria-label="Jobs">
      {jobs.map(({ job, result, run }) => (
        <li key={job}>
          <span>{oneLine(job ?? 'steps')}</span>{' '}
          <Badge tone={result === 'reused' ? 'good' : toneOf(result)}>{JOB_RESULTS[result]}</Badge>{' '}
          {run && <IdLink id={run} />}
        </li>
      ))}
      {notNeeded.length > 0 && <li class="soft">Not needed: {oneLine(notNeeded.join(', '))}</li>}
    </ul>
  );
}

function Link({ entry, moving }: { entry: Entry; moving: boolean }): VNode {
  const isInBatch = entry.result === 'untested' && entry.state === 'gating';
  const tone = isInBatch ? 'busy' : toneOf(entry.result);
  return (
    <li class={`link ${entry.result}`}>
      <Mark tone={tone} icon={tone === 'plain' ? 'clock' : undefined} />
      <div class="link-card">
        <div class="meta">
          <Badge tone={tone}>{isInBatch ? 'testing, in a batch' : RESULTS[entry.result]}</Badge>
          {entry.gateRun && <IdLink id={entry.gateRun} />}
        </div>
        <a class="title" href={hrefOf(entry.candidate)}>
          {oneLine(entry.title)}
        </a>
        <div class="meta">
          <span>{entry.candidate}</span>
          {entry.priority !== 0 && <span>priority {entry.priority}</span>}
          {entry.passed.length > 0 && <span>has passed {count(entry.passed.length, 'landing')}</span>}
          {moving && entry.estimateSeconds !== null && <Estimate entry={entry} />}
        </div>
        {entry.jobs.length + entry.notNeeded.length > 0 && <Jobs entry={entry} />}
        <div class="actions">
          <FormButton class="small" form={priorityForm(entry.task, entry.priority)}>
            Priority
          </FormButton>
          <FormButton class="small" form={holdForm(entry.task)}>
            Hold
          </FormButton>
        </div>
      </div>
    </li>
  );
}

/** The tip, then each landing on top of the one before it, in the order in which they will land. */
export function Chain({ branch }: { branch: QueuedBranch }): VNode {
  const broken = branch.drifted || branch.redTip;
  return (
    <ol class="chain" aria-label={`The chain on ${printable(branch.branch)} of ${branch.project}`} tabIndex={0}>
      <li class="link tip">
        <Mark
          tone={broken ? 'bad' : branch.paused ? 'warn' : 'good'}
          icon={branch.paused && !broken ? 'pause' : undefined}
        />
        <div>
          <strong>Tip</strong> {branch.tip ? <Commit id={branch.tip} /> : 'none yet'}
        </div>
      </li>
      {branch.chain.map((entry) => (
        <Link key={entry.landing} entry={entry} moving={!branch.paused && !branch.drifted} />
      ))}
      {branch.chain.length === 0 && (
        <li class="link vacant">
          <Mark tone="plain" />
          <div class="soft">Nothing is queued. Approved work lines up here.</div>
        </li>
      )}
    </ol>
  );
}
