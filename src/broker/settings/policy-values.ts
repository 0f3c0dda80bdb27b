import type { Business } from './business.js';

const HIDDEN = '[hidden]';

/** Of the settings beside instances and projects, those that can hold no secret. */
const PLAIN = ['arbiters', 'newProjects', 'maxGateRuns', 'groups'];

/** Any variable may hold a secret, whatever it is marked as, and so may the URL of a webhook. */
function hideSecrets(key: string, value: unknown): unknown {
  if (key === 'env') return Object.fromEntries(Object.keys(Object(value)).map((name) => [name, HIDDEN]));
  if (key === 'runner' && 'secret' in Object(value)) return { ...Object(value), url: HIDDEN, secret: HIDDEN };
  return value;
}

function withoutSecrets(value: unknown): unknown {
  return value === undefined ? undefined : JSON.parse(JSON.stringify(value), hideSecrets);
}

/** The keys of `branches` are names, and a branch may be called env. */
function shownOf(key: string, value: unknown): unknown {
  if (key !== 'branches' || !value) return withoutSecrets(value);
  return Object.fromEntries(Object.entries(value).map(([pattern, own]) => [pattern, withoutSecrets(own)]));
}

/** One setting, by the key that the trail knows it under. */
interface Setting {
  key: string;
  value: unknown;
  /** What any reader of the trail may see of it; undefined if nothing. */
  shown: unknown;
}

export function settingsOf({ file, roles, projects }: Business): Setting[] {
  const { instances, projects: _listed, ...rest } = file;
  const setting = (key: string, value: unknown, shown: unknown): Setting => ({ key, value, shown });
  return [
    ...Object.entries(rest).map(([key, value]) =>
      setting(key, value, PLAIN.includes(key) ? withoutSecrets(value) : undefined),
    ),
    ...Object.entries(instances).map(([name, value]) =>
      setting(`instances.${name}`, value, withoutSecrets({ ...value, command: value.command && HIDDEN })),
    ),
    ...[...projects].flatMap(([name, settings]) =>
      Object.entries(settings).map(([key, value]) => setting(`projects.${name}.${key}`, value, shownOf(key, value))),
    ),
    ...[...roles].map(([name, value]) =>
      setting(`roles.${name}`, value, withoutSecrets({ ...value, contract: undefined })),
    ),
  ];
}
