import { z } from 'zod';
import { projectNamed } from '../../broker/settings/projects.js';
import { credentialFileOf, writeCredential } from '../../git/forge/credential-file.js';
import { type ForgeSecrets, readForgeSecrets } from '../../git/forge/forge-secrets.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { type ForgePlace, forgePlaceOf } from '../../protocol/forge-place.js';
import { askForge, ForgeRefusal } from './ask-forge.js';

/** A token lasts an hour. Whoever wants it fresh at all times asks for it at least this often. */
export const APP_LOOK_SECONDS = 600;

export interface AppToken {
  /** What it was made from, and for. */
  basis: string;
  renewAt: number;
  permissions: Record<string, string>;
}

const installation = z.object({ id: z.number() });
const granted = z.object({
  token: z.string(),
  expires_at: z.iso.datetime({ offset: true }),
  permissions: z.record(z.string(), z.string()).default({}),
});

const tokens = new WeakMap<Repository, Promise<AppToken | undefined>>();

async function makeToken(
  { broker, project }: Repository,
  place: ForgePlace,
  app: NonNullable<ForgeSecrets['app']>,
  signal: AbortSignal,
): Promise<Omit<AppToken, 'basis'>> {
  if (app.api !== place.api)
    throw new ForgeRefusal(`The App's key was given for ${app.api}. To use it at ${place.api}, give it again.`);
  const { default: signAsApp } = await import('universal-github-app-jwt');
  const { token: jwt } = await signAsApp({
    id: /^\d+$/.test(app.id) ? Number(app.id) : app.id,
    privateKey: app.privateKey,
  });
  const route = 'GET /repos/{owner}/{repo}/installation';
  const installed = await askForge(place, jwt, { route, answer: installation }, signal).catch((error: unknown) => {
    if (!(error instanceof ForgeRefusal) || error.forgeStatus !== 404) throw error;
    throw new ForgeRefusal(`The App ${app.id} is not installed on ${place.url}.`);
  });
  const fields = { installation_id: installed.data.id, repositories: [place.repo] };
  const question = { route: 'POST /app/installations/{installation_id}/access_tokens', fields, answer: granted };
  const { data, headers } = await askForge(place, jwt, question, signal);
  // The App may have been replaced by a token meanwhile.
  if (readForgeSecrets(broker.home, project).app?.privateKey === app.privateKey)
    writeCredential(credentialFileOf(broker.home, project), { username: 'x-access-token', token: data.token }, [
      place.url,
    ]);
  const life = Date.parse(data.expires_at) - (Date.parse(String(headers.date)) || Date.now());
  return { renewAt: Date.now() + life / 2, permissions: data.permissions };
}

/** If the project has a GitHub App, sees to it that the credential file holds a token of it with half its life left. */
export function renewAppToken(repository: Repository, signal: AbortSignal): Promise<AppToken | undefined> {
  const { broker, project } = repository;
  const renew = async (before: AppToken | undefined): Promise<AppToken | undefined> => {
    const place = forgePlaceOf(projectNamed(broker, project));
    const app = place?.kind === 'github' && readForgeSecrets(broker.home, project).app;
    if (!app) return undefined;
    const basis = JSON.stringify([app, place.url]);
    if (before?.basis === basis && Date.now() < before.renewAt) return before;
    return { basis, ...(await makeToken(repository, place, app, signal)) };
  };
  const next = Promise.resolve(tokens.get(repository)).then(renew, () => renew(undefined));
  tokens.set(repository, next);
  return next;
}

/** For a token that the forge has refused, or whose file has been replaced. */
export function forgetAppToken(repository: Repository): void {
  tokens.delete(repository);
}
