import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { LineComment } from '../../protocol/views.js';
import { Prose } from '../parts/inline.js';
import { samePlace, wantedDraft, writeDraft } from './drafts.js';

/** A comment of a verdict, or without an author, a draft. */
export type ShownComment = LineComment & { author?: string };

function placeName({ line, side }: LineComment): string {
  return line ? `${side === 'old' ? 'old ' : ''}line ${line}` : 'this file';
}

function Draft({ candidate, draft }: { candidate: string; draft: LineComment }): VNode {
  const field = useRef<HTMLTextAreaElement>(null);
  const wanted = wantedDraft.use();
  useLayoutEffect(() => {
    if (!wanted || !samePlace(wanted, draft)) return;
    field.current?.focus();
    wantedDraft.set(null);
  }, [wanted]);
  return (
    <div class="comment draft">
      <textarea
        ref={field}
        rows={2}
        aria-label={`Your comment on ${placeName(draft)}`}
        value={draft.body}
        onInput={(event) => writeDraft(candidate, draft, event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Escape' && event.currentTarget.blur()}
      />
      <div class="meta">
        <span class="grow">On {placeName(draft)}. It is sent with your verdict.</span>
        <button type="button" class="small" onClick={() => writeDraft(candidate, draft, null)}>
          Discard
        </button>
      </div>
    </div>
  );
}

export function Comments({ candidate, comments }: { candidate: string; comments: ShownComment[] }): VNode | null {
  if (comments.length === 0) return null;
  // Drafts are stored in the order of their last edit, and must not swap places under the cursor.
  const order = (comment: ShownComment): string => `${comment.author ? 0 : 1} ${placeName(comment)}`;
  return (
    <div class="comments">
      {comments
        .toSorted((one, other) => order(one).localeCompare(order(other)))
        .map((comment) =>
          comment.author ? (
            <div class="comment">
              <div class="meta">
                <strong>{comment.author}</strong> on {placeName(comment)}
              </div>
              <Prose text={comment.body} />
            </div>
          ) : (
            <Draft key={placeName(comment)} candidate={candidate} draft={comment} />
          ),
        )}
    </div>
  );
}
