import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { type Draft, keyOf, useDrafts, wantedDraft } from './drafts.js';

export function DraftField({ draft, label }: { draft: Draft; label: string }): VNode {
  const drafts = useDrafts();
  const field = useRef<HTMLTextAreaElement>(null);
  const wanted = wantedDraft.use();
  useLayoutEffect(() => {
    if (wanted !== keyOf(draft)) return;
    field.current?.focus();
    wantedDraft.set(null);
  }, [wanted]);
  return (
    <textarea
      ref={field}
      rows={2}
      aria-label={label}
      value={drafts.find(draft)?.body}
      onInput={(event) => drafts.write(draft, event.currentTarget.value)}
      onKeyDown={(event) => event.key === 'Escape' && event.currentTarget.blur()}
    />
  );
}

export function DiscardButton({ draft }: { draft: Draft }): VNode {
  const drafts = useDrafts();
  return (
    <button type="button" class="small" onClick={() => drafts.write(draft, null)}>
      Discard
    </button>
  );
}
