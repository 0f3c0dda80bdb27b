import type { Event } from '../../protocol/events/events.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import type { ProjectSettings } from '../../protocol/settings/project-settings.js';
import type { AutoLandRule, RuleFacts } from '../../protocol/settings/rule-settings.js';

const FIELDS = ['gate', 'branches', 'autoLand', 'peoplePaths'] as const;

type Settings = Pick<ProjectSettings, (typeof FIELDS)[number]>;
type Standing = Pick<RuleFacts, 'state' | 'setBy'>;

/** What held for one branch at one time. */
export interface Policy extends Pick<Settings, 'gate' | 'peoplePaths'> {
  rules: (Standing & { rule: AutoLandRule })[];
}

/** What held for the whole home from one event on. */
interface Era {
  since: number;
  /** By their keys in `business.changed`. A setting whose value the trail does not give is absent. */
  values: Record<string, unknown>;
  /** By project and text. */
  setters: Record<string, { setBy: string; lapsed: boolean } | undefined>;
  /** By project and name. */
  suspended: Record<string, boolean>;
  off: boolean;
}

const isPolicy = (key: string): boolean => key.startsWith('projects.') && FIELDS.some((one) => key.endsWith(`.${one}`));
const keyOf = (project: string, rule: AutoLandRule | string): string => JSON.stringify([project, rule]);

/** What the event changes, if anything. */
function changeBy({ kind, body, subject }: Event, { values, setters, suspended }: Era): Partial<Era> | undefined {
  switch (kind) {
    case 'business.changed': {
      const gone = Object.keys(body.changed).map((key) => [key, undefined] as const);
      const news = [...gone, ...Object.entries(body.values ?? {})].filter(([key]) => isPolicy(key));
      return news.length > 0 ? { values: { ...values, ...Object.fromEntries(news) } } : undefined;
    }
    case 'rule.set':
    case 'rule.lapsed': {
      const setter = { setBy: body.setBy, lapsed: kind === 'rule.lapsed' };
      return { setters: { ...setters, [keyOf(body.project, body.rule)]: setter } };
    }
    case 'rule.removed':
      return { setters: { ...setters, [keyOf(body.project, body.rule)]: undefined } };
    case 'rule.suspended':
    case 'rule.restored':
      return { suspended: { ...suspended, [keyOf(body.project, body.name)]: kind === 'rule.suspended' } };
    case 'rules.off':
    case 'rules.on':
      return { off: kind === 'rules.off' };
    case 'project.removed':
      return {
        suspended: Object.fromEntries(Object.entries(suspended).filter(([key]) => JSON.parse(key)[0] !== subject)),
      };
    default:
      return undefined;
  }
}

function standingIn({ setters, suspended, off }: Era, project: string, rule: AutoLandRule): Standing {
  const { setBy = '', lapsed = false } = setters[keyOf(project, rule)] ?? {};
  if (lapsed) return { setBy, state: 'lapsed' };
  if (suspended[keyOf(project, rule.name)]) return { setBy, state: 'suspended' };
  return { setBy, state: off || !setBy ? 'off' : 'on' };
}

function policyIn(era: Era, project: string, branch: string): Policy | undefined {
  const settings = Object.fromEntries(FIELDS.map((field) => [field, era.values[`projects.${project}.${field}`]]));
  if (!settings.gate) return undefined;
  settings.peoplePaths ??= [];
  const { gate, peoplePaths, autoLand = [] } = settingsFor(settings as Settings, branch);
  return { gate, peoplePaths, rules: autoLand.map((rule) => ({ rule, ...standingIn(era, project, rule) })) };
}

/** The gates and the rules through time, from the trail and nothing else. */
export class PolicyHistory {
  #latest: Era = { since: 0, values: {}, setters: {}, suspended: {}, off: false };
  readonly #eras = [this.#latest];

  hear(event: Event): void {
    const change = changeBy(event, this.#latest);
    if (!change) return;
    this.#latest = { ...this.#latest, ...change, since: event.seq };
    this.#eras.push(this.#latest);
  }

  /** Each policy that has held since that event. One from before the trail kept values is undefined. */
  since(seq: number, project: string, branch: string): (Policy | undefined)[] {
    const first = this.#eras.findLastIndex(({ since }) => since <= seq);
    return this.#eras.slice(first).map((era) => policyIn(era, project, branch));
  }

  hasHadRules(): boolean {
    return Object.keys(this.#latest.setters).length > 0;
  }

  standingOf(project: string, rule: AutoLandRule): Standing {
    return standingIn(this.#latest, project, rule);
  }
}
