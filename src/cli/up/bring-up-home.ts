import { existsSync, mkdirSync } from 'node:fs';
import { isatty } from 'node:tty';
import { localUrl } from '../../client/caller.js';
import { followInRepository, followInWorkspaces } from '../../client/follow-service.js';
import { readLogin, saveLogin, saveLoginBeside } from '../../client/saved-login.js';
import { configFolder, DEFAULT_PORT, type Home, homeAt } from '../../protocol/home.js';
import { Refusal } from '../../protocol/refusal.js';
import { isFreePort, isServed, startInBackground } from './background-service.js';
import { alone, changeUpState, readUpState } from './up-state.js';

interface HomeBroughtUp {
  url: string;
  /** The first person's token, if the home was made just now. */
  token?: string;
  started: boolean;
  warnings: string[];
}

export function isHome(home: Home): boolean {
  return existsSync(home.business);
}

/** A login for another service stays the one in use. The linked repositories find theirs beside it. */
async function makeHome(home: Home): Promise<string> {
  const { initHome } = await import('../../server/init-home.js');
  // Whatever would keep the login from being saved must fail before there is a token to lose.
  mkdirSync(configFolder(), { recursive: true, mode: 0o700 });
  const inUse = readLogin();
  const isForAnother = inUse?.url ?? (inUse?.home && inUse.home !== home.root && isHome(homeAt(inUse.home)));
  const { token } = await initHome(home.root, { solo: true });
  (isForAnother ? saveLoginBeside : saveLogin)({ token, home: home.root });
  changeUpState(home, { unfinished: !isatty(0) });
  return token;
}

/** Unless a port is named, the last one is kept if it can be: clones that `up` does not know of have it in their remotes. */
async function choosePort(named: number | undefined, lastUrl: string | undefined): Promise<number> {
  if (named) return named;
  const liked = Number(lastUrl && new URL(lastUrl).port) || (named ?? DEFAULT_PORT);
  return (await isFreePort(liked)) ? liked : 0;
}

/** One repository that cannot be written must not keep the others, or the service, from coming up. */
async function follow(home: Home, url: string): Promise<string[]> {
  const { url: last, repositories } = readUpState(home);
  const warnings: string[] = [];
  const warn = (what: string) => (error: Error) =>
    warnings.push(`${what} could not follow to ${url}: ${error.message}`);
  for (const folder of repositories) await followInRepository(folder, home.root, url).catch(warn(folder));
  if (last && last !== url) await followInWorkspaces(last, url).catch(warn('A workspace'));
  changeUpState(home, { url });
  return warnings;
}

/** Makes the home if there is none, starts its service if none runs, and tells the checkouts where it listens. */
export function bringUpHome(home: Home, port: number | undefined): Promise<HomeBroughtUp> {
  mkdirSync(home.root, { recursive: true, mode: 0o700 });
  return alone(home, async () => {
    const token = isHome(home) ? undefined : await makeHome(home);
    const started = !(await isServed(home));
    if (started) await startInBackground(home, await choosePort(port, readUpState(home).url));
    if (!existsSync(home.address)) {
      throw new Refusal('home-in-use', `The service of ${home.root} is starting or stopping.`, { next: 'Try again.' });
    }
    const url = localUrl(home.root);
    const warnings = await follow(home, url);
    if (!started && port && new URL(url).port !== String(port))
      warnings.push(`The service was already running, so --port ${port} changed nothing.`);
    return { url, token, started, warnings };
  });
}
