import type { Command } from 'commander';
import type { Request } from '../protocol/client.js';
import { Refusal } from '../protocol/refusal.js';
import { positiveNumber } from './command.js';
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
}

type Change = Request<'set_forge'>;

export function withForgeOptions(command: Command): Command {
  return command
    .option('--mirror <url>', 'push the protected branches and the tags there after each landing')
    .option('--poll <seconds>', 'with --mirror: how often to look at it between landings (default: 60)', positiveNumber)
    .option('--lfs-url <url>', "the forge's Git LFS store, usually the repository's URL and /info/lfs")
    .option('--forge-token-file <file>', "a file that holds the forge's token; - for standard input")
    .option('--forge-user <name>', 'the user name that goes with the token, if the forge needs one');
}

function needs(option: string, other: string): never {
  throw new Refusal('invalid-request', `${option} goes with ${other}.`, { next: 'Give both.' });
}

export function mirrorFrom({ mirror, poll }: ForgeFlags): Change['mirror'] {
  if (typeof mirror === 'string') return { url: mirror && resolveSource(mirror), pollSeconds: poll };
  if (poll !== undefined) needs('--poll', '--mirror');
  return mirror === false ? null : undefined;
}

/** The token comes from a file, since other users can read a command line. */
export async function credentialFrom({ forgeTokenFile, forgeUser }: ForgeFlags): Promise<Change['credential']> {
  if (typeof forgeTokenFile === 'string') return { token: await readSmallText(forgeTokenFile), username: forgeUser };
  if (forgeUser !== undefined) needs('--forge-user', '--forge-token-file');
  return forgeTokenFile === false ? null : undefined;
}

export async function changeForge(project: string, flags: ForgeFlags): Promise<void> {
  const lfsUrl = flags.lfsUrl === false ? null : flags.lfsUrl;
  const forge = await call('set_forge', {
    project,
    mirror: mirrorFrom(flags),
    lfsUrl,
    credential: await credentialFrom(flags),
  });
  show(forge, ({ mirror, credentialFor }) => [
    project,
    facts({
      mirror: mirror ? `${mirror.url}, looked at every ${mirror.pollSeconds} s` : 'none',
      'Git LFS': forge.lfsUrl ?? 'none',
      token: credentialFor.length > 0 ? `kept for ${credentialFor.join(', ')}` : 'none',
    }),
  ]);
  note(!!flags.mirror && `Next, see that it works: landgate mirror sync ${project}`);
}
