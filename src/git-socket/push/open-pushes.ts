import type { Repository } from '../repository/repository.js';

/** Over HTTP a push is two requests, and one that has nothing to send never makes the second. */
const SECOND_REQUEST_MS = 30_000;

/**
 * Who is in the middle of a push. A push names the value that it was shown for each ref, and git refuses it if the ref has
 * gone since. So the service deletes no branch whose owner is pushing, and shows no refs while it deletes.
 */
class OpenPushes {
  readonly #shownAt = new Map<string, number>();
  readonly #running = new Set<{ pusher: string }>();
  #deleting: Promise<unknown> = Promise.resolve();

  has(instance: string | undefined): boolean {
    if (instance === undefined) return false;
    const isExpected = performance.now() - (this.#shownAt.get(instance) ?? -Infinity) < SECOND_REQUEST_MS;
    return isExpected || [...this.#running].some(({ pusher }) => pusher === instance);
  }

  /** Resolves when the pusher may be shown the refs. */
  async begin(pusher: string): Promise<void> {
    this.#shownAt.set(pusher, performance.now());
    await this.#deleting;
  }

  /** `ended` says whether git got as far as the hooks, which the probe before a large upload does not. */
  follow(pusher: string, ended: Promise<boolean>): void {
    const running = { pusher };
    this.#running.add(running);
    void ended.then((isOver) => {
      this.#running.delete(running);
      if (isOver) this.#shownAt.delete(pusher);
    });
  }

  async holdBack(deletion: Promise<unknown>): Promise<void> {
    this.#deleting = deletion.catch(() => {});
    await deletion;
  }
}

const byRepository = new WeakMap<Repository, OpenPushes>();

export function openPushesOf(repository: Repository): OpenPushes {
  const pushes = byRepository.get(repository) ?? new OpenPushes();
  byRepository.set(repository, pushes);
  return pushes;
}
