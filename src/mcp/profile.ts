import { readFileSync } from 'node:fs';
import { ACTION_NAMES } from '../protocol/actions.js';
import type { Call } from '../protocol/client.js';
import { shipped } from '../protocol/home.js';
import { HUMAN } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import type { Grants } from './offers.js';

/** What decides which tools a caller is offered. */
export interface Profile extends Grants {
  /** The role's `tools`, such as `write` and `bash`. */
  tools: string[];
  isArbiter: boolean;
}

export interface Agent extends Profile {
  instance: string;
  contract: string;
}

export async function askAgent(call: Call): Promise<Agent> {
  const caller = await call('whoami', {});
  if (caller.role === HUMAN) {
    throw new Refusal('invalid-token', `${caller.instance} is a person, and an agent must not act as a person.`, {
      next: "Use an agent's token.",
    });
  }
  const [{ roles }, { arbiters }] = await Promise.all([
    call('list_roles', { role: caller.role }),
    call('list_instances', {}),
  ]);
  const { tools = [], contract = '' } = roles.find(({ name }) => name === caller.role) ?? {};
  return { ...caller, tools, contract, isArbiter: Object.values(arbiters).includes(caller.instance) };
}

/** Stands in until the service has said who the caller is. A client may never ask again, so no tool is held back. */
export const ANY_AGENT: Profile = { role: '', withinRole: ACTION_NAMES, crossRole: [], tools: [], isArbiter: false };

/** The likeliest caller, whose core tools are listed until the service has said who it is. */
export function shippedCoder(): Profile {
  return { ...JSON.parse(readFileSync(shipped('roles', 'coder.json'), 'utf8')), role: 'coder', isArbiter: false };
}
