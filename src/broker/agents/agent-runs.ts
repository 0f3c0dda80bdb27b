import type { AgentRunId, TokenId } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import type { AgentRunView } from '../../protocol/operations/runs.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { seenBy } from '../authority/belongings.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { pageOf, seqOf } from '../store/paging.js';
import { switchesView } from './launch-switches.js';

/** A run leaves `running` when its token ends, and has `endedAt` once its processes are gone too. */
export interface AgentRun extends Omit<AgentRunView, 'run'> {
  seq: number;
  id: AgentRunId;
  role: string;
  token: TokenId | null;
  /** The newest message of the record at its start. */
  messageSeq: number;
}

export function agentRunView(run: AgentRun): AgentRunView {
  const { id, instance, project, state, launchedBy, model, exitCode, reason, startedAt, endedAt } = run;
  return { run: id, instance, project, state, launchedBy, model, exitCode, reason, startedAt, endedAt };
}

export function agentRunById(broker: Broker, id: AgentRunId): AgentRun {
  return broker.one('SELECT * FROM runs WHERE id = ?', id) ?? notFound('run', id, 'List them with: landgate runs');
}

export function liveAgentRuns(broker: Broker): AgentRun[] {
  return broker.all('SELECT * FROM runs WHERE endedAt IS NULL');
}

export function latestAgentRunOf(broker: Broker, instance: string): AgentRun | undefined {
  return broker.one('SELECT * FROM runs WHERE instance = ? ORDER BY seq DESC LIMIT 1', instance);
}

export function listAgentRuns(
  broker: Broker,
  viewer: Instance,
  { instance, state, limit, cursor }: Input<'list_runs'>,
): Output<'list_runs'> {
  const sql = `SELECT * FROM runs WHERE instance = coalesce(?, instance) AND state = coalesce(?, state) AND seq < ?
    AND ${seenBy('?', 'runs.id')} ORDER BY seq DESC LIMIT ?`;
  const page = pageOf(
    broker.all<AgentRun>(sql, instance, state, seqOf(cursor) ?? Number.MAX_SAFE_INTEGER, viewer.name, limit + 1),
    limit,
  );
  return { runs: page.rows.map(agentRunView), cursor: page.cursor, ...switchesView(broker, viewer) };
}

/** What to tell the holder of a revoked token, if it was a run's. */
export function endedAgentRunRefusal(broker: Broker, token: TokenId): Refusal | undefined {
  const run = broker.one<AgentRun>('SELECT * FROM runs WHERE token = ?', token);
  if (!run) return undefined;
  const { instance } = run;
  const latest = latestAgentRunOf(broker, instance);
  return latest?.state === 'running' && latest.id !== run.id
    ? new Refusal('not-holder', `${run.id} has ended, and ${latest.id} now holds ${instance}.`, { instance })
    : new Refusal('run-ended', `${run.id} has ended.`, { instance });
}
