import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Output, Request } from '../../protocol/operations/operations.js';
import { TRAIL_FORMATS, type TrailFormat } from '../../protocol/trail-formats.js';
import { ActButton } from '../parts/act.js';
import { Card, Select } from '../parts/layout.js';
import { call } from '../service/call.js';
import { count } from '../wording.js';

type Filter = Pick<Request<'read_trail'>, 'inProject' | 'since' | 'until'>;

const PAGE_EVENTS = 1000;

/** Saves nothing until it has every page, so that a file is never cut short. Returns how many events it holds. */
async function download(filter: Filter, format: TrailFormat): Promise<number> {
  const { heading, line } = TRAIL_FORMATS[format];
  const lines: string[] = [];
  let cursor: string | null = null;
  do {
    const page: Output<'read_trail'> = await call('read_trail', { ...filter, limit: PAGE_EVENTS, cursor });
    lines.push(...page.events.map(line));
    cursor = page.cursor;
  } while (cursor !== null);

  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([...heading, ...lines].map((text) => `${text}\n`)));
  link.download = `${['trail', filter.inProject, filter.since, filter.until].filter(Boolean).join('_')}.${format}`;
  link.click();
  URL.revokeObjectURL(link.href);
  return lines.length;
}

export function TrailDownload({ projects }: { projects: string[] }): VNode {
  const [filter, setFilter] = useState<Filter>({});
  const [saved, setSaved] = useState<number>();
  const set = (name: keyof Filter, value: string): void => {
    setFilter({ ...filter, [name]: value || undefined });
    setSaved(undefined);
  };
  const day = (name: 'since' | 'until', label: string): VNode => (
    <label class="select">
      {label}
      <input type="date" max="9999-12-31" onInput={(event) => set(name, event.currentTarget.value)} />
    </label>
  );
  return (
    <Card title="Download the trail">
      <div class="filters">
        <Select
          label="Of project"
          value={filter.inProject ?? ''}
          options={['', ...projects].map((name) => [name, name || 'All'])}
          onPick={(name) => set('inProject', name)}
        />
        {day('since', 'First day')}
        {day('until', 'Last day')}
        {Object.entries(TRAIL_FORMATS).map(([format, { name }]) => (
          <ActButton key={format} act={() => download(filter, format as TrailFormat).then(setSaved)}>
            Download {name}
          </ActButton>
        ))}
      </div>
      <p class="soft" role="status">
        {saved === undefined ? 'Days are in UTC.' : `The file holds ${count(saved, 'event')}.`}
      </p>
    </Card>
  );
}
