import type { Command } from 'commander';
import type { Action } from '../../protocol/actions.js';
import type { Output } from '../../protocol/client.js';
import { command } from '../command.js';
import { facts, indent, type Lines, table } from '../output.js';
import { perform } from '../service.js';
import { explainedTaskLines } from '../views/rules.js';

function roleLines(role: Output<'list_roles'>['roles'][number]): Lines {
  return [
    role.name,
    facts({
      'at once': role.withinRole.join(', ') || 'nothing',
      'with a decision': role.crossRole.join(', '),
      tools: role.tools.join(', ') || 'none',
      network: role.network,
      credentials: role.credentials.join(', '),
      'sends to': role.messaging?.sendTo.join(', '),
      'hears from': role.messaging?.receiveFrom.join(', '),
    }),
    role.contract !== undefined && ['', role.contract.trimEnd()],
  ];
}

function explanationLines(answer: Output<'explain_action'>): Lines {
  const routes = answer.routes.map(({ domain, cited, route, rule, reason }) => [
    domain,
    cited ? 'citing the spec' : 'uncited',
    route ? `goes to ${route}` : 'is refused',
    `${reason} (${rule})`,
  ]);
  return [
    `${answer.action} is ${answer.classification} for ${answer.instance} (${answer.rule}).`,
    answer.reason,
    routes.length > 0 && ['A raise:', indent(table(routes))],
  ];
}

export function register(program: Command): void {
  command(
    program,
    'roles [role]',
    'Show who can do what; name a role for its contract',
    'roles',
    'roles reviewer',
  ).action((role: string | undefined) => perform('list_roles', { role }, ({ roles }) => roles.map(roleLines)));

  command(
    program,
    'explain <task-or-instance> [action] [target]',
    'Say why a rule did or did not take a task; or what decides an action, and where a raise would go',
    'explain T-1',
    'explain merge-gate git.merge.protected T-1',
  ).action((subject: string, action: Action | undefined, target: string | undefined, _options, self: Command) => {
    if (action) return perform('explain_action', { instance: subject, action, target }, explanationLines);
    if (!/^T-\d+$/i.test(subject)) self.error("error: missing required argument 'action', or name a task such as T-1");
    return perform('explain_task', { task: subject }, explainedTaskLines);
  });
}
