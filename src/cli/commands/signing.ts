import type { Command } from 'commander';
import { defaultHome, type Home, homeAt } from '../../protocol/home.js';
import { command, homeOption } from '../command.js';
import { note, show } from '../output.js';

type Keys = typeof import('../../upkeep/verify/signing-key.js');
type Signing = Awaited<ReturnType<Keys['showSigning']>>;

interface SigningOptions {
  home?: string;
  key?: string;
}

/** The public key alone goes to standard output, so that it can be saved with `>`. */
function action(work: (keys: Keys, home: Home, key?: string) => Signing | Promise<Signing>) {
  return async ({ home, key }: SigningOptions): Promise<void> => {
    const state = await work(await import('../../upkeep/verify/signing-key.js'), homeAt(home ?? defaultHome()), key);
    note(state.signing ? `Landings are signed with ${state.key}. Its public key:` : 'Landings are not signed.');
    show(state, () => state.signing && state.publicKey);
  };
}

export function register(program: Command): void {
  const signing = command(program, 'signing', 'Sign landing commits with an SSH key', 'signing on');

  command(signing, 'on', 'Sign every landing from now on, and print the public key', 'signing on > landgate.pub')
    .addOption(homeOption())
    .option('--key <file>', 'a private key with no passphrase (default: one that is made in the home folder)')
    .action(action((keys, home, key) => keys.startSigning(home, key)));

  command(signing, 'off', 'Stop signing; the key is kept', 'signing off')
    .addOption(homeOption())
    .action(action((keys, home) => keys.stopSigning(home)));

  command(signing, 'show', 'Print the public key', 'signing show')
    .addOption(homeOption())
    .action(action((keys, home) => keys.showSigning(home)));
}
