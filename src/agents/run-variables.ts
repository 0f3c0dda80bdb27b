import { readFileSync } from 'node:fs';
import { secretFiles as gateSecretFiles } from '../gate/run-inputs.js';
import { partsOfSecret } from '../gate/secret-mask.js';
import { everyVariant } from '../protocol/settings/branch-settings.js';
import type { VariableSource } from '../protocol/settings/launch-settings.js';
import { expandHome } from '../sandbox/host-paths.js';
import type { AgentJob } from './agent-job.js';

function valueOf(name: string, source: VariableSource): string {
  if (typeof source === 'string') return source;
  if ('fromFile' in source)
    return new TextDecoder().decode(readFileSync(expandHome(source.fromFile))).replace(/\r?\n$/, '');
  const value = process.env[source.fromEnv];
  if (value !== undefined) return value;
  throw new Error(`${name} needs ${source.fromEnv}, which is not in the service's environment.`);
}

/** The variables that the business file gives a run, and the text to mask in its log. */
export function givenVariables({ launch, instance }: AgentJob): { env: Record<string, string>; secrets: string[] } {
  const credentials = Object.entries(launch.credentials).filter(([name]) => instance.role.credentials.includes(name));
  const sources = { ...launch.env, ...instance.settings.env, ...Object.fromEntries(credentials) };
  const env = Object.entries(sources).map(([name, source]) => [name, valueOf(name, source)] as const);
  const secrets = env
    .filter(([name]) => typeof sources[name] !== 'string' || instance.role.credentials.includes(name))
    .flatMap(([, value]) => [value, ...partsOfSecret(value)]);
  return { env: Object.fromEntries(env), secrets };
}

/** The proxy that leads to `launch.apiHosts`. Its URL may hold a password, so no error repeats it. */
export function upstreamProxy({ launch: { apiProxy } }: AgentJob): string | undefined {
  if (apiProxy === undefined) return undefined;
  const url = valueOf('launch.apiProxy', apiProxy);
  if (/^https?:\/\//.test(url) && URL.canParse(url)) return url;
  throw new Error('launch.apiProxy is not a URL that starts with http:// or https://.');
}

/** The host's files that hold a secret of any run or gate. */
export function secretFiles({ launch, business }: AgentJob): string[] {
  const instances = [...business.instances.values()].map(({ settings }) => settings.env ?? {});
  const sources = [launch.env, launch.credentials, [launch.apiProxy ?? ''], ...instances].flatMap((env) =>
    Object.values(env),
  );
  return [
    ...sources.flatMap((source) =>
      typeof source !== 'string' && 'fromFile' in source ? expandHome(source.fromFile) : [],
    ),
    ...[...business.projects.values()].flatMap(everyVariant).flatMap(({ settings }) => gateSecretFiles(settings.gate)),
  ];
}
