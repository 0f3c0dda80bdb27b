import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { instanceIn } from '../authority/audience.js';
import { exercise } from '../authority/authority.js';
import { projectsSeenBy, seesAllOf } from '../authority/sight.js';
import { type Instance, instanceNamed } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { latestAgentRunOf, type AgentRun } from './agent-runs.js';
import { requireLaunchable } from './launch-switches.js';

function usualProject(broker: Broker, instance: Instance): string | undefined {
  const { name, settings } = instance;
  const sql = `SELECT project FROM messages JOIN tasks ON tasks.id = about ->> 'task'
    WHERE recipient = ? AND ackedAt IS NULL ORDER BY messages.seq LIMIT 1`;
  const projects = projectsSeenBy(broker.business, instance);
  const choices = [settings.project, ...broker.column<string>(sql, name), projects.length === 1 ? projects[0] : ''];
  return choices.find((project) => project && projects.includes(project));
}

/** Records a run. The supervisor hears the event, and starts its program. */
export function startAgentRun(broker: Broker, launchedBy: string, instance: Instance, project?: string): AgentRun {
  const { name, role, settings } = instance;
  requireLaunchable(broker, name);
  const latest = latestAgentRunOf(broker, name);
  if (latest && !latest.endedAt)
    throw new Refusal('instance-running', `${name} is already at work, as ${latest.id}.`, { run: latest.id });
  return broker.atomically(() => {
    const run = broker.insert<AgentRun>('runs', {
      instance: name,
      role: role.name,
      project: project === undefined ? usualProject(broker, instance) : projectNamed(broker, project).name,
      model: settings.model,
      launchedBy,
      messageSeq: broker.column('SELECT coalesce(max(seq), 0) FROM messages')[0],
      startedAt: now(),
    });
    appendEvent(broker, 'run.started', launchedBy, run.id, { instance: name });
    return run;
  });
}

export function launchAgent(
  broker: Broker,
  caller: Instance,
  { instance, project, decision }: Input<'launch'>,
): AgentRun {
  return broker.atomically(() => {
    exercise(broker, caller, { action: 'role.launch', target: instance, decision });
    const agent = project ? instanceIn(broker.business, instance, project) : instanceNamed(broker.business, instance);
    if (!seesAllOf(caller, agent))
      throw new Refusal('admin-only', `${instance} sees projects that ${caller.name} does not.`);
    return startAgentRun(broker, caller.name, agent, project);
  });
}
