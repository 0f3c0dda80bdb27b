import type { Command } from 'commander';
import { checkedConnection, localUrl } from '../../client/caller.js';
import { loginFile, saveLogin } from '../../client/saved-login.js';
import { connect } from '../../protocol/client.js';
import { defaultHome, homeAt } from '../../protocol/home.js';
import { isPersonToken } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { command } from '../command.js';
import { facts, show } from '../output.js';
import { caller, perform } from '../service.js';

const SOURCES = { environment: 'LANDGATE_TOKEN', checkout: 'this checkout', login: 'the saved login' };

async function login(given: string | undefined): Promise<void> {
  const { ask } = await import('../ask.js');
  const url = given ?? (process.env.LANDGATE_URL || undefined);
  const token = await ask('Token: ', { hidden: true });
  if (!isPersonToken(token)) {
    throw new Refusal('invalid-token', "Only a person's token is saved as a login.", {
      next: 'An agent uses LANDGATE_TOKEN, or a checkout that `landgate attach` set up.',
    });
  }
  const me = await connect(checkedConnection({ url: url ?? localUrl(), token }))('whoami', {});
  const kept = saveLogin(url ? { token, url } : { token, home: homeAt(defaultHome()).root });
  show(me, () => [
    `You are ${me.instance}. Your login is saved in ${loginFile()}.`,
    kept && `The one before it is now ${kept}.`,
  ]);
}

export function register(program: Command): void {
  command(
    program,
    'login [url]',
    "Save a person's token, read from standard input, for use at a terminal",
    'login https://landgate.example.com',
  ).action(login);

  command(program, 'whoami', 'Show your instance, role and grants', 'whoami').action(() =>
    perform('whoami', {}, (me) => [
      `${me.instance} (${me.role}) at ${caller().url}, from ${SOURCES[caller().source]}`,
      facts({
        'at once': me.withinRole.join(', ') || 'nothing',
        'with a decision': me.crossRole.join(', '),
        holds: me.landHeld && 'an approved merge decision',
      }),
    ]),
  );
}
