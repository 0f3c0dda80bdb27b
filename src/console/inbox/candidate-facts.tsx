import type { VNode } from 'preact';
import type { InboxItem } from '../../protocol/operations/messages.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Badge, toneOf } from '../parts/badge.js';
import { count } from '../wording.js';

export function CandidateFacts({ item: { authors, size, gate, stack = [] } }: { item: InboxItem }): VNode | null {
  if (!authors) return null;
  return (
    <>
      <span>by {authors.join(', ')}</span>
      {size && (
        <span>
          {count(size.files, 'file')}, +{size.added.toLocaleString('en')} −{size.removed.toLocaleString('en')}
        </span>
      )}
      {gate ? (
        <Badge tone={toneOf(gate.state)}>
          gate {gate.state}
          {gate.failedStep && ` at ${oneLine(gate.failedStep)}`}
        </Badge>
      ) : (
        <span>no gate run yet</span>
      )}
      {stack.length > 0 && <span>stacked on {stack.join(', ')}</span>}
    </>
  );
}

export function CandidateNotes({ item: { notes = [] } }: { item: InboxItem }): VNode {
  return (
    <>
      {notes.map(({ kind, message }) => (
        <div key={kind} class="meta">
          <Badge tone="warn">note</Badge>
          <span>{oneLine(message)}</span>
        </div>
      ))}
    </>
  );
}
