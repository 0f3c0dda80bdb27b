import { type Command, Option } from 'commander';
import type { Output } from '../../protocol/client.js';
import { HUMAN } from '../../protocol/ids.js';
import { command, decisionOption, repeated, type UsingDecision } from '../command.js';
import { facts, type Lines, listing, note, show } from '../output.js';
import { call, perform } from '../service.js';
import { madeForOthersLines, tokenLines } from '../views/tokens.js';

function instanceLines({ instances, arbiters }: Output<'list_instances'>): Lines {
  const rows = instances.map(({ name, role, inUse, builtin, model, owner, admin, projects, left, accounts }) => [
    name,
    role === HUMAN ? `${role} (${admin ? 'administrator' : 'member'})` : role,
    builtin ? 'built in' : inUse ? 'yes' : left ? 'left' : 'no',
    Object.entries(arbiters)
      .flatMap(([domain, arbiter]) => (arbiter === name ? [domain] : []))
      .join(', '),
    model,
    owner,
    projects && (projects.join(', ') || 'none'),
    accounts.join(', '),
  ]);
  return listing(
    ['INSTANCE', 'ROLE', 'IN USE', 'ARBITER', 'MODEL', 'OWNER', 'ONLY SEES', 'ACCOUNTS'],
    rows,
    'There is no instance.',
  );
}

interface Standing {
  admin?: true;
  member?: true;
  project?: string[];
  allProjects?: true;
  owner?: string | false;
  account?: string[] | false;
  back?: true;
}

function setInstance(instance: string, options: Standing): Promise<void> {
  const { admin, member, project, allProjects, owner, account, back } = options;
  const accounts = account === false ? [] : account;
  const change = { admin: member ? false : admin, projects: allProjects ? null : project, accounts, back };
  return perform('set_instance', { instance, ...change, owner: owner === false ? null : owner }, (now) => [
    `Changed ${instance}.`,
    facts({
      standing: now.admin && 'administrator',
      owner: now.owner,
      accounts: now.accounts.join(', '),
      sees: now.projects ? now.projects.join(', ') || 'no project' : 'every project',
      'tokens ended': now.tokens.join(', '),
    }),
    madeForOthersLines(instance, now.madeForOthers),
    back && `Next: landgate person link ${instance}`,
  ]);
}

function registerInstance(program: Command): void {
  const instance = command(program, 'instance', 'Add, list, change and revoke the holders of roles', 'instance list');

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

  command(
    instance,
    'set <name>',
    "Change a person's standing or accounts, the projects that an instance sees, or an agent's owner",
    'instance set lead --admin',
    'instance set guest --project app --project docs',
    'instance set coder-2 --owner lead',
    'instance set lead --account lead@github.com',
  )
    .addOption(new Option('--admin', 'make the person an administrator, with no limits').conflicts('member'))
    .option('--member', 'make the person a member')
    .option('--project <name>', 'it sees only this project; repeat for more', repeated)
    .addOption(new Option('--all-projects', 'it sees every project').conflicts('project'))
    .option('--owner <person>', 'who answers for the agent')
    .option('--no-owner', 'nobody does')
    .option('--account <login@host>', 'who the person is at a forge; repeat to give all of them', repeated)
    .option('--no-account', 'the person is nobody at any forge')
    .option('--back', 'the person had left, and is back')
    .action(setInstance);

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
    .option('--expires <when>', 'a span such as 30d, a day or a time (default: never)')
    .action(async (instance: string, options: { label?: string; expires?: string }) => {
      const made = await call('create_token', { instance, ...options });
      show(made, () => made.token);
      note(`This is ${made.id}, for ${made.instance}. It is not shown again. Use it as LANDGATE_TOKEN.`);
      if (made.expiresAt) note(`It expires at ${made.expiresAt}.`);
    });

  command(token, 'list [instance]', 'List tokens, with who made each and its last use', 'token list coder').action(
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
