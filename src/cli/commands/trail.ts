import { type Command, Option } from 'commander';
import type { Output } from '../../protocol/client.js';
import { normalizeId } from '../../protocol/ids.js';
import type { TrailEvent } from '../../protocol/operations/trail.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { TRAIL_FORMATS, type TrailFormat } from '../../protocol/trail-formats.js';
import { command, integer } from '../command.js';
import { note, print, show, wantsJson } from '../output.js';
import { eachPage } from '../paging.js';
import { call } from '../service.js';

type Page = Output<'read_trail'>;

interface TrailOptions {
  project?: string;
  actor?: string;
  kind?: string;
  since?: string;
  until?: string;
  format?: TrailFormat;
  last?: number;
  follow?: boolean;
}

const PAGE_EVENTS = 1000;
const SHOWN_VALUE = 120;

function valueText(value: unknown): string {
  if (typeof value === 'string' && /^[0-9a-f]{40}$/.test(value)) return value.slice(0, 7);
  const text = typeof value === 'string' && /^[\w./:@-]+$/.test(value) ? value : JSON.stringify(value);
  return text.length > SHOWN_VALUE ? `${text.slice(0, SHOWN_VALUE)}…` : text;
}

function eventLine({ at, kind, actor, subject, body }: TrailEvent): string {
  const details = Object.entries(body).flatMap(([key, value]) => (value === null ? [] : `${key}=${valueText(value)}`));
  const columns = [`${at.slice(0, 19)}Z`, actor.padEnd(12), kind.padEnd(20), oneLine(subject ?? '-').padEnd(6)];
  return `${columns.join('  ')}  ${oneLine(details.join(' '))}`.trimEnd();
}

async function trail(given: string | undefined, options: TrailOptions): Promise<void> {
  const { project, actor, kind, since, until, format, last, follow } = options;
  if (format && wantsJson)
    throw new Refusal('invalid-request', '--format and --json both say how to print.', { next: 'Give only one.' });
  const { heading, line } = format ? TRAIL_FORMATS[format] : { heading: [], line: eventLine };
  const filter = {
    subject: given && normalizeId(given),
    inProject: project,
    actor,
    kind,
    since,
    until,
    limit: PAGE_EVENTS,
  };
  const read = (cursor: string | null): Promise<Page> => call('read_trail', { ...filter, cursor });
  let end = '';
  const showPage = (page: Page): void => {
    if (!end) print(heading);
    if (!end && !follow && page.events.length === 0) note('No event matches.');
    show(page, ({ events }) => events.map(line));
    end = page.last;
  };

  if (last !== undefined) {
    const newest = await call('read_trail', { ...filter, newestFirst: true, limit: last });
    showPage({ ...newest, events: newest.events.toReversed(), cursor: null });
  } else if (wantsJson) {
    const pages: Page[] = [];
    for await (const page of eachPage(read)) pages.push(page);
    showPage({ events: pages.flatMap(({ events }) => events), cursor: null, last: pages.at(-1)?.last ?? '0' });
  } else for await (const page of eachPage(read)) showPage(page);

  while (follow) {
    const page = await call('read_trail', { ...filter, cursor: end, wait: true });
    if (page.events.length > 0) showPage(page);
  }
}

export function register(program: Command): void {
  command(
    program,
    'trail [subject]',
    'Show what happened to a task, decision, project or instance, refusals included',
    'trail T-1',
    'trail --kind action.refused --follow',
    'trail --project app --since 2030-01-01 --until 2030-03-31 --format csv',
  )
    .option('--project <name>', 'only what concerns this project')
    .option('--actor <instance>', 'only what this instance did')
    .option('--kind <kind>', 'such as action.refused; or a family, such as landing; or several, with commas')
    .option('--since <when>', 'from this day in UTC, this time, or this span back, such as 3d')
    .option('--until <when>', 'up to then; a day counts in full')
    .addOption(
      new Option('--format <format>', 'print every field of each event, for another program').choices(
        Object.keys(TRAIL_FORMATS),
      ),
    )
    .option('-n, --last <n>', 'only the latest events', integer)
    .option('-f, --follow', 'keep printing new events; with --json, one output a line')
    .action(trail);
}
