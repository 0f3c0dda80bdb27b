import { createPrivateKey } from 'node:crypto';
import { editBusiness } from '../broker/settings/business-file.js';
import { type Project, projectNamed } from '../broker/settings/projects.js';
import { appendEvent } from '../broker/store/trail.js';
import {
  credentialFileOf,
  credentialHosts,
  credentialUrls,
  removeCredential,
  requireHttpUrl,
  writeCredential,
} from '../git/forge/credential-file.js';
import { type ForgeSecrets, readForgeSecrets, writeForgeSecrets } from '../git/forge/forge-secrets.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { forgePlaceOf } from '../protocol/forge-place.js';
import type { Input, Output } from '../protocol/operations/operations.js';
import { notFound, Refusal } from '../protocol/refusal.js';
import type { ForgeApp } from '../protocol/settings/forge-settings.js';
import { forgetAppToken } from './api/app-token.js';
import type { Mirrors } from './mirrors.js';

type Change = Input<'set_forge'>;
type Settings = Pick<Project, 'lfsUrl' | 'forge'> & { mirror?: NonNullable<Change['mirror']> };

function refuse(message: string, next: string): never {
  throw new Refusal('invalid-request', message, { next });
}

/** A forge goes with its mirror. */
function changed(before: Settings, { mirror, lfsUrl, forge }: Change): Settings {
  const kind = forge?.kind ?? before.forge?.kind;
  const named = forge && {
    ...before.forge,
    ...forge,
    url: forge.url === null ? undefined : (forge.url ?? before.forge?.url),
    kind: kind ?? refuse('The project has no forge yet.', 'Name its kind too, with --forge.'),
  };
  return {
    mirror: mirror === null ? undefined : mirror ? { ...before.mirror, ...mirror } : before.mirror,
    lfsUrl: lfsUrl === null ? undefined : (lfsUrl ?? before.lfsUrl),
    forge: named ?? (forge === null || mirror === null ? undefined : before.forge),
  };
}

function isRsaKey(privateKey: string): boolean {
  try {
    return createPrivateKey(privateKey).asymmetricKeyType === 'rsa';
  } catch {
    return false;
  }
}

function keptApp(app: ForgeApp, settings: Settings): ForgeSecrets['app'] {
  const place = forgePlaceOf(settings);
  if (place?.kind !== 'github')
    refuse('An App is for a project whose forge is GitHub.', 'Give --mirror and --forge github too.');
  if (!isRsaKey(app.privateKey))
    refuse("The App's key is not an RSA private key.", 'Give the .pem file that GitHub made for the App.');
  return { ...app, api: place.api };
}

/** Every check comes before the first write. A token replaces an App, and an App a token. */
export async function setForge(
  socket: GitSocket,
  mirrors: Mirrors,
  person: string,
  input: Change,
): Promise<Output<'set_forge'>> {
  const { broker } = socket;
  const { home } = broker;
  const { project, credential, app, webhookSecret } = input;
  const wanted = changed(projectNamed(broker, project), input);
  const urls = credentialUrls(wanted);
  if (credential && app) refuse('A project has a token or an App, and not both.', 'Give one of them.');
  if (credential) requireHttpUrl(urls);
  const before = readForgeSecrets(home, project);
  const dropsApp = app === null || !!credential || wanted.forge?.kind !== 'github';
  const secrets = {
    app: app ? keptApp(app, wanted) : dropsApp ? undefined : before.app,
    webhookSecret: webhookSecret === undefined ? before.webhookSecret : (webhookSecret ?? undefined),
  };

  if ([input.mirror, input.lfsUrl, input.forge].some((given) => given !== undefined)) {
    editBusiness(home, (written) => {
      const settings = written.projects?.[project] ?? notFound('project', project);
      Object.assign(settings, changed(settings, input));
    });
  }
  const file = credentialFileOf(home, project);
  const appChanged = secrets.app !== before.app;
  writeForgeSecrets(home, project, secrets);
  if (credential) writeCredential(file, credential, urls);
  else if (credential === null || appChanged || !urls.some(Boolean)) removeCredential(file);
  const credentialFor = credentialHosts(file);
  const appId = secrets.app?.id ?? null;
  if (credential !== undefined || appChanged || webhookSecret !== undefined) {
    forgetAppToken(socket.repositoryOf(project));
    const news = {
      app: appChanged ? appId : undefined,
      webhookSecret: webhookSecret === undefined ? undefined : !!webhookSecret,
    };
    appendEvent(broker, 'credential.changed', person, project, { hosts: credentialFor, ...news });
  }
  await socket.refresh(person);
  if ((credential || app) && !socket.listed().some((other) => other.project === project && other.obstacle)) {
    void mirrors.of(project).sync();
    void mirrors.of(project).pulls.read();
  }

  const { mirror = null, lfsUrl = null, forge = null } = projectNamed(broker, project);
  const webhookUrl = secrets.webhookSecret ? `${socket.url}/forge/${project}` : null;
  return { project, mirror, lfsUrl, credentialFor, forge, appId, webhookUrl };
}
