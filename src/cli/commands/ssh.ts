import type { Command } from 'commander';
import { command } from '../command.js';
import { note, show } from '../output.js';
import { call, caller } from '../service.js';
import { authorizeKey } from '../ssh/authorize-key.js';
import { parsePublicKey } from '../ssh/public-key.js';
import { serveKey } from '../ssh/serve-key.js';
import { readSmallText } from '../text-input.js';

async function authorize(instance: string, file: string): Promise<void> {
  const key = parsePublicKey(await readSmallText(file), file === '-' ? 'Standard input' : file);
  const authorized = await authorizeKey(call, caller().url, instance, key);
  show(authorized, ({ line }) => line);
  note([
    `With that line in this Unix user's ~/.ssh/authorized_keys, ${key.fingerprint} acts as ${instance}.`,
    `To end its access: landgate token revoke ${authorized.id}`,
  ]);
}

export function register(program: Command): void {
  const example = 'ssh authorize coder id_ed25519.pub >> ~/.ssh/authorized_keys';
  const ssh = command(program, 'ssh', 'Let SSH keys fetch and push as instances', example);

  command(
    ssh,
    'authorize <instance> <public-key-file>',
    'Give a key a token, and print its line for authorized_keys',
    example,
  ).action(authorize);

  command(
    ssh,
    'serve <token-file>',
    'The forced command that sshd runs for an authorized key',
    'ssh serve ~/.config/landgate/ssh/KEY.json',
  ).action((file: string) => serveKey(file, process.env.SSH_ORIGINAL_COMMAND));
}
