/** How the reader left one entry of the browser's history. */
export interface Place {
  top?: number;
  /** The address of the row that had the focus. */
  row?: string;
  /** How many pages each list had grown to, by its key. */
  lists: Map<string, { pages: number }>;
}

const places = new Map<number, Place>();

// The browser would scroll at once, while the page is still empty.
history.scrollRestoration = 'manual';

/** The place of the entry that is shown. The entry's state names it. */
export function currentPlace(): Place {
  if (history.state === null) history.replaceState(Math.random(), '');
  const place = places.get(history.state) ?? { lists: new Map() };
  places.set(history.state, place);
  return place;
}

export function leave(place: Place): void {
  place.top = scrollY;
  place.row = document.querySelector<HTMLAnchorElement>('.row-link:focus')?.href;
}

/** Scrolls back as the page fills, until it is there, the reader takes over or the returned function is called. */
export function returnTo({ top, row }: Place, page: HTMLElement): (() => void) | undefined {
  if (top === undefined) return undefined;
  const ended = new AbortController();
  const end = (): void => ended.abort();
  const growth = new ResizeObserver(() => {
    scrollTo(0, top);
    const link = [...page.querySelectorAll<HTMLAnchorElement>('.row-link')].find(({ href }) => href === row);
    link?.focus({ preventScroll: true });
    if (Math.abs(scrollY - top) < 1 && (link || !row)) end();
  });
  growth.observe(page);
  ended.signal.addEventListener('abort', () => growth.disconnect());
  for (const input of ['wheel', 'pointerdown', 'keydown']) addEventListener(input, end, { signal: ended.signal });
  return end;
}
