import { z } from 'zod';
import { projectNamed } from '../../broker/settings/projects.js';
import { credentialFileOf, writeCredential } from '../../git/forge/credential-file.js';
import { type ForgeSecrets, readForgeSecrets } from '../../git/forge/forge-secrets.js';
import type { Repository } from '../../git-socket/repository/repository.js';
import { type ForgePlace, forgePlaceOf } from '../../protocol/forge-place.js';
import { askForge, ForgeRefusal } from './ask-forge.js';

/** A token lasts an hour. Whoever wants it fresh at all times asks for it at least this often. */
export const APP_LOOK_SECONDS = 600;

/** After a failure to renew a token that is still good. */
const RETRY_MS = 60_000;

export interface AppToken {
  expiresAt: number;
  permissions: Record<string, string>;
}

/** How the last attempt to get a token ended. After a failure, `token` is the one from before. */
interface Renewal {
  /** What it was made from, and for. */
  basis: string;
  /** Until then the forge is not asked again. */
  renewAt: number;
  token?: AppToken;
  failure?: ForgeRefusal;
}

const installation = z.object({ id: z.number() });
const granted = z.object({
  token: z.string(),
  expires_at: z.iso.datetime({ offset: true }),
  permissions: z.record(z.string(), z.string()).default({}),
});

const renewals = new WeakMap<Repository, Promise<Renewal | undefined>>();

async function makeToken(
  { broker, project }: Repository,
  place: ForgePlace,
  app: NonNullable<ForgeSecrets['app']>,
  signal: AbortSignal,
): Promise<AppToken> {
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
  return { expiresAt: Date.now() + life, permissions: data.permissions };
}

async function renew(repository: Repository, signal: AbortSignal, last?: Renewal): Promise<Renewal | undefined> {
  const { broker, project } = repository;
  const place = forgePlaceOf(projectNamed(broker, project));
  const app = place?.kind === 'github' && readForgeSecrets(broker.home, project).app;
  if (!app) return undefined;
  const basis = JSON.stringify([app, place.url]);
  const before = last?.basis === basis ? last : undefined;
  if (before && Date.now() < before.renewAt) return before;
  try {
    const token = await makeToken(repository, place, app, signal);
    return { basis, token, renewAt: (Date.now() + token.expiresAt) / 2 };
  } catch (failure) {
    if (!(failure instanceof ForgeRefusal)) throw failure;
    const token = before?.token;
    return {
      basis,
      token,
      failure,
      renewAt: failure.retryAt ?? Math.min(Date.now() + RETRY_MS, token?.expiresAt ?? 0),
    };
  }
}

/**
 * If the project has a GitHub App, sees to it that the credential file holds a token of it. That is renewed at half its
 * life, and serves to its end if the renewal fails.
 */
export async function renewAppToken(repository: Repository, signal: AbortSignal): Promise<AppToken | undefined> {
  const last = renewals.get(repository)?.catch(() => undefined);
  const next = Promise.resolve(last).then((before) => renew(repository, signal, before));
  renewals.set(repository, next);
  const { token, failure } = (await next) ?? {};
  if (failure && Date.now() >= (token?.expiresAt ?? 0)) throw failure;
  return token;
}

/** For a token that the forge has refused, or whose file has been replaced. */
export function forgetAppToken(repository: Repository): void {
  renewals.delete(repository);
}
