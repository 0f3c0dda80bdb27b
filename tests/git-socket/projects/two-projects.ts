import { join } from 'node:path';
import { Checkout, type Team } from '../../support/team.js';

/** Adds the project `lib` beside `app`. */
export async function addLib(team: Team) {
  await team.human.add_project({ name: 'lib', from: team.source.folder, gate: { steps: [], sandbox: 'none' } });
  await new Checkout(team.root).git('clone', '--quiet', await team.remote('coder', 'lib'), 'lib');
  const checkout = new Checkout(join(team.root, 'lib'));
  let changes = 0;

  async function submit() {
    const branch = `change-${++changes}`;
    await checkout.git('checkout', '--quiet', '-B', branch, 'origin/main');
    await checkout.commit({ [branch]: branch });
    await checkout.git('push', '--quiet', 'origin', branch);
    return { ...(await team.coder.request_review({ project: 'lib', branch })), branch };
  }

  /** One change, from its push to its landing. Returns the landing's state. */
  const land = async () => (await team.land(await team.approve(await submit()))).state;
  return { submit, land };
}

export async function checksOf({ human }: Team) {
  const { checks } = await human.check_health();
  return Object.fromEntries(checks.map(({ name, state, detail }) => [name, `${state}: ${detail}`]));
}

export async function healthOf({ url }: Team) {
  const response = await fetch(`${url}/healthz`);
  return { code: response.status, ...Object(await response.json()) };
}

/** The kinds of the events that took `app` out of service and back. */
export async function outageEvents({ human }: Team) {
  const { events } = await human.read_trail({ kind: 'project', subject: 'app' });
  return events.map(({ kind }) => kind).filter((kind) => kind.endsWith('available'));
}
