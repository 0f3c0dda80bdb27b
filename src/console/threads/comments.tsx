import type { VNode } from 'preact';
import { placeName } from '../../protocol/place-name.js';
import { oneLine } from '../../protocol/plain-text.js';
import { DiscardButton, DraftField } from './draft-field.js';
import { type Draft, keyOf } from './drafts.js';
import type { ShownComment } from './place-comments.js';
import { ThreadCard } from './thread-card.js';

function DraftCard({ draft, shown }: { draft: Draft; shown: string }): VNode {
  const { candidate, line, side } = draft;
  const label = line ? `${side === 'old' ? 'old ' : ''}line ${line}` : 'this file';
  return (
    <div class="comment draft">
      <DraftField draft={draft} label={`Your comment on ${label}`} />
      <div class="meta">
        <span class="grow">
          Your draft on <code>{oneLine(placeName(draft))}</code>
          {candidate !== shown && ` of ${candidate}`}. It is sent with your answer.
        </span>
        <DiscardButton draft={draft} />
      </div>
    </div>
  );
}

/** `shown` is the round on the page. */
export function Comments({ shown, comments }: { shown: string; comments: ShownComment[] }): VNode | null {
  if (comments.length === 0) return null;
  return (
    <div class="comments">
      {comments.map(({ thread, draft }) =>
        thread ? (
          <ThreadCard key={thread.thread} thread={thread} shown={shown} />
        ) : (
          <DraftCard key={keyOf(draft)} draft={draft} shown={shown} />
        ),
      )}
    </div>
  );
}
