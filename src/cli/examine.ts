import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { type Caller, findCaller, localUrl } from '../client/caller.js';
import { checkoutsAround, readIdentity } from '../client/checkout-identity.js';
import { forgeWarnings } from '../client/forge-remotes.js';
import { loginFile } from '../client/saved-login.js';
import { WorkTree } from '../client/work-tree.js';
import { gitText } from '../git/start-git.js';
import { connect, type Output, Unreachable } from '../protocol/client.js';
import { defaultHome, type Home, homeAt } from '../protocol/home.js';
import { HUMAN, isPersonToken } from '../protocol/ids.js';
import { checkNode } from '../protocol/least-node.js';
import { Refusal } from '../protocol/refusal.js';

type Check = Output<'check_health'>['checks'][number];

interface Examination {
  checks: Check[];
  reachable: boolean;
}

const OLDEST_GIT = '2.39';

function failed(name: string, error: unknown): Check {
  const detail = error instanceof Refusal ? `${error.message} ${error.next}` : (error as Error).message;
  return { name, state: 'failed', detail };
}

function may(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}

async function checkGit(): Promise<Check> {
  const name = 'git here';
  try {
    const version = /\d+\.\d+\S*/.exec(await gitText('.', ['version']))?.[0] ?? '';
    const recent = version.localeCompare(OLDEST_GIT, 'en', { numeric: true }) >= 0;
    if (recent) return { name, state: 'ok', detail: version };
    return { name, state: 'failed', detail: `${version} is too old. Install ${OLDEST_GIT} or later.` };
  } catch (error) {
    return { name, state: 'failed', detail: `git does not start: ${(error as Error).message}` };
  }
}

function checkPrivate(name: string, path: string, mode: string): Check {
  return statSync(path).mode & 0o077
    ? { name, state: 'failed', detail: `Other users have access to ${path}. Set its mode to ${mode}.` }
    : { name, state: 'ok', detail: `${path} is closed to other users.` };
}

/** What can be told of a home folder from outside the service. */
async function checkHome(home: Home): Promise<Check[]> {
  const folder = checkPrivate('home folder', home.root, '700');
  try {
    const { readBusiness } = await import('../broker/settings/business-file.js');
    readBusiness(home);
    return [folder, { name: 'business file', state: 'ok', detail: `${home.business} passes every check.` }];
  } catch (error) {
    return [folder, failed('business file', error)];
  }
}

function checkBoundary(home: Home): Check[] {
  if (!may(home.root, constants.W_OK)) return [];
  const detail =
    `This agent can write ${home.root}, so Landgate guards against its accidents but not against its intent. ` +
    'Run it as another user, on another machine or in the sandbox.';
  return [{ name: 'boundary', state: 'warning', detail }];
}

async function checkCheckout(): Promise<Check[]> {
  const [checkout] = checkoutsAround(process.cwd());
  if (!checkout || !readIdentity(checkout)) return [];
  const warnings = await forgeWarnings(new WorkTree(checkout));
  return warnings.map((detail) => ({ name: 'checkout', state: 'warning', detail }));
}

async function checkService(url: string, caller: Caller | undefined): Promise<Examination> {
  const call = connect({ url, token: caller?.token ?? '' });
  const checks: Check[] = [{ name: 'service', state: 'ok', detail: `It answers at ${url}.` }];
  try {
    const { instance, role } = await call('whoami', {});
    checks.push({ name: 'caller', state: 'ok', detail: `You are ${instance} (${role}).` });
    if (role === HUMAN) checks.push(...(await call('check_health', {})).checks);
    else checks.push({ name: 'hooks', state: 'warning', detail: "Only a person can run the service's own checks." });
  } catch (error) {
    if (error instanceof Unreachable) {
      const detail = `${error.message}. Start it with \`landgate serve\`, or check LANDGATE_URL.`;
      return { checks: [{ name: 'service', state: 'failed', detail }], reachable: false };
    }
    // With no caller the call only shows whether the service answers.
    if (caller) checks.push(failed('caller', error));
  }
  return { checks, reachable: true };
}

/** The checks of `landgate doctor`: this machine's, and the service's own where it answers a person. */
export async function examine(folder: string | undefined): Promise<Examination> {
  const checks = [await checkGit()];
  const hasGit = checks.every(({ state }) => state === 'ok');
  checks.push(checkNode('node here'));
  let caller: Caller | undefined;
  try {
    caller = findCaller();
  } catch (error) {
    checks.push(failed('caller', error));
  }
  const home = homeAt(folder ?? defaultHome());
  if (folder || may(home.business, constants.R_OK)) {
    if (existsSync(home.root)) checks.push(...(await checkHome(home)));
    else checks.push({ name: 'home folder', state: 'failed', detail: `There is no ${home.root}. Run: landgate init` });
  }
  if (caller && !isPersonToken(caller.token)) checks.push(...checkBoundary(home));
  if (existsSync(loginFile())) checks.push(checkPrivate('saved login', loginFile(), '600'));
  if (hasGit) checks.push(...(await checkCheckout()));

  const url = process.env.LANDGATE_URL || (folder ? localUrl(folder) : (caller?.url ?? localUrl()));
  const service = await checkService(url, caller);
  return { checks: [...checks, ...service.checks], reachable: service.reachable };
}
