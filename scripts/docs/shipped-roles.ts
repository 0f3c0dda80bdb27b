import { readdirSync, readFileSync } from 'node:fs';
import type { Action } from '../../src/protocol/actions.js';
import { shipped } from '../../src/protocol/home.js';

export interface ShippedRole {
  name: string;
  tools: string[];
  network: string;
  withinRole: Action[];
  crossRole: Action[];
  messaging?: { sendTo: string[]; receiveFrom: string[] };
}

export function shippedRoles(): ShippedRole[] {
  return readdirSync(shipped('roles'))
    .filter((file) => file.endsWith('.json'))
    .sort()
    .map((file) => ({ name: file.replace('.json', ''), ...JSON.parse(readFileSync(shipped('roles', file), 'utf8')) }));
}
