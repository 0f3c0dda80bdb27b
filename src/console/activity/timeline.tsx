import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { TrailEvent } from '../../protocol/operations/trail.js';
import { printable } from '../../protocol/plain-text.js';
import { Mark } from '../parts/badge.js';
import { IdLink, Prose } from '../parts/inline.js';
import { Empty, More, Pending } from '../parts/layout.js';
import { call } from '../service/call.js';
import { usePaged } from '../service/use-query.js';
import { describeEvent } from './describe-event.js';

function dayOf(event?: TrailEvent): string | undefined {
  return event && new Date(event.at).toLocaleDateString('en', { dateStyle: 'full' });
}

function Event({ event }: { event: TrailEvent }): VNode {
  const [open, setOpen] = useState(false);
  const { tone, did, subject, code, detail } = describeEvent(event);
  return (
    <div class="event">
      <time dateTime={event.at}>{new Date(event.at).toLocaleTimeString('en-GB')}</time>
      <Mark tone={tone} />
      <div class="grow">
        <strong>{event.actor}</strong> {did} {subject && <IdLink id={subject} />} {code && <code>{code}</code>}
        {detail && <Prose text={detail} />}
        {open && <pre class="log">{printable(JSON.stringify(event, null, 2))}</pre>}
      </div>
      <button
        type="button"
        class="quiet small"
        aria-expanded={open}
        title="Show the record"
        onClick={() => setOpen(!open)}
      >
        #{event.seq}
      </button>
    </div>
  );
}

export function Timeline({
  filter,
}: {
  filter: { inProject?: string; subject?: string; actor?: string; kind?: string };
}): VNode {
  const trail = usePaged(JSON.stringify(filter), async (cursor, signal) => {
    const page = await call('read_trail', { ...filter, newestFirst: true, limit: 100, cursor }, signal);
    return { items: page.events, cursor: page.cursor };
  });
  const events = trail.data;
  if (!events) return <Pending query={trail} />;
  if (events.length === 0) {
    return (
      <Empty icon="activity" title="No event matches">
        <p>Loosen a filter. Every push, verdict, decision, landing and refusal is recorded here.</p>
      </Empty>
    );
  }
  return (
    <>
      <ol class="timeline card">
        {events.map((event, index) => (
          <li key={event.seq}>
            {dayOf(event) !== dayOf(events[index - 1]) && <div class="day">{dayOf(event)}</div>}
            <Event event={event} />
          </li>
        ))}
      </ol>
      <More onClick={trail.more} />
    </>
  );
}
