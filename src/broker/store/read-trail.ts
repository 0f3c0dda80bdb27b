import { normalizeId } from '../../protocol/ids.js';
import { pastEndOf, startOf } from '../../protocol/moments.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { maySee } from '../authority/sight.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from './broker.js';
import { pageOf, seqOf } from './paging.js';
import { type StoredEvent, trailHead } from './trail.js';

/** The kinds that a filter means: each one that it lists, or the members of that family. */
function kindsMatching(broker: Broker, filter: string): string[] {
  // Steps through the index from one kind to the next, where DISTINCT would read every event of the family.
  const sql = `WITH RECURSIVE kinds (kind) AS (
      SELECT min(kind) FROM events UNION ALL
      SELECT (SELECT min(kind) FROM events WHERE kind > kinds.kind) FROM kinds WHERE kind IS NOT NULL
    ) SELECT kind FROM kinds WHERE kind IS NOT NULL`;
  const listed = filter.split(',').map((one) => one.trim());
  return broker.column<string>(sql).filter((kind) => listed.some((one) => kind === one || kind.startsWith(`${one}.`)));
}

/**
 * What an instance with `limits.projects` reads: its own refusals, which hold only what it was told; the events of its
 * projects; and, of the events that concern no project, its own acts. A changed business file can hold anything, and so can
 * what another was told of a fault in it.
 */
const VISIBLE = `(actor = ? AND kind = 'action.refused' OR events.subject IS NOT 'business.json'
  AND (kind != 'action.refused' OR events.body ->> 'code' IS NOT 'invalid-business') AND coalesce(
  (SELECT min(sees(?, project, NULL)) FROM event_projects WHERE event_projects.seq = events.seq), actor = ?))`;

/** Where a subject is looked up. The second has the events that name a project only by an id, such as a refusal on its task. */
const INDEXES = [
  ['event_subjects', 'subject'],
  ['event_projects', 'project'],
] as const;

const IN_PROJECT = 'EXISTS (SELECT 1 FROM event_projects AS own WHERE own.seq = events.seq AND own.project = ?)';

/** The first and the last time that count. Times are compared as text. */
function periodOf({ since, until }: Input<'read_trail'>): [string, string] {
  const [first, last] = [since ? startOf(since) : '0000', until ? pastEndOf(until) : '9999-13'];
  if (last < first) throw new Refusal('invalid-request', `until (${until}) is before since (${since}).`);
  return [first, last];
}

export function readTrail(
  broker: Broker,
  viewer: Pick<Instance, 'name' | 'projects'>,
  input: Input<'read_trail'>,
): Output<'read_trail'> {
  const { inProject, actor, newestFirst, limit } = input;
  const subject = input.subject || inProject;
  const period = periodOf(input);
  const head = trailHead(broker).seq;
  const from = seqOf(input.cursor) ?? (newestFirst ? head + 1 : 0);
  const selectIn = ([index, column]: (typeof INDEXES)[number], kind?: string): StoredEvent[] => {
    const filters = { [`${index}.${column}`]: subject && normalizeId(subject), actor, kind };
    const given = Object.entries(filters).filter(([, value]) => value);
    const [source, seq] = subject ? [`${index} CROSS JOIN events USING (seq)`, `${index}.seq`] : ['events', 'seq'];
    const where = [`${seq} ${newestFirst ? '<' : '>'} ?`, ...given.map(([name]) => `${name} = ?`)].join(' AND ');
    const [within, project] = inProject ? [IN_PROJECT, [inProject]] : ['1', []];
    const [sight, names] = viewer.projects ? [VISIBLE, [viewer.name, viewer.name, viewer.name]] : ['1', []];
    const sql = `SELECT events.* FROM ${source} WHERE ${where} AND at BETWEEN ? AND ? AND ${within} AND ${sight}
      ORDER BY ${seq} ${newestFirst ? 'DESC' : ''} LIMIT ?`;
    return broker.all(sql, from, ...given.map(([, value]) => value), ...period, ...project, ...names, limit + 1);
  };
  const select = (kind?: string): StoredEvent[] => {
    // Else a viewer's own refusals would show which ids belong to a hidden project.
    if (inProject && !maySee(viewer, inProject)) return [];
    const events = INDEXES.slice(0, subject && maySee(viewer, subject) ? 2 : 1).flatMap((index) =>
      selectIn(index, kind),
    );
    return [...new Map(events.map((event) => [event.seq, event])).values()];
  };
  const found = input.kind ? kindsMatching(broker, input.kind).flatMap(select) : select();
  const { rows, cursor } = pageOf(
    found.sort((a, b) => (newestFirst ? b.seq - a.seq : a.seq - b.seq)),
    limit,
  );
  const events = rows.map((event) => ({ ...event, body: JSON.parse(event.body) }));
  return { events, cursor, last: newestFirst || cursor === null ? String(head) : cursor };
}

/** The place in the trail of the latest event that is found under the subject, or 0. */
export function latestEventAbout(broker: Broker, subject: string): number {
  return broker.column<number | null>('SELECT max(seq) FROM event_subjects WHERE subject = ?', subject)[0] ?? 0;
}
