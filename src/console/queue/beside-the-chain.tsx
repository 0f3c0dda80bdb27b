import type { VNode } from 'preact';
import { oneLine } from '../../protocol/plain-text.js';
import { ActButton } from '../parts/act.js';
import { Mark, toneOf } from '../parts/badge.js';
import { Ago, Commit, IdLink, Prose } from '../parts/inline.js';
import { hrefOf } from '../route.js';
import { call } from '../service/call.js';
import type { QueuedBranch } from './chain.js';

export function Held({ held }: Pick<QueuedBranch, 'held'>): VNode {
  return (
    <ul class="checks held" aria-label="On hold">
      {held.map(({ task, title, by, reason, above }) => (
        <li key={task}>
          <Mark tone="warn" icon="pause" />
          <div class="grow">
            <IdLink id={task} /> {oneLine(title)} <span class="soft">is on hold, by {by}</span>
            {reason && <Prose text={reason} />}
            {above.map((top) => (
              <div key={top.task}>
                <IdLink id={top.task} /> {oneLine(top.title)} <span class="soft">is built on it, and waits too</span>
              </div>
            ))}
          </div>
          <ActButton class="small" act={() => call('task_release', { task })}>
            Release
          </ActButton>
        </li>
      ))}
    </ul>
  );
}

export function JustLeft({ left }: Pick<QueuedBranch, 'left'>): VNode {
  return (
    <ul class="checks held" aria-label="Just left the queue">
      {left.map(({ landing, state, candidate, title, commit, refusal, gateRun, endedAt }) => (
        <li key={landing}>
          <Mark tone={toneOf(state)} />
          <div class="grow">
            <IdLink id={candidate} /> {oneLine(title)}{' '}
            <span class="soft">
              {commit ? (
                <>
                  landed as <Commit id={commit} />
                </>
              ) : (
                <>
                  did not land: <code>{refusal?.code}</code>
                </>
              )}
              {' · '}
              {endedAt && <Ago at={endedAt} />}
            </span>
            {refusal && <Prose text={refusal.message} />}
          </div>
          {gateRun && (commit || refusal?.gateRun) ? <a href={hrefOf(gateRun)}>Read the log</a> : null}
        </li>
      ))}
    </ul>
  );
}
