import { useMemo } from 'preact/hooks';
import type { LineComment } from '../../protocol/views.js';
import { call } from '../service/call.js';
import { PersonalStores, type SavedStore, Store } from '../store.js';
import { useViewer } from '../viewer.js';

export type Place = Omit<LineComment, 'body'>;

/** What a draft is for: a new thread at a place in a round, or a reply in the thread that is there. */
export type Target = Place & { candidate: string; thread?: string };
export type Draft = Target & { body: string };

/** They outlive a reload and a session, and only their writer sees or sends them. */
const stores = new PersonalStores<Draft[]>('drafts', []);

export function keyOf({ thread, candidate, path, line, side }: Target): string {
  return thread ?? JSON.stringify([candidate, path, line, side]);
}

/** The key of the draft that is to take the focus as soon as it is drawn. */
export const wantedDraft = new Store<string | null>(null);

function commentsOf(drafts: Draft[]): LineComment[] {
  return drafts.map(({ path, line, side, body }) => ({ path, line, side, body }));
}

class WriterGone extends Error {}

/** One person's drafts, on every round of one task or on all tasks. */
class Drafts {
  readonly #store: SavedStore<Draft[]>;

  constructor(
    private readonly writer: string,
    private readonly task?: string,
  ) {
    this.#store = stores.of(writer);
  }

  get all(): Draft[] {
    return this.#store.value.filter(({ candidate }) => !this.task || candidate.startsWith(`${this.task}/`));
  }

  /** Those that say something. */
  get written(): Draft[] {
    return this.all.filter(({ body }) => body.trim());
  }

  find(target: Target): Draft | undefined {
    return this.all.find((draft) => keyOf(draft) === keyOf(target));
  }

  /** A null body removes the draft. */
  write(target: Target, body: string | null): void {
    const [all, old] = [this.#store.value, this.find(target)];
    const written = body === null ? [] : [{ ...target, body }];
    this.#store.set(old ? all.toSpliced(all.indexOf(old), 1, ...written) : [...all, ...written]);
  }

  /** Puts the cursor in a draft, which is made if there is none. */
  open(target: Target): void {
    if (!this.find(target)) this.write(target, '');
    wantedDraft.set(keyOf(target));
  }

  /** Sends a thread's draft, if it has one, and resolves or reopens the thread if asked to. */
  async answer(thread: string, resolved?: boolean): Promise<void> {
    const drafts = this.written.filter((draft) => draft.thread === thread);
    await this.#deliver(drafts, () => call('answer_thread', { thread, body: drafts[0]?.body, resolved }));
    this.#dropEmpty(this.all.filter((draft) => draft.thread === thread));
  }

  /** Gives a verdict with the new comments on its round. The rest go first, so that trying again repeats nothing. */
  async sendWith(candidate: string, give: (comments: LineComment[]) => Promise<unknown>): Promise<void> {
    await this.send(candidate);
    const drafts = this.#startsOn(candidate);
    await this.#deliver(drafts, () => give(commentsOf(drafts)));
  }

  /** Sends what it can before an answer that must not wait for them, and gives the cause if some were kept back. */
  async trySend(): Promise<Error | undefined> {
    try {
      await this.send();
      return undefined;
    } catch (error) {
      // The answer would then be given in someone else's name.
      if (error instanceof WriterGone) throw error;
      return error as Error;
    }
  }

  /** Each becomes a reply, or a thread on the round on which it was written unless that is `keptBack`. */
  async send(keptBack?: string): Promise<void> {
    for (const { thread } of this.written) if (thread) await this.answer(thread);
    for (const candidate of new Set(this.written.map((draft) => draft.candidate))) {
      const drafts = this.#startsOn(candidate);
      if (drafts.length === 0 || candidate === keptBack) continue;
      await this.#deliver(drafts, () => call('start_threads', { candidate, comments: commentsOf(drafts) }));
    }
    this.#dropEmpty(this.all);
  }

  #dropEmpty(drafts: Draft[]): void {
    for (const draft of drafts) if (!draft.body.trim()) this.write(draft, null);
  }

  #startsOn(candidate: string): Draft[] {
    return this.written.filter((draft) => draft.candidate === candidate && !draft.thread);
  }

  /** A draft is forgotten only once it has arrived, and not if it was edited on its way. */
  async #deliver(drafts: Draft[], send: () => Promise<unknown>): Promise<void> {
    // Someone else can sign in between two calls, also in another tab.
    if (drafts.length > 0 && (await call('whoami', {})).instance !== this.writer)
      throw new WriterGone(`${this.writer} began this, and is no longer signed in. Their drafts are kept.`);
    await send();
    for (const draft of drafts) if (this.find(draft)?.body === draft.body) this.write(draft, null);
  }
}

/** The viewer's. It is a new object whenever a draft has changed. */
export function useDrafts(task?: string): Drafts {
  const { instance } = useViewer();
  const stored = stores.of(instance).use();
  return useMemo(() => new Drafts(instance, task), [stored, instance, task]);
}
