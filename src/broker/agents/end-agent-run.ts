import { type AgentRunId, SERVICE } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import { peopleBehind } from '../authority/audience.js';
import { exercise } from '../authority/authority.js';
import { revokeToken } from '../authority/tokens.js';
import { notify } from '../messages/messages.js';
import type { Instance } from '../settings/business.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { latestAgentRunOf, type AgentRun, agentRunById } from './agent-runs.js';
import { isListed, switchLaunching } from './launch-switches.js';

export interface Ending {
  state: Exclude<AgentRun['state'], 'running'>;
  reason?: string;
  exitCode?: number;
}

/** A launcher hears of each failure. People hear of the first in a row, since a wake is tried again and again. */
function reportFailure(broker: Broker, { seq, id, instance, launchedBy, state, reason }: AgentRun): void {
  const sql = 'SELECT * FROM runs WHERE instance = ? AND seq < ? ORDER BY seq DESC LIMIT 1';
  const previous = broker.one<AgentRun>(sql, instance, seq);
  if (launchedBy === SERVICE && previous?.launchedBy === SERVICE && previous.state === state) return;
  const body = `${id}, a run of ${instance}, failed: ${reason} A person can read its log: landgate runs log ${id}`;
  notify(broker, launchedBy === SERVICE ? peopleBehind(broker.business, instance) : [launchedBy], 'BLOCK', body, {});
}

/** A woken run is brought back by its waiting message. One that was launched by hand may have none. */
function reportInterruption(broker: Broker, { id, instance, launchedBy }: AgentRun): void {
  if (launchedBy === SERVICE) return;
  const body = `${id}, a run of ${instance}, was cut off when the service stopped. To go on: landgate launch ${instance}`;
  notify(broker, [launchedBy], 'BLOCK', body, {});
}

/** Ends the run's token, at which the supervisor kills its processes. The first ending of a run is the one that stands. */
export function stopAgentRun(broker: Broker, actor: string, id: AgentRunId, ending: Ending): void {
  broker.atomically(() => {
    if (agentRunById(broker, id).state !== 'running') return;
    const run = broker.update<AgentRun>('runs', id, ending);
    if (run.token) revokeToken(broker, actor, run.token);
    appendEvent(broker, 'run.ended', actor, id, { instance: run.instance, ...ending });
    if (run.state === 'failed' || run.state === 'timeout') reportFailure(broker, run);
    if (run.state === 'interrupted') reportInterruption(broker, run);
  });
}

/** Frees the instance for its next run. No process of this one may be left. */
export function closeAgentRun(broker: Broker, id: AgentRunId, ending: Ending): void {
  broker.atomically(() => {
    stopAgentRun(broker, SERVICE, id, ending);
    broker.update<AgentRun>('runs', id, { endedAt: now() });
    broker.changes.announce([id]);
  });
}

/** Launching is switched off too, or the next message would bring the instance back with a new token. */
export function revokeAgentRuns(broker: Broker, actor: string, instance: string): void {
  const latest = latestAgentRunOf(broker, instance);
  if (latest) stopAgentRun(broker, actor, latest.id, { state: 'ended', reason: `${actor} revoked ${instance}.` });
  if (isListed(broker, instance)) switchLaunching(broker, actor, false, instance);
}

function runMeant(broker: Broker, { run, instance }: Input<'end_run'>): AgentRun {
  if (run && !instance) return agentRunById(broker, run);
  if (instance && !run) return latestAgentRunOf(broker, instance) ?? notFound('run of', instance, 'See: landgate runs');
  throw new Refusal('invalid-request', 'end_run takes either run or instance.');
}

export function endAgentRun(broker: Broker, caller: Instance, input: Input<'end_run'>): AgentRunId {
  return broker.atomically(() => {
    const { id, instance, role, state } = runMeant(broker, input);
    if (instance === caller.name)
      throw new Refusal('invalid-request', `${id} is your own run.`, { next: 'To stop, end your turn.' });
    if (role === 'assistant' && !caller.person)
      throw new Refusal('people-only', `${id} is an assistant's run, which only a person ends.`);
    exercise(broker, caller, { action: 'role.end', target: instance, decision: input.decision });
    if (state !== 'running')
      throw new Refusal('invalid-request', `${id} is not running: it is ${state}.`, { next: 'Nothing is left to do.' });
    stopAgentRun(broker, caller.name, id, { state: 'ended', reason: input.reason ?? `${caller.name} ended it.` });
    return id;
  });
}
