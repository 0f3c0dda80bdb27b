import { IN_SERVICE } from '../broker/store/topics.js';
import type { GitSocket } from '../git-socket/git-socket.js';
import { endsWithin } from '../git-socket/projects/patience.js';
import { DEADLINES } from '../protocol/limits.js';
import { Mirror } from './mirror.js';

/** One Mirror for each project, woken when the project comes into service and when its settings change. */
export class Mirrors {
  readonly #socket: GitSocket;
  readonly #mirrors = new Map<string, Mirror>();
  readonly #stopListening: () => void;

  constructor(socket: GitSocket) {
    this.#socket = socket;
    this.#stopListening = socket.broker.changes.listen(IN_SERVICE, () => {
      for (const { project } of socket.repositories()) this.of(project).wake();
    });
  }

  of(project: string): Mirror {
    const repository = this.#socket.repository(project);
    const mirror = this.#mirrors.get(project) ?? new Mirror(repository, () => this.#socket.url);
    this.#mirrors.set(project, mirror);
    return mirror;
  }

  /** For a project that is being removed. */
  async forget(project: string): Promise<void> {
    await this.#mirrors.get(project)?.close();
    this.#mirrors.delete(project);
  }

  async close(): Promise<void> {
    this.#stopListening();
    const closing = Promise.all([...this.#mirrors.values()].map((mirror) => mirror.close()));
    await endsWithin(DEADLINES.repositoryLock * 1000, closing);
  }
}
