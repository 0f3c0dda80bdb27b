import { createHash } from 'node:crypto';
import { OPERATOR, SERVICE } from '../../protocol/ids.js';
import type { Refusal } from '../../protocol/refusal.js';
import type { Broker } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import type { Business } from './business.js';
import { settingsOf } from './policy-values.js';

type Digests = Record<string, string>;

export function settingDigest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url').slice(0, 8);
}

/**
 * Puts in the trail what differs from the business that was last in force, also across a restart. A digest shows that a
 * setting changed even where only a secret in it did.
 */
export function recordBusiness(broker: Broker, business: Business, actor: string): void {
  const [before, known]: [Digests, Record<string, unknown>] = [{}, {}];
  for (const body of broker.column<string>("SELECT body FROM events WHERE kind = 'business.changed' ORDER BY seq")) {
    const { changed, values } = JSON.parse(body);
    for (const key of Object.keys(changed)) delete known[key];
    Object.assign(before, changed);
    Object.assign(known, values);
  }
  const settings = settingsOf(business);
  const after = Object.fromEntries(settings.map(({ key, value }) => [key, settingDigest(value)]));
  const changed = Object.fromEntries(
    Object.keys({ ...before, ...after })
      .filter((key) => (before[key] ?? null) !== (after[key] ?? null))
      .map((key) => [key, after[key] ?? null]),
  );
  if (Object.keys(changed).length === 0) return;
  const news = settings.filter(({ key }) => key in changed || !(key in known));
  const values = Object.fromEntries(news.map(({ key, shown }) => [key, shown]));
  const editor = actor === SERVICE ? OPERATOR : actor;
  appendEvent(broker, 'business.changed', actor, 'business.json', { changed, values, editor });
}

export function recordBusinessProblem(broker: Broker, problem: Refusal): void {
  if (broker.businessProblem?.message === problem.message) return;
  broker.businessProblem = problem;
  appendEvent(broker, 'business.refused', SERVICE, 'business.json', { code: problem.code, message: problem.message });
}
