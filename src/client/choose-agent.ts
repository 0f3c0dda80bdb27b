import { basename } from 'node:path';
import { checkoutLabel, freeName } from '../protocol/checkout-names.js';
import { type Connection, connect } from '../protocol/client.js';
import { HUMAN, isPersonToken, TOKEN_PREFIX } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';

export const CODER = 'coder';

interface Wanted {
  path: string;
  project: string;
  instance?: string;
  role?: string;
  /** Whether a new coder is its maker's own, as in a repository that has an attach key. */
  owned: boolean;
}

interface Agent {
  instance: string;
  role: string;
  token: string;
}

export function isAttachKey({ token }: Connection): boolean {
  return token.startsWith(TOKEN_PREFIX.attachKey);
}

async function newCoder(connection: Connection, { path, project, instance }: Wanted): Promise<Agent> {
  const made = await connect(connection)('attach_coder', { project, checkout: path, name: instance });
  return { instance: made.instance, role: CODER, token: made.token };
}

/** The agent that a checkout becomes, by way of an attach key, a person's token or the agent's own. */
export async function agentFor(connection: Connection, wanted: Wanted): Promise<Agent> {
  const { path, project } = wanted;
  if (isAttachKey(connection)) return newCoder(connection, wanted);
  const call = connect(connection);
  const [caller, { instances }] = await Promise.all([call('whoami', {}), call('list_instances', {})]);
  const person = isPersonToken(connection.token);
  const instance =
    wanted.instance ??
    (person
      ? freeName(
          basename(path),
          instances.map(({ name }) => name),
        )
      : caller.instance);
  const existing = instances.find(({ name }) => name === instance);
  const role = existing?.role ?? wanted.role ?? CODER;
  if (role === HUMAN) {
    throw new Refusal('invalid-request', `${instance} is a person, and an agent must not act as one.`, {
      next: 'Attach under a new name, such as coder-1.',
    });
  }
  if (wanted.role && wanted.role !== role) {
    throw new Refusal('already-exists', `${instance} exists, with the role ${role}.`);
  }
  if (caller.instance === instance) return { instance, role, token: connection.token };
  if (!person) {
    throw new Refusal('people-only', `You are ${caller.instance} here, and only a person attaches another instance.`, {
      next: `A person runs, outside this checkout: landgate attach ${project} --as ${instance} --checkout ${path}`,
    });
  }
  if (!existing && role === CODER && (wanted.owned || !wanted.instance)) return newCoder(connection, wanted);
  if (!existing) await call('add_instance', { name: instance, role });
  return { instance, role, token: (await call('create_token', { instance, label: checkoutLabel(path) })).token };
}
