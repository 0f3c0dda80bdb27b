import { type Command, Option } from 'commander';
import type { Request } from '../protocol/client.js';
import { FORGE_KINDS, PULL_REQUEST_CHOICES } from '../protocol/forge-place.js';
import { Refusal } from '../protocol/refusal.js';
import { positiveNumber, repeated } from './command.js';
import { facts, note, show } from './output.js';
import { call } from './service.js';
import { resolveSource } from './source-location.js';
import { readSmallText } from './text-input.js';

/** False stands for the option's `--no-` form. */
export interface ForgeFlags {
  mirror?: string | false;
  poll?: number;
  lfsUrl?: string | false;
  forgeTokenFile?: string | false;
  forgeUser?: string;
  forge?: ForgeChange['kind'] | false;
  forgeUrl?: string | false;
  pullRequests?: ForgeChange['pullRequests'];
  bot?: string[] | false;
}

/** Only `project forge` has these. */
interface SecretFlags {
  app?: string | false;
  appKeyFile?: string;
  webhookSecretFile?: string | false;
}

type Change = Request<'set_forge'>;
type ForgeChange = NonNullable<Change['forge']>;

export function withForgeOptions(command: Command): Command {
  return command
    .option('--mirror <url>', 'push the protected branches and the tags there after each landing')
    .option('--poll <seconds>', 'with --mirror: how often to look at it between landings (default: 60)', positiveNumber)
    .option('--lfs-url <url>', "the forge's Git LFS store, usually the repository's URL and /info/lfs")
    .option('--forge-token-file <file>', "a file that holds the forge's token; - for standard input")
    .option('--forge-user <name>', 'the user name that goes with the token, if the forge needs one')
    .addOption(new Option('--forge <kind>', "follow the mirror's pull requests and checks").choices(FORGE_KINDS))
    .option('--forge-url <url>', "the repository's web address, if the mirror is reached over SSH")
    .addOption(new Option('--pull-requests <whose>', 'whose become tasks (default: all)').choices(PULL_REQUEST_CHOICES))
    .option('--bot <login>', 'a bot whose code may run before a review; repeat for more', repeated);
}

/** For a project that exists. */
export function withUndoingOptions(command: Command): Command {
  return command
    .option('--no-mirror', 'stop mirroring')
    .option('--no-lfs-url', 'forget the Git LFS store')
    .option('--no-forge-token-file', 'forget the token')
    .option('--no-forge', 'stop following pull requests and checks')
    .option('--no-forge-url', "use the mirror's address")
    .option('--no-bot', 'trust no bot');
}

export function withSecretOptions(command: Command): Command {
  return command
    .option('--app <id>', 'act as this GitHub App, in the place of a token')
    .option('--app-key-file <file>', "the App's private key; - for standard input")
    .option('--no-app', 'forget the App')
    .option('--webhook-secret-file <file>', 'the secret with which the forge signs its webhooks; - for standard input')
    .option('--no-webhook-secret-file', 'take no webhooks from the forge');
}

function needs(option: string, other: string): never {
  throw new Refusal('invalid-request', `${option} goes with ${other}.`, { next: 'Give both.' });
}

export function mirrorFrom({ mirror, poll }: ForgeFlags): Change['mirror'] {
  if (typeof mirror === 'string') return { url: mirror && resolveSource(mirror), pollSeconds: poll };
  if (poll !== undefined) needs('--poll', '--mirror');
  return mirror === false ? null : undefined;
}

export function forgeFrom({ forge: kind, forgeUrl, pullRequests, bot, mirror }: ForgeFlags): Change['forge'] {
  if (kind === false || mirror === false) return null;
  const given = { kind, url: forgeUrl === false ? null : forgeUrl, pullRequests, bots: bot === false ? [] : bot };
  return Object.values(given).some((value) => value !== undefined) ? given : undefined;
}

async function appFrom({ app: id, appKeyFile }: SecretFlags): Promise<Change['app']> {
  if (id) return { id, privateKey: await readSmallText(appKeyFile ?? needs('--app', '--app-key-file')) };
  if (appKeyFile !== undefined) needs('--app-key-file', '--app');
  return id === false ? null : undefined;
}

/** The token comes from a file, since other users can read a command line. */
export async function credentialFrom({ forgeTokenFile, forgeUser }: ForgeFlags): Promise<Change['credential']> {
  if (typeof forgeTokenFile === 'string') return { token: await readSmallText(forgeTokenFile), username: forgeUser };
  if (forgeUser !== undefined) needs('--forge-user', '--forge-token-file');
  return forgeTokenFile === false ? null : undefined;
}

export async function changeForge(project: string, flags: ForgeFlags & SecretFlags): Promise<void> {
  const { lfsUrl: store, webhookSecretFile: secretFile } = flags;
  const now = await call('set_forge', {
    project,
    mirror: mirrorFrom(flags),
    lfsUrl: store === false ? null : store,
    forge: forgeFrom(flags),
    credential: await credentialFrom(flags),
    app: await appFrom(flags),
    webhookSecret: secretFile === false ? null : secretFile && (await readSmallText(secretFile)),
  });
  show(now, ({ mirror, lfsUrl, forge, credentialFor, appId, webhookUrl }) => [
    project,
    facts({
      mirror: mirror ? `${mirror.url}, looked at every ${mirror.pollSeconds} s` : 'none',
      'Git LFS': lfsUrl ?? 'none',
      token: appId
        ? `made by the App ${appId}`
        : credentialFor.length > 0
          ? `kept for ${credentialFor.join(', ')}`
          : 'none',
      forge: forge && [forge.kind, forge.url].filter(Boolean).join(' at '),
      'pull requests': forge && (forge.pullRequests ?? 'all'),
      bots: forge?.bots?.join(', '),
      'webhooks go to': webhookUrl,
    }),
  ]);
  if (flags.forge || flags.app)
    note(`Next, see that it works: landgate mirror sync ${project}, and then landgate doctor`);
  else note(!!flags.mirror && `Next, see that it works: landgate mirror sync ${project}`);
}
