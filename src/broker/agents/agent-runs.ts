import type { RunId, TokenId } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { RunView } from '../../protocol/operations/runs.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import { pageOf, seqOf } from '../store/paging.js';
import { switchesView } from './launch-switches.js';

/** A run leaves `running` when its token ends, and has `endedAt` once its processes are gone too. */
export interface Run extends Omit<RunView, 'run'> {
  seq: number;
  id: RunId;
  role: string;
  token: TokenId | null;
  /** The newest message of the record at its start. */
  messageSeq: number;
}

export function runView(run: Run): RunView {
  const { id, instance, project, state, launchedBy, model, exitCode, reason, startedAt, endedAt } = run;
  return { run: id, instance, project, state, launchedBy, model, exitCode, reason, startedAt, endedAt };
}

export function runById(broker: Broker, id: RunId): Run {
  return broker.one('SELECT * FROM runs WHERE id = ?', id) ?? notFound('run', id, 'List them with: landgate runs');
}

export function liveRuns(broker: Broker): Run[] {
  return broker.all('SELECT * FROM runs WHERE endedAt IS NULL');
}

export function latestRunOf(broker: Broker, instance: string): Run | undefined {
  return broker.one('SELECT * FROM runs WHERE instance = ? ORDER BY seq DESC LIMIT 1', instance);
}

export function listRuns(broker: Broker, { instance, state, limit, cursor }: Input<'list_runs'>): Output<'list_runs'> {
  const sql = `SELECT * FROM runs WHERE instance = coalesce(?, instance) AND state = coalesce(?, state) AND seq < ?
    ORDER BY seq DESC LIMIT ?`;
  const page = pageOf(
    broker.all<Run>(sql, instance, state, seqOf(cursor) ?? Number.MAX_SAFE_INTEGER, limit + 1),
    limit,
  );
  return { runs: page.rows.map(runView), cursor: page.cursor, ...switchesView(broker) };
}

/** What to tell the holder of a revoked token, if it was a run's. */
export function endedRunRefusal(broker: Broker, token: TokenId): Refusal | undefined {
  const run = broker.one<Run>('SELECT * FROM runs WHERE token = ?', token);
  if (!run) return undefined;
  const { instance } = run;
  const latest = latestRunOf(broker, instance);
  return latest?.state === 'running' && latest.id !== run.id
    ? new Refusal('not-holder', `${run.id} has ended, and ${latest.id} now holds ${instance}.`, { instance })
    : new Refusal('run-ended', `${run.id} has ended.`, { instance });
}
