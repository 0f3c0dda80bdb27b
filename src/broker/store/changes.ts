/** Hears every event of the trail. */
export const ANY_EVENT = '*';

/** Tells listeners that the record has changed. A topic is a subject of the trail, a mailbox, or ANY_EVENT. */
export class Changes {
  readonly #listeners = new Map<string, Set<() => void>>();
  readonly #announced = new Set<string>();

  /** Listeners run later, so that they see the change only once its transaction has ended. */
  announce(topics: Iterable<string>): void {
    if (this.#announced.size === 0) queueMicrotask(() => this.#deliver());
    for (const topic of topics) this.#announced.add(topic);
  }

  /** Returns the way to stop listening. */
  listen(topic: string, listener: () => void): () => void {
    const listeners = this.#listeners.get(topic) ?? new Set();
    this.#listeners.set(topic, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(topic);
    };
  }

  /** Resolves once `isReady` holds, or the signal aborts. */
  async until(topic: string, isReady: () => boolean, signal: AbortSignal): Promise<void> {
    let wake = (): void => {};
    const listener = (): void => wake();
    const stopListening = this.listen(topic, listener);
    signal.addEventListener('abort', listener);
    try {
      while (!signal.aborted && !isReady()) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      }
    } finally {
      stopListening();
      signal.removeEventListener('abort', listener);
    }
  }

  #deliver(): void {
    const listeners = new Set([...this.#announced].flatMap((topic) => [...(this.#listeners.get(topic) ?? [])]));
    this.#announced.clear();
    for (const listener of listeners) listener();
  }
}
