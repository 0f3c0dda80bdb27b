import type { VNode } from 'preact';
import { placeName } from '../../protocol/place-name.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { TaskView, VerdictView } from '../../protocol/views.js';
import { Mark } from '../parts/badge.js';
import { FormButton, reasonForm } from '../parts/dialog.js';
import { Ago, Prose } from '../parts/inline.js';
import { call } from '../service/call.js';
import { count } from '../wording.js';

function DismissButton({ task, reviewer }: { task: string; reviewer: string }): VNode {
  const form = reasonForm(
    { title: `Dismiss the verdict of ${reviewer}`, verb: 'Dismiss', explains: `It will no longer block ${task}.` },
    (reason) => call('dismiss_verdict', { task, reviewer, reason }),
  );
  return (
    <FormButton class="small" form={form}>
      Dismiss
    </FormButton>
  );
}

export function Verdict({ verdict, blocks }: { verdict: VerdictView; blocks?: TaskView }): VNode {
  const approves = verdict.verdict === 'approve';
  const { comments } = verdict;
  return (
    <li>
      <Mark tone={verdict.dismissedBy || verdict.lapsed ? 'plain' : approves ? 'good' : 'warn'} />
      <div class="grow">
        <strong>{verdict.instance}</strong> {approves ? 'approved' : 'asked for changes to'}{' '}
        {verdict.carriedFrom ?? verdict.candidate}{' '}
        <span class="soft">
          {verdict.carriedFrom && 'and the change is the same · '}
          {verdict.dismissedBy && `dismissed by ${verdict.dismissedBy} · `}
          {verdict.lapsed && 'lapsed, since its giver was revoked · '}
          <Ago at={verdict.at} />
        </span>
        {verdict.reason && <Prose text={verdict.reason} />}
        {comments.length > 0 && (
          <details>
            <summary>{count(comments.length, 'comment')}</summary>
            {comments.map((comment) => (
              <div class="quoted">
                <code>{oneLine(placeName(comment))}</code>
                <Prose text={comment.body} />
              </div>
            ))}
          </details>
        )}
      </div>
      {blocks?.state === 'open' && !approves && !verdict.dismissedBy && (
        <DismissButton task={blocks.task} reviewer={verdict.instance} />
      )}
    </li>
  );
}
