import { createHash } from 'node:crypto';
import { SERVICE } from '../../protocol/ids.js';
import type { Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import type { Business } from './business.js';

type Digests = Record<string, string>;

export function settingDigest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 8);
}

/** A digest of each part shows what changed without putting a secret in the trail. */
function digestsOf({ file, roles, projects }: Business): Digests {
  const { instances, projects: _listed, ...rest } = file;
  const parts = [
    ...Object.entries(rest),
    ...Object.entries(instances).map(([name, value]) => [`instances.${name}`, value] as const),
    ...[...projects].flatMap(([name, settings]) =>
      Object.entries(settings).map(([key, value]) => [`projects.${name}.${key}`, value] as const),
    ),
    ...[...roles].map(([name, value]) => [`roles.${name}`, value] as const),
  ];
  return Object.fromEntries(parts.map(([key, value]) => [key, settingDigest(value)]));
}

/** Puts in the trail what differs from the business that was last in force, also across a restart. */
export function recordBusiness(broker: Broker, business: Business, actor: string): void {
  const before: Digests = {};
  for (const body of broker.column<string>("SELECT body FROM events WHERE kind = 'business.changed' ORDER BY seq")) {
    Object.assign(before, JSON.parse(body).changed);
  }
  const after = digestsOf(business);
  const changed = Object.keys({ ...before, ...after })
    .filter((key) => (before[key] ?? null) !== (after[key] ?? null))
    .map((key) => [key, after[key] ?? null]);
  if (changed.length === 0) return;
  appendEvent(broker, 'business.changed', actor, 'business.json', { changed: Object.fromEntries(changed) });
}

export function recordBusinessProblem(broker: Broker, problem: Refusal): void {
  if (broker.businessProblem?.message === problem.message) return;
  broker.businessProblem = problem;
  appendEvent(broker, 'business.refused', SERVICE, 'business.json', { code: problem.code, message: problem.message });
}
