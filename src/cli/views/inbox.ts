import type { Output } from '../../protocol/client.js';
import type { InboxItem } from '../../protocol/operations/messages.js';
import { oneLine } from '../../protocol/plain-text.js';
import { indent, type Lines } from '../output.js';
import { flagLines } from './flags.js';
import { ago } from './time.js';

function factsLine({ authors, size, gate, stack = [] }: InboxItem): Lines {
  if (!authors) return undefined;
  const parts = [
    `by ${authors.join(', ')}`,
    size ? `${size.files} file${size.files === 1 ? '' : 's'} +${size.added} -${size.removed}` : 'size not known yet',
    gate
      ? `gate ${gate.state}${gate.failedStep ? ` at step ${gate.failedStep}` : ''} (${gate.run})`
      : 'no gate run yet',
    stack.length > 0 && `stacked on ${stack.join(', ')}`,
  ];
  return oneLine(parts.filter(Boolean).join('; '));
}

export function inboxLines({ items }: Output<'show_inbox'>): Lines {
  if (items.length === 0) return 'Nothing waits on you.';
  return items.map((item) => {
    const { kind, subject, summary, next, at, notes = [] } = item;
    return [
      oneLine(`${subject} (${kind}${at ? `, ${ago(at)}` : ''}): ${summary}`),
      indent([
        flagLines(item, 'brief'),
        factsLine(item),
        notes.map(({ message }) => `Note: ${oneLine(message)}`),
        `Next: ${oneLine(next)}`,
      ]),
    ];
  });
}
