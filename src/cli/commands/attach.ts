import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import type { Attached } from '../../client/attach-checkout.js';
import { type Caller, chooseCaller, findCaller } from '../../client/caller.js';
import { checkoutsAround, readIdentity } from '../../client/checkout-identity.js';
import type { AgentClient } from '../../client/client-settings.js';
import { oneLine } from '../../protocol/plain-text.js';
import { command } from '../command.js';
import { facts, type Lines, note, show } from '../output.js';

const CLIENTS = {
  both: ['claude', 'codex'],
  claude: ['claude'],
  codex: ['codex'],
  none: [],
} satisfies Record<string, AgentClient[]>;

interface AttachFlags {
  as?: string;
  role?: string;
  client: keyof typeof CLIENTS;
  checkout?: string;
  claudeHook?: string;
}

function warn(warnings: string[]): void {
  note(warnings.map((warning) => `Warning: ${oneLine(warning)}`));
}

function attachedLines({ path, instance, role, project, remote, settings }: Attached): Lines {
  if (instance === null) {
    return [
      `${path} stays yours. In any other worktree of it, \`landgate attach\` makes a new coder of ${project}.`,
      settings.length > 0 && 'Each worktree that Claude Code creates becomes one by itself: claude --worktree NAME',
      facts({ settings: settings.join(', ') }),
      'To give this checkout itself to an agent: landgate attach --as NAME',
    ];
  }
  return [
    `${path} now acts as ${instance} (${role}) on ${project}.`,
    facts({ 'git remote': remote, settings: settings.join(', ') }),
    'The agent runs `landgate submit` there. Run your own commands outside that checkout.',
  ];
}

async function answerClaudeHook(hookEventName: string): Promise<void> {
  const { adoptClaudeWorktree, briefing } = await import('../../client/claude-worktrees.js');
  const identity = await adoptClaudeWorktree(process.cwd());
  if (!identity) return;
  const answer = { hookSpecificOutput: { hookEventName, additionalContext: briefing(identity, hookEventName) } };
  show(answer, () => JSON.stringify(answer));
}

async function attach(project: string | undefined, flags: AttachFlags): Promise<void> {
  const { as: instance, role, client, checkout, claudeHook } = flags;
  if (claudeHook) return answerClaudeHook(claudeHook);
  const { attachCheckout } = await import('../../client/attach-checkout.js');
  const folder = resolve(checkout ?? '.');
  const caller = (): Caller => {
    // A new worktree may lie inside an attached checkout, and is not the agent's until it is attached itself.
    const [target] = checkoutsAround(folder);
    const own = target && readIdentity(target);
    return checkout && (instance || !own) ? findCaller() : chooseCaller(own, { folder });
  };
  const attached = await attachCheckout(folder, { caller, project, instance, role, clients: CLIENTS[client] });
  show(attached, attachedLines);
  warn(attached.warnings);
}

async function detach({ checkout }: { checkout?: string }): Promise<void> {
  const { detachCheckout } = await import('../../client/detach-checkout.js');
  const outcome = await detachCheckout(resolve(checkout ?? '.'));
  show(outcome, ({ path, detached, instance, ended }) => [
    detached
      ? `${path} is as it was${instance ? `, and no longer acts as ${instance}` : ''}.`
      : `${path} is not attached.`,
    ended && `Its ${instance ? 'token' : 'attach key'} ${ended} is revoked.`,
  ]);
  warn(outcome.warnings);
}

export function register(program: Command): void {
  command(
    program,
    'attach [project]',
    "Give this worktree an agent's instance, credential, MCP settings and stop hook",
    'attach',
    'attach app --as reviewer-1 --role reviewer',
  )
    .option('--as <instance>', 'the instance; it is made if it is missing (default: a new one, named after the folder)')
    .option('--role <role>', 'the role of a new instance (default: coder)')
    .addOption(new Option('--client <name>', 'whose settings to write').choices(Object.keys(CLIENTS)).default('both'))
    .option('--checkout <folder>', 'attach that checkout, from outside it')
    .option('--claude-hook <event>', "for Claude Code's hooks: attach only a worktree that it created")
    .action(attach);

  command(program, 'detach', 'Put this checkout back as it was before attach or up, and end its token', 'detach')
    .option('--checkout <folder>', 'detach that checkout, from outside it')
    .action(detach);
}
