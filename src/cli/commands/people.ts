import type { Command } from 'commander';
import type { Output } from '../../protocol/client.js';
import { command, repeated } from '../command.js';
import { facts, type Lines, listing, note, show } from '../output.js';
import { call, perform } from '../service.js';
import { madeForOthersLines } from '../views/tokens.js';

interface Lifetimes {
  expires?: string;
  accessUntil?: string;
}

function withLifetimes(target: Command): Command {
  return target
    .option('--expires <when>', 'when the link stops working: a span, a day or a time (default: 7d)')
    .option('--access-until <when>', 'when the token that it gives expires (default: never)');
}

function showInvitation(invitation: Output<'create_invitation'>): void {
  const { id, instance, url, expiresAt } = invitation;
  show(invitation, () => url);
  note([
    `This link lets one browser or terminal in as ${instance}, once, until ${expiresAt}.`,
    `Open it, or paste it into: landgate login. To withdraw it: landgate token revoke ${id}`,
    /^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])[:/]/.test(url) &&
      'Its address works only on this machine. For others, start the service with --public-url.',
  ]);
}

function leavingLines(left: Output<'remove_person'>): Lines {
  const { instance, to, madeForOthers, tasksLeft, objections } = left;
  return [
    `${instance} has left.`,
    facts({
      'tokens ended': left.tokens.join(', ') || 'none',
      'agents ended': left.agents.join(', '),
      [`tasks for ${to}`]: left.tasks.join(', '),
      'reviews passed on': left.reviews.join(', '),
    }),
    objections.length > 0 &&
      `A request for changes still stands on ${objections.join(', ')}. To lift one: landgate review dismiss TASK REVIEWER --reason TEXT`,
    tasksLeft.map(({ task, message }) => `${task} was not handed on: ${message} Run this command again later.`),
    madeForOthersLines(instance, madeForOthers),
  ];
}

function registerPerson(program: Command): void {
  const person = command(program, 'person', 'Let people join and leave', 'person invite lead');

  withLifetimes(
    command(
      person,
      'invite <name>',
      'Add a person, and print the link by which they join',
      'person invite lead',
      'person invite guest --project app --access-until 30d',
    )
      .option('--admin', 'as an administrator (default: a member)')
      .option('--project <name>', 'they see only this project; repeat for more', repeated),
  ).action(async (name: string, { project, ...options }: Lifetimes & { admin?: true; project?: string[] }) =>
    showInvitation(await call('invite_person', { name, projects: project, ...options })),
  );

  withLifetimes(
    command(
      person,
      'link [name]',
      'Print a new link for a person who is already here (default: you)',
      'person link lead',
    ),
  ).action(async (instance: string | undefined, options: Lifetimes) =>
    showInvitation(await call('create_invitation', { instance, ...options })),
  );

  command(
    person,
    'remove <name>',
    "End a person's access and agents, and hand on their work",
    'person remove guest --to lead',
  )
    .option('--to <instance>', 'who gets their tasks (default: you)')
    .option('--reason <text>', 'why')
    .action((instance: string, options: { to?: string; reason?: string }) =>
      perform('remove_person', { instance, ...options }, leavingLines),
    );
}

function registerGroup(program: Command): void {
  const group = command(program, 'group', 'Set the groups that review rules and CODEOWNERS name', 'group list');

  command(group, 'list', 'List groups and their members', 'group list').action(async () => {
    const { groups } = await call('list_instances', {});
    const rows = Object.entries(groups).map(([name, members]) => [name, members.join(', ') || 'none']);
    show({ groups }, () => listing(['GROUP', 'MEMBERS'], rows, 'There is no group.'));
  });

  command(
    group,
    'set <name> [members...]',
    'Make a group, or replace its members',
    'group set payments lead lead-2',
  ).action((name: string, members: string[]) =>
    perform('set_group', { group: name, members }, (set) => `${name} now has: ${set.members?.join(', ') || 'nobody'}.`),
  );

  command(group, 'remove <name>', 'Remove a group', 'group remove payments').action((name: string) =>
    perform('set_group', { group: name, members: null }, () => `Removed the group ${name}.`),
  );
}

export function register(program: Command): void {
  registerPerson(program);
  registerGroup(program);
}
