import { currentPlace, leave, type Place } from './place.js';
import { Store } from './store.js';

export interface Route {
  page: string;
  /** What follows the page in the path, such as `T-1/2`. */
  rest: string;
  query: URLSearchParams;
  place: Place;
}

function readRoute(): Route {
  const [path = '', ...query] = location.hash.replace(/^#\/?/, '').split('?');
  const [page, ...rest] = path.split('/');
  return {
    page: page || 'inbox',
    rest: rest.join('/'),
    query: new URLSearchParams(query.join('?')),
    place: currentPlace(),
  };
}

export const route = new Store(readRoute());
addEventListener('hashchange', () => {
  leave(route.value.place);
  route.set(readRoute());
});

export function href(path: string, query: Record<string, string | undefined> = {}): string {
  const search = new URLSearchParams(Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]));
  return `#/${path}${search.size > 0 ? `?${search}` : ''}`;
}

export function go(to: string): void {
  location.hash = to;
}

/** Changes the address without adding to the history. */
export function replaceRoute(to: string): void {
  history.replaceState(history.state, '', to);
  route.set(readRoute());
}

const PAGES: Record<string, string> = { T: 'tasks', D: 'decisions', G: 'gate-runs', R: 'runs' };

/** The page that shows an id, or else the trail of that subject. */
export function hrefOf(subject: string): string {
  const page = /^[A-Z]-\d+(\/\d+)?$/.test(subject) && PAGES[subject.charAt(0)];
  return page ? href(`${page}/${subject}`) : href('activity/trail', { subject });
}
