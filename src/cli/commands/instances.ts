import type { Command } from 'commander';
import type { Output } from '../../protocol/client.js';
import { HUMAN } from '../../protocol/ids.js';
import { command, decisionOption, type UsingDecision } from '../command.js';
import { type Lines, listing, note, show } from '../output.js';
import { call, perform } from '../service.js';
import { ago } from '../views/time.js';

function instanceLines({ instances, arbiters }: Output<'list_instances'>): Lines {
  const rows = instances.map(({ name, role, inUse, builtin, model, owner, admin, projects }) => [
    name,
    role === HUMAN ? `${role} (${admin ? 'administrator' : 'member'})` : role,
    builtin ? 'built in' : inUse ? 'yes' : 'no',
    Object.entries(arbiters)
      .flatMap(([domain, arbiter]) => (arbiter === name ? [domain] : []))
      .join(', '),
    model,
    owner,
    projects && (projects.join(', ') || 'none'),
  ]);
  return listing(
    ['INSTANCE', 'ROLE', 'IN USE', 'ARBITER', 'MODEL', 'OWNER', 'ONLY SEES'],
    rows,
    'There is no instance.',
  );
}

function tokenLines({ tokens }: Output<'list_tokens'>): Lines {
  const rows = tokens.map(({ id, instance, createdAt, revokedAt, label, project, codersLeft }) => [
    id,
    instance,
    revokedAt ? 'revoked' : 'live',
    ago(createdAt),
    project ? `attach key of ${project}, ${codersLeft} coders left: ${label}` : label,
  ]);
  return listing(['TOKEN', 'INSTANCE', 'STATE', 'MADE', 'LABEL'], rows, 'There is no token.');
}

function registerInstance(program: Command): void {
  const instance = command(program, 'instance', 'Add, list and revoke the holders of roles', 'instance list');

  command(instance, 'add <name> [role]', 'Add a named holder of a role', 'instance add coder-2 coder')
    .option('--role <role>', 'the role, if it is not given as an argument')
    .addOption(decisionOption())
    .action((name: string, given: string | undefined, options: UsingDecision & { role?: string }, self: Command) => {
      const role = given ?? options.role ?? self.error("error: missing required argument 'role'");
      return perform('add_instance', { name, role, decision: options.decision }, () => [
        `Added ${name}, with the role ${role}.`,
        `Next: landgate token create ${name}`,
      ]);
    });

  command(instance, 'list', 'List instances and arbiters', 'instance list').action(() =>
    perform('list_instances', {}, instanceLines),
  );

  command(instance, 'revoke <name>', 'End every token and run of an instance', 'instance revoke coder-2')
    .option('--reason <text>', 'why')
    .addOption(decisionOption())
    .action((name: string, options: UsingDecision & { reason?: string }) =>
      perform(
        'revoke_instance',
        { instance: name, ...options },
        ({ tokens }) => `Revoked ${name}. Tokens ended: ${tokens.join(', ') || 'none'}.`,
      ),
    );

  command(instance, 'model <name> <model>', "Change the model of an instance's runs", 'instance model coder-2 sonnet')
    .addOption(decisionOption())
    .action((name: string, model: string, options: UsingDecision) =>
      perform('set_model', { instance: name, model, ...options }, () => `${name} now runs ${model}.`),
    );
}

function registerToken(program: Command): void {
  const token = command(program, 'token', 'Make, list and revoke tokens', 'token create coder');

  command(token, 'create <instance>', 'Make a token and print it, once', 'token create coder --label laptop')
    .option('--label <text>', 'what it is for')
    .action(async (instance: string, options: { label?: string }) => {
      const made = await call('create_token', { instance, ...options });
      show(made, () => made.token);
      note(`This is ${made.id}, for ${made.instance}. It is not shown again. Use it as LANDGATE_TOKEN.`);
    });

  command(token, 'list [instance]', 'List the ids and states of tokens', 'token list coder').action(
    (instance: string | undefined) => perform('list_tokens', { instance }, tokenLines),
  );

  command(token, 'revoke <id>', 'End one token', 'token revoke K-3').action((id: string) =>
    perform('revoke_token', { id }, (ended) => `${ended.id}, a token of ${ended.instance}, is revoked.`),
  );
}

export function register(program: Command): void {
  registerInstance(program);
  registerToken(program);
}
