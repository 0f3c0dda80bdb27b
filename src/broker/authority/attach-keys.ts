import { basename } from 'node:path';
import { checkoutLabel, freeName } from '../../protocol/checkout-names.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { tokenState } from '../../protocol/token-state.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { checkAuthority, exercise } from './authority.js';
import { editInstances, takenNames } from './instances.js';
import { createToken, findToken, revokeToken, type Token } from './tokens.js';

const ROLE = 'coder';

export function createAttachKey(
  broker: Broker,
  person: Instance,
  { project, checkout, held = '' }: Input<'create_attach_key'>,
): Output<'create_attach_key'> {
  projectNamed(broker, project);
  checkAuthority(broker, person, { action: 'role.add', target: `NAME:${ROLE}` });
  return broker.atomically(() => {
    const key = findToken(broker, held);
    if (key?.project && key.instance === person.name && tokenState(key) === 'live') {
      if (key.project === project && key.codersLeft) return { ...key, token: held };
      revokeToken(broker, person.name, key.id);
    }
    return createToken(broker, person.name, person, { label: checkoutLabel(checkout), project });
  });
}

function spend(broker: Broker, { id, project: attaches, codersLeft }: Token, project: string): void {
  if (attaches !== project) {
    throw new Refusal('people-only', `${id} is an attach key of ${attaches}, not of ${project}.`, {
      next: `A person runs, at a terminal: landgate attach ${project}`,
    });
  }
  if (!codersLeft) {
    throw new Refusal('limit-exceeded', `The attach key ${id} has made its ${LIMITS.codersPerAttachKey} coders.`, {
      next: 'For a new key, a person runs in their own checkout: landgate up',
    });
  }
  broker.update<Token>('tokens', id, { codersLeft: codersLeft - 1 });
}

/** `token` is that of the call: the person's own, or their attach key. */
export function attachCoder(
  broker: Broker,
  person: Instance,
  token: string | undefined,
  { project, checkout, name: wanted }: Input<'attach_coder'>,
): Output<'attach_coder'> {
  const owner = person.name;
  return broker.atomically(() => {
    const used = findToken(broker, token);
    const key = used?.project ? used : undefined;
    if (key) spend(broker, key, project);
    projectNamed(broker, project);
    const taken = takenNames(broker);
    const name = wanted ?? freeName(basename(checkout), taken);
    const isName = (other: string): boolean => other.toLowerCase() === name.toLowerCase();
    const refusal = new Refusal('already-exists', `The name ${name} is taken.`, {
      next: 'Leave out --as, for a new coder. At a terminal, a person can attach an instance that exists.',
    });
    if (taken.some(isName)) throw refusal;
    exercise(broker, person, { action: 'role.add', target: `${name}:${ROLE}` });
    appendEvent(broker, 'instance.added', owner, name, { role: ROLE, owner, key: key?.id });
    const made = createToken(broker, owner, { name, person: false }, { label: checkoutLabel(checkout) });
    editInstances(broker, (instances) => {
      // A hand edit may have added it since the file was last read.
      if (Object.keys(instances).some(isName)) throw refusal;
      instances[name] = { role: ROLE, owner, limits: { projects: [project] } };
    });
    return { ...made, owner };
  });
}

/** A token that was made for something else, and only lent to the checkout, stays. */
export function detachCheckout(
  broker: Broker,
  caller: Instance,
  token: string | undefined,
  checkout: string,
): Output<'detach_checkout'> {
  const own = findToken(broker, token);
  if (own?.label !== checkoutLabel(checkout) || (caller.person && !own.project)) return { ended: null };
  return { ended: revokeToken(broker, caller.name, own.id).id };
}
