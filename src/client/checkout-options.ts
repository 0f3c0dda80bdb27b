import type { Connection } from '../protocol/client.js';

/** What `submit`, `sync`, `start` and `restack` all take. */
export interface CheckoutOptions {
  /** The one that `call` uses: git needs the token too. */
  connection: Connection;
  /** Commit every change first, on the branch that is checked out, with this message. */
  message?: string;
  project?: string;
  /** Run the checkout's git hooks, as the caller's own `git commit` and `git push` would. */
  runHooks?: boolean;
}
