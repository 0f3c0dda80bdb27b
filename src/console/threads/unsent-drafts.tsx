import type { VNode } from 'preact';
import { placeName } from '../../protocol/place-name.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { LineComment } from '../../protocol/views.js';
import { ActButton } from '../parts/act.js';
import { IdLink, Prose } from '../parts/inline.js';
import { Banner } from '../parts/layout.js';
import { SavedStore } from '../store.js';
import { count } from '../wording.js';
import { DiscardButton } from './draft-field.js';
import { keyOf, useDrafts } from './drafts.js';

/** By candidate. Version 0.1 kept drafts without their writer's name. */
const unsigned = new SavedStore<Record<string, LineComment[]>>('drafts', {});

function UnsignedDrafts(): VNode | null {
  const drafts = useDrafts();
  const found = Object.entries(unsigned.use()).flatMap(([candidate, comments]) =>
    comments.filter(({ body }) => body.trim()).map((comment) => ({ ...comment, candidate })),
  );
  if (found.length === 0) return null;
  const keep = async (kept: typeof found): Promise<void> => {
    for (const draft of kept) drafts.write(draft, [drafts.find(draft)?.body ?? [], draft.body].flat().join('\n\n'));
    unsigned.set({});
  };
  const actions = (
    <>
      <ActButton act={() => keep(found)}>They are mine</ActButton>
      <ActButton act={() => keep([])}>Discard</ActButton>
    </>
  );
  return (
    <Banner tone="warn" title="This browser holds drafts whose writer is not known" actions={actions}>
      {found.map((draft) => (
        <Prose text={`${draft.candidate}, ${oneLine(placeName(draft))}: ${draft.body}`} />
      ))}
    </Banner>
  );
}

/** Leads back to every round on which the viewer has a draft. It shows them too, since a round's project can be gone. */
export function UnsentDrafts(): VNode {
  const { written } = useDrafts();
  const rounds = [...new Set(written.map(({ candidate }) => candidate))];
  return (
    <>
      <UnsignedDrafts />
      {written.length > 0 && (
        <Banner tone="plain" title={`You have ${count(written.length, 'unsent comment')}`}>
          <p>On {rounds.map((id, index) => [index > 0 && ', ', <IdLink id={id} />])}</p>
          <details>
            <summary>Read or discard</summary>
            {written.map((draft) => (
              <div key={keyOf(draft)} class="quoted">
                {draft.candidate}, <code>{oneLine(placeName(draft))}</code> <DiscardButton draft={draft} />
                <Prose text={draft.body} />
              </div>
            ))}
          </details>
        </Banner>
      )}
    </>
  );
}
