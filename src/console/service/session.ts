import { href, hrefOf, replaceRoute, route } from '../route.js';
import { Store } from '../store.js';
import { endedBecause, post, sessionKey } from './call.js';

/** While a one-time link is being exchanged: `pending`; after it has failed: why. */
export const linkState = new Store<'pending' | Error | null>(null);

export async function signIn(proof: { code: string } | { token: string } | { invitation: string }): Promise<void> {
  const { key } = await post<{ key: string }>('console/sign-in', proof);
  linkState.set(null);
  endedBecause.set(null);
  sessionKey.set(key);
}

export async function signOut(): Promise<void> {
  await post('console/sign-out', {});
  sessionKey.set(null);
  endedBecause.set(null);
}

/** Spends the one-time link in the address, if there is one, and takes it out of the history. */
export async function resumeSession(): Promise<void> {
  const { page, rest: code, query } = route.value;
  if (page !== 'sign-in') return;
  linkState.set('pending');
  const wanted = query.get('open');
  replaceRoute(wanted ? hrefOf(wanted) : href(''));
  await signIn({ code }).catch((error) => linkState.set(error));
}
