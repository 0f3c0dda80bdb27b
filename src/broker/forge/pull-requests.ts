import type { CommitId, TaskId } from '../../protocol/ids.js';
import type { RefusalBody } from '../../protocol/refusal.js';
import type { PullLink } from '../../protocol/views.js';
import type { Broker, Flag } from '../store/broker.js';
import { type Task, taskById } from '../tasks/tasks.js';
import { recordUpstreamCommits } from './upstream-commits.js';

/** What is stored of a pull request. The migration that makes the table explains its columns. */
export interface PullRecord {
  id: string;
  project: string;
  repository: string;
  number: number;
  url: string;
  account: string;
  identity: string;
  state: 'open' | 'closed' | 'merged';
  draft: Flag;
  seenHead: CommitId | null;
  task: TaskId | null;
  head: CommitId | null;
  refusal: RefusalBody | null;
  pushedAt: number;
  uncounted: string;
  finished: Flag;
  due: Flag;
  marker: string | null;
  comment: number | null;
  shownComment: string | null;
  shownStatus: string | null;
}

type Place = Pick<PullRecord, 'project' | 'repository'>;
type Known = Pick<PullRecord, 'number' | 'identity'>;
type Sighting = Place & Known & Pick<PullRecord, 'url' | 'account' | 'seenHead'>;

/** At whatever address the project had when it was last seen. */
export function findPull(broker: Broker, project: string, { number, identity }: Known): PullRecord | undefined {
  const sql = 'SELECT * FROM pull_requests WHERE project = ? AND number = ? AND identity = ?';
  return broker.one(sql, project, number, identity);
}

/** The head has moved on, and has been neither taken nor refused. */
export function isBehind({ head, seenHead }: PullRecord): boolean {
  return !!seenHead && seenHead !== head;
}

/** Those that are open, and those whose end has yet to be reported. */
export function followedPulls(broker: Broker, { project, repository }: Place): PullRecord[] {
  const sql = `SELECT * FROM pull_requests WHERE project = ? AND repository = ? AND (state = 'open' OR due)
    ORDER BY number`;
  return broker.all(sql, project, repository);
}

/** At whatever address the project had when they were last seen. */
export function openPulls(broker: Broker, project: string): PullRecord[] {
  return broker.all(`SELECT * FROM pull_requests WHERE project = ? AND state = 'open' ORDER BY number`, project);
}

export function insertPull(broker: Broker, fields: Sighting): PullRecord {
  return broker.insert<PullRecord>('pull_requests', { ...fields, state: 'open' });
}

export function updatePull(broker: Broker, { id }: Pick<PullRecord, 'id'>, fields: Partial<PullRecord>): PullRecord {
  return broker.update<PullRecord>('pull_requests', id, fields);
}

export function openTaskOfPull(broker: Broker, record: PullRecord): Task | undefined {
  const task = record.task && taskById(broker, record.task);
  return task?.state === 'open' ? task : undefined;
}

export function pullOfTask(broker: Broker, task: TaskId): PullRecord | undefined {
  const sql = 'SELECT * FROM pull_requests WHERE id = (SELECT pull FROM pull_tasks WHERE task = ?)';
  return broker.one(sql, task);
}

export function pullLinkOf(broker: Broker, task: TaskId): PullLink | undefined {
  return broker.one(
    'SELECT number, url, author FROM pull_tasks JOIN pull_requests ON id = pull WHERE pull_tasks.task = ?',
    task,
  );
}

/** A verdict that was given at the forge is for one commit, and is carried to no other. */
export function isFromForge(broker: Broker, verdict: { seq: number }): boolean {
  return !!broker.one('SELECT 1 FROM pull_reviews WHERE verdict = ?', verdict.seq);
}

export function isRound(broker: Broker, project: string, commit: string): boolean {
  const sql =
    'SELECT 1 FROM candidates CROSS JOIN tasks ON tasks.id = task WHERE candidates."commit" = ? AND project = ?';
  return !!broker.one(sql, commit, project);
}

export function isLandedRound(broker: Broker, project: string, commit: string): boolean {
  const sql = `SELECT 1 FROM candidates CROSS JOIN tasks ON tasks.id = task
    WHERE candidates."commit" = ? AND candidate = candidates.id AND state = 'landed' AND project = ?`;
  return !!broker.one(sql, commit, project);
}

export function linkPull(broker: Broker, pull: PullRecord, author: string, task: TaskId, head: CommitId): PullRecord {
  return broker.atomically(() => {
    broker.run('INSERT OR IGNORE INTO pull_tasks VALUES (?, ?, ?)', task, pull.id, author);
    return updatePull(broker, pull, { task, head, refusal: null, finished: 0 });
  });
}

/** Who opened a pull request or pushed to it. */
export interface Bringers {
  names: string[];
  /** Those of them who are people here. */
  people: string[];
  /** Whether they are all known, and nobody else can have pushed. */
  known: boolean;
}

/**
 * `commits` are what the pull request brings, newest first. Those that the record has already stay whose they were, or a
 * stranger could spoil any work by building on it. A person is an author of the head, whoever brought that first.
 */
export function recordPullCommits(broker: Broker, project: string, commits: CommitId[], by: Bringers): void {
  const unrecorded = `SELECT value FROM json_each(?)
    WHERE NOT EXISTS (SELECT 1 FROM pushers WHERE project = ? AND "commit" = value)`;
  const attribute = (table: string, some: CommitId[], name: string): number =>
    broker.run(`INSERT OR IGNORE INTO ${table} SELECT ?, value, ? FROM json_each(?)`, project, name, some);
  broker.atomically(() => {
    const fresh = broker.column<CommitId>(unrecorded, commits, project);
    if (!by.known) recordUpstreamCommits(broker, project, fresh);
    for (const name of by.names) {
      attribute('pushers', by.people.includes(name) ? [...fresh, ...commits.slice(0, 1)] : fresh, name);
      attribute('pull_commits', fresh, name);
    }
  });
}
