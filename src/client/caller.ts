import { existsSync, readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Connection } from '../protocol/client.js';
import { DEFAULT_PORT, defaultHome, homeAt } from '../protocol/home.js';
import { isPersonToken } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { type CheckoutIdentity, checkoutsAround, readIdentity } from './checkout-identity.js';
import { readHomeLink } from './home-link.js';
import { findLogin, loginFile, readLogin, type SavedLogin } from './saved-login.js';

export interface Caller extends Connection {
  source: 'environment' | 'checkout' | 'login';
}

interface CallerOptions {
  /** Default: the current folder. */
  folder?: string;
  /** Never act as a person, as `landgate mcp` must not. */
  agentsOnly?: boolean;
  /** Whether a person is there. Default: whether standard input is a terminal. */
  atTerminal?: boolean;
}

/** The URL that the service of a home folder last had, or else the default one. */
export function localUrl(home: string = defaultHome()): string {
  const { address } = homeAt(home);
  return existsSync(address) ? readFileSync(address, 'utf8').trim() : `http://127.0.0.1:${DEFAULT_PORT}`;
}

/** The saved login for the service of a home folder. */
export function loginFor(home: string): SavedLogin | undefined {
  return findLogin(
    (login) => login.home === home || (existsSync(homeAt(home).address) && login.url === localUrl(home)),
  );
}

/** The home folder that `landgate up` linked the repository around a folder to. */
export function linkedHome(folder: string = process.cwd()): string | undefined {
  return checkoutsAround(folder).map(readHomeLink).find(Boolean)?.home;
}

/** While the service is down its port may be anyone's, and the socket in its home is not. */
function linkedUrl(home: string): string {
  const { address, socket } = homeAt(home);
  return existsSync(address) ? localUrl(home) : `unix:${socket}`;
}

export function checkedConnection<Found extends Connection>(found: Found): Found {
  if (!/^(https?:\/\/|unix:)\S/.test(found.url)) {
    throw new Refusal('invalid-request', `${found.url} is not the URL of a service.`, {
      next: `Give one such as http://127.0.0.1:${DEFAULT_PORT}, or unix: and the path of landgate.sock.`,
    });
  }
  if (!/^[!-~]+$/.test(found.token)) throw new Refusal('invalid-token', 'That is not a token.');
  return found;
}

function noCaller(agentsOnly: boolean, home?: string): Refusal {
  if (agentsOnly) {
    return new Refusal('invalid-token', "This is not an agent's checkout, and LANDGATE_TOKEN is not set.", {
      next: 'A person runs, in this checkout: landgate attach PROJECT --as INSTANCE',
    });
  }
  if (home && !loginFor(home)) {
    return new Refusal('invalid-token', `This repository belongs to the home ${home}, for which no login is saved.`, {
      next: 'Run here: landgate login',
    });
  }
  return existsSync(loginFile())
    ? new Refusal('invalid-token', 'The saved login is used only when standard input is a terminal.', {
        next: 'Set LANDGATE_TOKEN, or work in a checkout that `landgate attach` or `landgate workspace open` set up.',
      })
    : new Refusal('invalid-token', 'LANDGATE_TOKEN is not set, and no checkout or saved login says who you are.', {
        next: 'Set LANDGATE_TOKEN and LANDGATE_URL, or run: landgate login',
      });
}

/**
 * `LANDGATE_TOKEN`, else the instance of a checkout, else the saved login: in a linked repository, the one for its home.
 * `LANDGATE_URL` overrides any address.
 */
export function chooseCaller(
  identity: CheckoutIdentity | undefined,
  { folder, agentsOnly = false, atTerminal = isatty(0) }: CallerOptions = {},
): Caller {
  const given = process.env.LANDGATE_URL?.trim();
  const linked = identity ? undefined : linkedHome(folder);
  const home = linked && (!given || given === localUrl(linked)) ? linked : undefined;
  const url = given || (home && linkedUrl(home));
  const token = process.env.LANDGATE_TOKEN?.trim();
  const found = (caller: Caller): Caller => {
    if (agentsOnly && isPersonToken(caller.token)) {
      throw new Refusal('invalid-token', "This is a person's token, and an agent must not act as a person.", {
        next: "Use an agent's token, or run in the agent's checkout: landgate attach PROJECT --as INSTANCE",
      });
    }
    return checkedConnection(caller);
  };

  const inAgentsCheckout = identity !== undefined && !isPersonToken(identity.token);
  if (token && !(inAgentsCheckout && isPersonToken(token))) {
    return found({ source: 'environment', token, url: url || identity?.url || localUrl() });
  }
  if (identity) return found({ source: 'checkout', token: identity.token, url: url || identity.url });
  const login = !agentsOnly && atTerminal && (home ? loginFor(home) : readLogin());
  if (login) return found({ source: 'login', token: login.token, url: url || login.url || localUrl(login.home) });
  throw noCaller(agentsOnly, home);
}

/** Who is calling from a folder. A repository that lies inside an agent's checkout counts as part of it. */
export function findCaller(options: CallerOptions = {}): Caller {
  const checkouts = checkoutsAround(options.folder ?? process.cwd());
  return chooseCaller(checkouts.map(readIdentity).find(Boolean), options);
}
