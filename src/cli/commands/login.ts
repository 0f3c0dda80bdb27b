import { hostname } from 'node:os';
import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { checkedConnection, findCaller, linkedHome, localUrl } from '../../client/caller.js';
import { loginFile, requireLoginFolder, saveLogin } from '../../client/saved-login.js';
import { type Connection, connect } from '../../protocol/client.js';
import { defaultHome, homeAt } from '../../protocol/home.js';
import { isPersonToken, HUMAN } from '../../protocol/ids.js';
import { parseInvitationLink } from '../../protocol/invitation-link.js';
import { Refusal } from '../../protocol/refusal.js';
import { command } from '../command.js';
import { reportFailure } from '../failure.js';
import { facts, show } from '../output.js';
import { caller, perform } from '../service.js';

const SOURCES = { environment: 'LANDGATE_TOKEN', checkout: 'this checkout', login: 'the saved login' };

async function accept(invitation: Connection): Promise<Connection> {
  // The link works once, so its token must have a place to go.
  requireLoginFolder();
  const { token } = await connect(checkedConnection(invitation))('accept_invitation', { label: hostname() });
  return { url: invitation.url, token };
}

async function askForLogin(given: string | undefined): Promise<{ url?: string; token: string }> {
  const { ask } = await import('../ask.js');
  const answer =
    given && parseInvitationLink(given) ? given : await ask('Token or invitation link: ', { hidden: true });
  const invitation = parseInvitationLink(answer);
  return invitation ? accept(invitation) : { url: given ?? (process.env.LANDGATE_URL || undefined), token: answer };
}

async function login(given: string | undefined): Promise<void> {
  const { url, token } = await askForLogin(given);
  if (!isPersonToken(token)) {
    throw new Refusal('invalid-token', "Only a person's token is saved as a login.", {
      next: 'An agent uses LANDGATE_TOKEN, or a checkout that `landgate attach` set up.',
    });
  }
  const home = linkedHome() ?? homeAt(defaultHome()).root;
  const me = await connect(checkedConnection({ url: url ?? localUrl(home), token }))('whoami', {});
  const kept = saveLogin(url ? { token, url } : { token, home });
  show(me, () => [
    `You are ${me.instance}. Your login is saved in ${loginFile()}.`,
    kept && `The one before it is now ${kept}.`,
  ]);
}

/** Git holds a helper's standard input and output, so it is standard error that shows whether a person is there. */
async function answerGit(action: string): Promise<void> {
  const request = await text(process.stdin);
  if (action !== 'get') return;
  const field = (key: string): string | undefined => new RegExp(`^${key}=(.*)$`, 'm').exec(request)?.[1];
  const asked = `${field('protocol')}://${field('host')}`;
  try {
    const { url, token } = findCaller({ atTerminal: isatty(2) });
    if (url !== asked) {
      throw new Refusal('invalid-token', `Git is calling ${asked}, which is not where your service listens.`, {
        next: 'Run here: landgate up',
      });
    }
    process.stdout.write(`username=landgate\npassword=${token}\n`);
  } catch (error) {
    reportFailure(error);
    // Otherwise git would go on to ask for a password.
    process.stdout.write('quit=1\n');
  }
}

export function register(program: Command): void {
  command(
    program,
    'login [url]',
    "Join by an invitation link, or save a person's token from standard input, for use at a terminal",
    'login https://landgate.example.com',
    "login 'https://landgate.example.com/#/join/CODE'",
  ).action(login);

  command(
    program,
    'credential <action>',
    "Git's credential helper in a checkout that `up` set up; git runs it",
    'credential get',
  ).action(answerGit);

  command(program, 'whoami', 'Show your instance, role and grants', 'whoami').action(() =>
    perform('whoami', {}, (me) => [
      `${me.instance} (${me.role}) at ${caller().url}, from ${SOURCES[caller().source]}`,
      facts({
        standing: me.role === HUMAN && (me.admin ? 'administrator' : 'member'),
        owner: me.owner,
        sees: me.projects && (me.projects.join(', ') || 'no project'),
        'at once': me.withinRole.join(', ') || 'nothing',
        'with a decision': me.crossRole.join(', '),
        holds: me.landHeld && 'an approved merge decision',
      }),
    ]),
  );
}
