import type { VNode } from 'preact';
import { HUMAN } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine } from '../../protocol/plain-text.js';
import { ChoiceField, type Form, LineField, openForm, TextField } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { call } from '../service/call.js';
import { given, showInvitation, WHEN } from './secret-forms.js';
import { TokenTable } from './tokens.js';

export type Listed = Output<'list_instances'>['instances'][number];

const PROJECTS = 'The only projects that it sees, with spaces between';

export function wordsOf(text = ''): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

function projectsOf(text?: string): string[] | undefined {
  return given(text) ? wordsOf(text) : undefined;
}

function StandingField({ admin }: { admin: boolean }): VNode {
  const options: [string, string][] = [
    ['member', 'Member: reviews, decides, and has agents of their own'],
    ['admin', 'Administrator: sees and changes everything'],
  ];
  return <ChoiceField name="standing" label="Standing" options={admin ? options.toReversed() : options} />;
}

export function inviteForm(): Form {
  return {
    title: 'Invite a person',
    verb: 'Make the link',
    fields: (
      <>
        <LineField name="name" label="Name" />
        <StandingField admin={false} />
        <LineField name="projects" label={PROJECTS} optional />
        <LineField name="accessUntil" label={`Access ends: ${WHEN}`} optional />
      </>
    ),
    send: async ({ name = '', standing, projects, accessUntil }) => {
      const terms = { admin: standing === 'admin', projects: projectsOf(projects), accessUntil: given(accessUntil) };
      showInvitation(await call('invite_person', { name: name.trim(), ...terms }));
    },
  };
}

function MadeForOthers({ instance, madeForOthers }: Pick<Output<'set_instance'>, 'instance' | 'madeForOthers'>): VNode {
  return (
    <>
      <p>{instance} made these tokens, which still work. Replace each, and revoke it under Tokens.</p>
      <TokenTable tokens={madeForOthers} />
    </>
  );
}

/** Only what was changed in the form is sent. So an instance that sees no project is not given all by an empty field. */
export function changeForm({ name, role, admin, projects, owner, accounts }: Listed, all: Listed[]): Form {
  const listed = projects?.join(' ') ?? '';
  const people = all.filter((one) => one.role === HUMAN && !one.left).map((one) => one.name);
  const owners = [...new Set([owner ?? '-', ...people, '-'])];
  const allOrNone: [string, string][] = [
    ['none', 'No project'],
    ['all', 'Every project'],
  ];
  return {
    title: `Change ${name}`,
    verb: 'Save',
    fields: (
      <>
        {role === HUMAN ? (
          <StandingField admin={admin} />
        ) : (
          <ChoiceField name="owner" label="Owner" options={owners.map((one) => [one, one === '-' ? 'Nobody' : one])} />
        )}
        <LineField name="projects" label={PROJECTS} initial={listed} optional />
        {role === HUMAN && (
          <LineField name="accounts" label="Accounts at forges, as LOGIN@HOST" initial={accounts.join(' ')} optional />
        )}
        {projects?.length === 0 && <ChoiceField name="empty" label="If you name none, it sees" options={allOrNone} />}
      </>
    ),
    send: async (values) => {
      const [isAdmin, newOwner] = [values.standing === 'admin', values.owner === '-' ? null : values.owner];
      const isSame = values.projects === listed && values.empty !== 'all';
      const change = {
        admin: isAdmin === admin ? undefined : isAdmin,
        owner: newOwner === owner ? undefined : newOwner,
        accounts: (values.accounts ?? '') === accounts.join(' ') ? undefined : wordsOf(values.accounts),
        projects: isSame || (isAdmin && !admin) ? undefined : (projectsOf(values.projects) ?? null),
      };
      if (Object.values(change).every((value) => value === undefined)) return;
      const now = await call('set_instance', { instance: name, ...change });
      if (now.madeForOthers.length > 0)
        openForm({ title: `${name} is now a member`, fields: <MadeForOthers {...now} /> });
    },
  };
}

function leavingReport(left: Output<'remove_person'>): Form {
  const { instance, to } = left;
  const lists: [string, string[]][] = [
    ['Tokens ended', left.tokens],
    ['Agents ended', left.agents],
    [`Tasks for ${to}`, left.tasks],
    ['Reviews passed on', left.reviews],
    ['A request for changes still stands on', left.objections],
  ];
  const lines = [
    ...lists.flatMap(([what, items]) => (items.length > 0 ? `${what}: ${items.join(', ')}` : [])),
    ...left.tasksLeft.map(({ task, message }) => `${task} was not handed on: ${oneLine(message)}`),
  ];
  return {
    title: `${instance} has left`,
    fields: (
      <>
        <Prose text={lines.join('\n')} />
        {left.madeForOthers.length > 0 && <MadeForOthers {...left} />}
      </>
    ),
  };
}

export function removeForm(instance: string, viewer: string, all: Listed[]): Form {
  const others = all.filter(({ name, owner, left }) => !left && name !== instance && owner !== instance);
  const successors = [...new Set([viewer, ...others.map(({ name }) => name)])];
  return {
    title: `Remove ${instance}`,
    verb: 'Remove the person',
    danger: true,
    fields: (
      <>
        <p>
          Their tokens, sessions, keys and agents end now, and their rules and unlanded approvals lapse. To keep one of
          their agents, first give it another owner.
        </p>
        <ChoiceField name="to" label="Their tasks go to" options={successors.map((name) => [name, name])} />
        <TextField name="reason" label="Reason" optional />
      </>
    ),
    send: async ({ to, reason }) =>
      openForm(leavingReport(await call('remove_person', { instance, to, reason: given(reason) }))),
  };
}

export function returnForm(instance: string): Form {
  return {
    title: `Bring ${instance} back`,
    verb: 'Bring back',
    fields: <p>They return as a member, by a new link. Their old tokens and approvals stay ended.</p>,
    send: async () => {
      await call('set_instance', { instance, back: true });
      showInvitation(await call('create_invitation', { instance }));
    },
  };
}
