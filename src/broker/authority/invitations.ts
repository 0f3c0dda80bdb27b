import { HUMAN, type TokenId } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { advanceOpenTasks } from '../tasks/advance-task.js';
import { presentInstance } from './audience.js';
import { exercise } from './authority.js';
import { editInstances, takenNames } from './instances.js';
import { expiryFrom } from './token-expiry.js';
import { keepsTokensOf, requireTokenRights } from './token-rights.js';
import { authenticate, findToken, issueToken, revokeToken, withinAccessOf } from './tokens.js';

export type Invitation = Omit<Output<'create_invitation'>, 'url'> & { token: string };

function invite(broker: Broker, inviter: string, name: string, input: Input<'create_invitation'>): Invitation {
  const until = input.accessUntil && expiryFrom('accessUntil', input.accessUntil);
  const accessUntil = withinAccessOf(broker, inviter, until);
  const wanted = expiryFrom('expires', input.expires);
  const expiresAt = accessUntil && accessUntil < wanted ? accessUntil : wanted;
  const unused = 'SELECT id FROM tokens WHERE instance = ? AND invitation AND revokedAt IS NULL';
  for (const id of broker.column<TokenId>(unused, name)) revokeToken(broker, inviter, id, 'A new link replaced it.');
  const terms = { label: 'invitation', invitation: true, expiresAt, accessUntil };
  const { id, token } = issueToken(broker, inviter, { name, person: true }, terms);
  return { id, instance: name, token, expiresAt };
}

export function invitePerson(broker: Broker, caller: Instance, input: Input<'invite_person'>): Invitation {
  const { name, admin, projects } = input;
  if (admin && projects) throw new Refusal('invalid-request', 'An administrator sees every project.');
  for (const project of projects ?? []) projectNamed(broker, project);
  const isName = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
  const taken = new Refusal('already-exists', `The name ${name} is taken.`, {
    next: `Choose another. To let the same person in again: landgate person link ${name}`,
  });
  return broker.atomically(() => {
    if ([...takenNames(broker), ...Object.keys(broker.business.file.groups ?? {})].some(isName)) throw taken;
    exercise(broker, caller, { action: 'role.add', target: `${name}:${HUMAN}` });
    appendEvent(broker, 'instance.added', caller.name, name, { role: HUMAN });
    const invitation = invite(broker, caller.name, name, input);
    editInstances(broker, (instances) => {
      // A hand edit may have added it since the file was last read.
      if (Object.keys(instances).some(isName)) throw taken;
      instances[name] = admin ? { role: HUMAN } : { role: HUMAN, admin, limits: projects && { projects } };
    });
    return invitation;
  });
}

export function inviteAgain(broker: Broker, caller: Instance, input: Input<'create_invitation'>): Invitation {
  const { instance: name = caller.name } = input;
  requireTokenRights(broker.business, caller, name);
  if (!presentInstance(broker.business, name).person) {
    throw new Refusal('invalid-request', `${name} is an agent, and an invitation is for a person.`, {
      next: `Run: landgate token create ${name}`,
    });
  }
  return broker.atomically(() => invite(broker, caller.name, name, input));
}

/** The new token counts as made by the inviter: they had the link, and nothing shows who has used it. */
export function acceptInvitation(broker: Broker, given: string | undefined, label?: string): Output<'create_token'> {
  return broker.atomically(() => {
    const person = authenticate(broker, given, 'accept_invitation');
    const invitation = findToken(broker, given);
    if (!invitation?.invitation) throw new Refusal('invalid-request', 'That is a token, and not an invitation.');
    const { id, createdBy, accessUntil } = invitation;
    const inviter = broker.business.instances.get(createdBy ?? '');
    if (!inviter || !keepsTokensOf(broker.business, inviter, person.name)) {
      throw new Refusal('invalid-token', `${createdBy}, who made this invitation, is no longer an administrator.`, {
        next: `Ask an administrator for a new link: landgate person link ${person.name}`,
      });
    }
    revokeToken(broker, person.name, id, 'It was accepted.');
    const made = issueToken(broker, person.name, person, { label, expiresAt: accessUntil, createdBy });
    advanceOpenTasks(broker);
    return made;
  });
}
