import { belongingOf, maySeeId } from '../broker/authority/belongings.js';
import { maySee } from '../broker/authority/sight.js';
import type { Instance } from '../broker/settings/business.js';
import { noSuchProject } from '../broker/settings/projects.js';
import type { Broker } from '../broker/store/broker.js';
import { ACTIONS, type Action } from '../protocol/actions.js';
import { normalizeId } from '../protocol/ids.js';
import { notFound } from '../protocol/refusal.js';

/** The fields in which an operation names something of a project, the most telling first. */
export const NAMING_FIELDS = ['project', 'task', 'candidate', 'landing', 'thread', 'decision', 'run'] as const;

type Named = [kind: (typeof NAMING_FIELDS)[number], name: string];

function targetIn({ action, target }: { action?: Action; target?: string }): Named[] {
  if (!action || !target) return [];
  const form = ACTIONS[action].target;
  if (form.startsWith('PROJECT')) return [['project', target.split(':')[0] ?? '']];
  if (form === 'GATE-RUN') return [['run', normalizeId(target)]];
  return form === 'TASK' || form === 'CANDIDATE' ? [['task', normalizeId(target)]] : [];
}

function namedIn(input: Record<string, unknown>): Named[] {
  const fields = NAMING_FIELDS.flatMap((kind): Named[] => {
    const name = input[kind];
    return typeof name === 'string' ? [[kind, name]] : [];
  });
  return [...fields, ...targetIn(input)];
}

/** The project whose repository an operation's parsed input is about, if any. A run's log and report need none. */
export function projectOf(broker: Broker, input: Record<string, unknown>): string | undefined {
  return namedIn(input)
    .filter(([kind]) => kind !== 'run')
    .flatMap(([kind, name]) => (kind === 'project' ? name : (belongingOf(broker, name)?.project ?? [])))[0];
}

/**
 * Stands between every call or transfer and what it names. For a caller with `limits.projects`, what is hidden and what
 * does not exist are both refused here, so that the two cannot be told apart.
 */
export function requireSight(broker: Broker, caller: Instance, input: Record<string, unknown>): void {
  if (!caller.projects) return;
  for (const [kind, name] of namedIn(input)) {
    if (kind === 'project' && !maySee(caller, name)) noSuchProject(name);
    if (kind !== 'project' && !maySeeId(broker, caller, name)) notFound(kind, name);
  }
}
