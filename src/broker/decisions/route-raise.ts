import { HUMAN } from '../../protocol/ids.js';
import { classify, type AimedAction, isHardWait } from '../authority/classify.js';
import { maySeeMatter } from '../authority/sight.js';
import { mayMessage } from '../messages/messaging-lists.js';
import type { Business, Domain, Instance } from '../settings/business.js';

export const ROUTE_REASONS = {
  'hard-wait': 'It is a hard wait, which always goes to people.',
  uncited: "It is outside the raiser's grants and cites no spec.",
  arbiter: "It goes to the domain's arbiter.",
  'refused-before': 'A merge of this task was refused or revoked before, so it goes to whoever did that.',
  'arbiter-is-party': 'Whoever would decide it raised it or is an author.',
  'arbiter-is-gone': 'Whoever would decide it has left, or is no longer an instance.',
  'arbiter-cannot-see': 'Whoever would decide it cannot see what it concerns.',
  'people-paths': "It edits a file that only a person may approve, by the project's peoplePaths.",
  'person-required': 'An earlier landing of this task was refused as person-required.',
  'passed-on': 'The arbiter passed it on to people.',
  'messaging-lists': 'Messaging lists part the raiser and whoever would decide it.',
} as const;

export type RouteRule = keyof typeof ROUTE_REASONS;

/** What the history of a task adds to the routing of its merge. */
export interface MergeFacts {
  refusedBy: string | undefined;
  touchesPeoplePaths: boolean;
  wasPersonRequired: boolean;
}

export interface Raise extends AimedAction {
  raiser: Instance;
  domain: Domain;
  cited: boolean;
  /** Of the task that the target names, if it names one. */
  authors: string[];
  merge?: MergeFacts;
  /** The project of its target, or else the one that it cites. */
  project?: string;
}

/** Under `messaging-lists` the raise is refused, and `to` is whom it could not reach. */
interface Route {
  to: string;
  rule: RouteRule;
}

const toPeople = (rule: RouteRule): Route => ({ to: HUMAN, rule });

export function routeRaise(raise: Raise, business: Pick<Business, 'instances' | 'arbiters'>): Route {
  const { raiser, merge } = raise;
  if (isHardWait(raise, business)) return toPeople('hard-wait');
  if (classify(raiser, raise, business).classification === 'gated' && !raise.cited) return toPeople('uncited');

  const to = merge?.refusedBy ?? business.arbiters[raise.domain];
  if (to === raiser.name || raise.authors.includes(to)) return toPeople('arbiter-is-party');
  if (merge?.touchesPeoplePaths) return toPeople('people-paths');
  if (merge?.wasPersonRequired) return toPeople('person-required');

  const arbiter = business.instances.get(to);
  if (!arbiter || arbiter.left) return toPeople('arbiter-is-gone');
  const belonging = { project: raise.project ?? null, author: raise.project ? null : raiser.name };
  if (!maySeeMatter(business, arbiter, belonging)) return toPeople('arbiter-cannot-see');
  if (!mayMessage(raiser, arbiter, business.arbiters)) return { to, rule: 'messaging-lists' };
  return { to, rule: merge?.refusedBy ? 'refused-before' : 'arbiter' };
}
