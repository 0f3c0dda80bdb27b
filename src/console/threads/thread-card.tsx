import type { VNode } from 'preact';
import type { FollowedThread } from '../../protocol/operations/threads.js';
import { placeName } from '../../protocol/place-name.js';
import { oneLine } from '../../protocol/plain-text.js';
import { spelledOut } from '../../protocol/spelled-out.js';
import { ActButton } from '../parts/act.js';
import { Badge } from '../parts/badge.js';
import { Ago, IdLink, Prose } from '../parts/inline.js';
import { DiscardButton, DraftField } from './draft-field.js';
import { useDrafts } from './drafts.js';

function Fate({ thread: { now, line } }: { thread: FollowedThread }): VNode {
  if (now.state === 'gone') return <Badge tone="warn">file deleted since</Badge>;
  return (
    <Badge tone={now.state === 'changed' ? 'busy' : 'plain'}>
      {line ? 'line' : 'file'} {now.state} since
    </Badge>
  );
}

function Answers({ thread: followed }: { thread: FollowedThread }): VNode {
  const { thread, candidate, path, side, resolvedBy } = followed;
  const drafts = useDrafts();
  const target = { thread, candidate, path, side };
  const draft = drafts.find(target);
  const written = !!draft?.body.trim();
  const turn = resolvedBy ? 'Reopen' : 'Resolve';
  return (
    <>
      {draft && <DraftField draft={draft} label={`Your reply in ${thread}`} />}
      <div class="actions">
        {!draft && (
          <button type="button" class="small" onClick={() => drafts.open(target)}>
            Reply
          </button>
        )}
        {draft && <DiscardButton draft={draft} />}
        {written && (
          <ActButton class="small primary" act={() => drafts.answer(thread)}>
            Send
          </ActButton>
        )}
        <ActButton class="small" act={() => drafts.answer(thread, !resolvedBy)}>
          {written ? `Send and ${turn.toLowerCase()}` : turn}
        </ActButton>
      </div>
    </>
  );
}

/** A resolved thread is folded, unless the viewer is writing in it. `shown` is the round on the page. */
export function ThreadCard({ thread, shown }: { thread: FollowedThread; shown: string }): VNode {
  const { candidate, resolvedBy, comments, now } = thread;
  const writing = useDrafts().all.some((draft) => draft.thread === thread.thread);
  return (
    <details class="comment thread" open={!resolvedBy || writing} aria-label={`Thread ${thread.thread}`}>
      <summary>
        {thread.thread} on <code>{oneLine(placeName(thread))}</code> {candidate !== shown && `of ${candidate} `}
        {candidate !== shown && <Fate thread={thread} />}{' '}
        {resolvedBy && <Badge tone="good">resolved by {resolvedBy}</Badge>}
      </summary>
      {now.was !== null && (
        <p class="was">
          In <IdLink id={candidate} /> it was <code>{spelledOut(now.was).trim() || 'empty'}</code>
        </p>
      )}
      {comments.map(({ author, body, at }) => (
        <div>
          <div class="meta">
            <strong>{author}</strong> <Ago at={at} />
          </div>
          <Prose text={body} />
        </div>
      ))}
      <Answers thread={thread} />
    </details>
  );
}
