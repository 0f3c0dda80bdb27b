import type { LineComment } from '../../protocol/views.js';
import { SavedStore, Store } from '../store.js';

/** DiffLine comments that have not been sent with a verdict yet, by candidate. They survive a reload. */
const drafts = new SavedStore<Record<string, LineComment[]>>('drafts', {});
const NONE: LineComment[] = [];

export type Place = Omit<LineComment, 'body'>;

export function samePlace(one: Place, other: Place): boolean {
  return one.path === other.path && one.line === other.line && one.side === other.side;
}

export function useDrafts(candidate: string): LineComment[] {
  return drafts.use()[candidate] ?? NONE;
}

/** A null body removes the draft. */
export function writeDraft(candidate: string, place: Place, body: string | null): void {
  const others = (drafts.value[candidate] ?? NONE).filter((draft) => !samePlace(draft, place));
  const { path, line, side } = place;
  drafts.set({ ...drafts.value, [candidate]: body === null ? others : [...others, { path, line, side, body }] });
}

/** The place whose draft is to take the focus as soon as it is drawn. */
export const wantedDraft = new Store<Place | null>(null);

/** Puts the cursor in the draft at a place, which is made if there is none. */
export function openDraft(candidate: string, place: Place): void {
  if (!drafts.value[candidate]?.some((draft) => samePlace(draft, place))) writeDraft(candidate, place, '');
  wantedDraft.set(place);
}

/** Sends the drafts that say something, and forgets them only once they have arrived. */
export async function sendDrafts(
  candidate: string,
  send: (comments: LineComment[]) => Promise<unknown>,
): Promise<void> {
  await send((drafts.value[candidate] ?? NONE).filter((draft) => draft.body.trim()));
  const { [candidate]: _sent, ...others } = drafts.value;
  drafts.set(others);
}
