import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { chooseCaller, findCaller } from '../../client/caller.js';
import { checkoutsAround, readIdentity } from '../../client/checkout-identity.js';
import type { AgentClient } from '../../client/mcp-settings.js';
import { connect } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { facts, note, show } from '../output.js';

const CLIENTS = {
  both: ['claude', 'codex'],
  claude: ['claude'],
  codex: ['codex'],
  none: [],
} satisfies Record<string, AgentClient[]>;

interface AttachFlags {
  as: string;
  role?: string;
  client: keyof typeof CLIENTS;
  checkout?: string;
}

async function attach(project: string, { as: instance, role, client, checkout }: AttachFlags): Promise<void> {
  const { attachCheckout } = await import('../../client/attach-checkout.js');
  const folder = resolve(checkout ?? '.');
  // A new worktree may lie inside an attached checkout, and is not the agent's until it is attached itself.
  const [target] = checkoutsAround(folder);
  const connection = checkout ? findCaller() : chooseCaller(target && readIdentity(target));
  const options = { connection, project, instance, role, clients: CLIENTS[client] };
  const attached = await attachCheckout(connect(connection), folder, options);
  show(attached, () => [
    `${attached.path} now acts as ${attached.instance} (${attached.role}) on ${attached.project}.`,
    facts({ 'git remote': attached.remote, 'MCP settings': attached.settings.join(', ') }),
    'The agent runs `landgate submit` there. Run your own commands outside that checkout.',
  ]);
  note(attached.warnings.map((warning) => `Warning: ${oneLine(warning)}`));
}

export function register(program: Command): void {
  command(
    program,
    'attach <project>',
    "Give this checkout or worktree an agent's instance, credential and MCP settings",
    'attach app --as coder-1',
  )
    .requiredOption('--as <instance>', 'the instance; it is made if it is missing')
    .option('--role <role>', 'the role of a new instance (default: coder)')
    .addOption(
      new Option('--client <name>', 'whose MCP settings to write').choices(Object.keys(CLIENTS)).default('both'),
    )
    .option('--checkout <folder>', 'attach that checkout, from outside it')
    .action(attach);
}
