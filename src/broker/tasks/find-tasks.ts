import { foldName } from '../../protocol/fold-name.js';
import type { TaskId } from '../../protocol/ids.js';
import { pastEndOf, startOf } from '../../protocol/moments.js';
import type { Input } from '../../protocol/operations/operations.js';
import type { Broker } from '../store/broker.js';
import { pageOf, seqOf } from '../store/paging.js';
import { authorsSql, type Task, taskById } from './tasks.js';

type Filter = Input<'list_tasks'>;
type Condition = [sql: string, value: string | number | string[] | undefined];

const TASK_OR_ROUND = /^(T-\d+)(?:\/\d+)?$/i;

/** `place` orders the list, and is its cursor. That of a landing is in the trail, since a batch lands at one instant. */
const BY_OPENING = { from: 'tasks', place: 'tasks.seq' };
const BY_LANDING = {
  from: "landings CROSS JOIN tasks ON tasks.id = landings.task AND landings.state = 'landed'",
  place: 'landings.endedSeq',
};

const LAST_DATE = 'coalesce(tasks.endedAt, tasks.openedAt)';

function searchFor(query = ''): Condition {
  const id = TASK_OR_ROUND.exec(query.trim())?.[1];
  if (id) return ['tasks.id = ?', id.toUpperCase()];
  const lacksWord = 'SELECT 1 FROM json_each(?) WHERE NOT instr(folded(tasks.title), value)';
  return [`NOT EXISTS (${lacksWord})`, foldName(query).match(/\S+/g) ?? undefined];
}

function conditionsOf({ state, assignee, author, query, since, until }: Filter): Condition[] {
  return [
    ['tasks.state = ?', state === 'all' ? undefined : state],
    ['tasks.assignee = ?', assignee],
    [`${LAST_DATE} >= ?`, since && startOf(since)],
    [`${LAST_DATE} <= ?`, until && pastEndOf(until)],
    searchFor(query),
    [`? IN (${authorsSql('tasks.id', 'tasks.project')})`, author],
  ];
}

/** A page of these projects' tasks, newest first. Landed ones come in the order of their landings. */
export function findTasks(broker: Broker, projects: string[], filter: Filter): { rows: Task[]; cursor: string | null } {
  const { from, place } = filter.state === 'landed' ? BY_LANDING : BY_OPENING;
  const conditions = [
    [`${place} < ?`, seqOf(filter.cursor)],
    ['tasks.project IN (SELECT value FROM json_each(?))', projects],
    ...conditionsOf(filter),
  ].filter(([, value]) => value !== undefined);
  const sql = `SELECT tasks.id, ${place} AS seq FROM ${from}
    WHERE ${conditions.map(([condition]) => condition).join(' AND ')} ORDER BY ${place} DESC LIMIT ?`;
  const values = conditions.map(([, value]) => value);
  const found = broker.all<{ id: TaskId; seq: number }>(sql, ...values, filter.limit + 1);
  const { rows, cursor } = pageOf(found, filter.limit);
  return { rows: rows.map(({ id }) => taskById(broker, id)), cursor };
}
