import type { VNode } from 'preact';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine, printable } from '../../protocol/plain-text.js';
import { Badge, Mark, toneOf } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import { Commit, IdLink } from '../parts/inline.js';
import { hrefOf } from '../route.js';
import { holdForm, priorityForm } from '../task/task-controls.js';
import { duration } from '../wording.js';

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

function Link({ entry, moving }: { entry: Entry; moving: boolean }): VNode {
  const tone = toneOf(entry.result);
  return (
    <li class={`link ${entry.result}`}>
      <Mark tone={tone} icon={tone === 'plain' ? 'clock' : undefined} />
      <div class="link-card">
        <div class="meta">
          <Badge tone={tone}>{RESULTS[entry.result]}</Badge>
          {entry.gateRun && <IdLink id={entry.gateRun} />}
        </div>
        <a class="title" href={hrefOf(entry.candidate)}>
          {oneLine(entry.title)}
        </a>
        <div class="meta">
          <span>{entry.candidate}</span>
          {entry.priority !== 0 && <span>priority {entry.priority}</span>}
          {moving && entry.estimateSeconds !== null && (
            <span>lands in about {duration(Math.ceil(entry.estimateSeconds))}</span>
          )}
        </div>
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
