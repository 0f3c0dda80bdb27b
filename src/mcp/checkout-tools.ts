import { accessSync, constants } from 'node:fs';
import { z } from 'zod';
import { checkoutsAround } from '../client/checkout-identity.js';
import { fetchReview } from '../client/fetch-review.js';
import { openWorkspace } from '../client/open-workspace.js';
import { onlyProject, projectAround } from '../client/packet/project-checkout.js';
import { submitWork } from '../client/submit-work.js';
import { syncWork } from '../client/sync-work.js';
import type { Call, Connection } from '../protocol/client.js';
import { branchName, commitId, decisionId, name, taskOrCandidate, text } from '../protocol/fields.js';
import { operations } from '../protocol/operations/operations.js';
import { parseInput } from '../protocol/parse-input.js';
import { candidateView } from '../protocol/views.js';
import { type Grants, isGranted } from './offers.js';
import type { Tool } from './tool.js';

const path = z.string().describe('The checkout that was used');
const inCheckout = {
  message: text.optional().describe('First commit every change, new files too, with this message'),
  project: name.optional().describe("Default: the checkout's. For another project, your workspace of that one is used"),
};

const submitInput = operations.request_review.input.omit({ commit: true }).extend({
  ...inCheckout,
  branch: branchName.optional().describe('The branch to push to; default: the checked-out one, or one of your own'),
  pushDecision: decisionId.optional().describe('An approved decision of yours, when pushing is outside your grants'),
  force: z.boolean().default(false).describe('Replace the branch even if it holds commits that you never had'),
});

const syncInput = z.strictObject({
  ...inCheckout,
  into: branchName.optional().describe('The protected branch to merge; default: the one that your task is aimed at'),
});

const fetchInput = z.strictObject({
  candidate: taskOrCandidate.describe('A candidate, or a task for its latest round'),
});

function isReadOnly(folder: string): boolean {
  try {
    for (const { gitDir } of checkoutsAround(folder).slice(0, 1)) accessSync(gitDir, constants.W_OK);
    return false;
  } catch {
    return true;
  }
}

/**
 * The tools that run git on the caller's side. None takes a path: the server may run outside the agent's sandbox, so it
 * keeps to the checkout that it was started in, or else to the caller's workspace.
 */
export class CheckoutTools {
  readonly #call: Call;
  readonly #connection: Connection;
  readonly #folder: string;
  #last: Promise<unknown> = Promise.resolve();

  constructor(call: Call, connection: Connection, folder: string) {
    this.#call = call;
    this.#connection = connection;
    this.#folder = folder;
  }

  /** Those that suit a caller's grants and its role's `tools`. Each writes to the checkout. */
  offered(grants: Grants, roleTools: string[]): Tool[] {
    if (isReadOnly(this.#folder)) return [];
    const writes = isGranted(grants, 'review.request') || roleTools.includes('write');
    const reviews = isGranted(grants, 'review.verdict') || roleTools.includes('bash');
    return [...(writes ? [this.#submitWork, this.#syncWork] : []), ...(reviews ? [this.#fetchReview] : [])];
  }

  readonly #submitWork = this.#tool(
    {
      name: 'submit_work',
      description:
        "Push your checkout's HEAD and request a review of it. Give `message` to commit your edits first; without one, edits stay out of the candidate and are listed in `uncommitted`. Submitting again makes the next round of the same task, and concludes a merge that sync_work left under way.",
      input: submitInput,
      output: operations.request_review.output.extend({
        path,
        branch: z.string(),
        committed: z.boolean(),
        uncommitted: z.array(z.string()).describe('Changed paths that the candidate does not hold'),
      }),
    },
    async (input) => {
      const project = input.project ?? (input.task && (await this.#call('show_task', { task: input.task })).project);
      const path = await this.#checkout(project);
      return { path, ...(await submitWork(this.#call, path, { ...input, project, connection: this.#connection })) };
    },
  );

  readonly #syncWork = this.#tool(
    {
      name: 'sync_work',
      description:
        'Merge the tip of the protected branch into your checkout. Conflicts are left as markers in the files: edit them away, then call submit_work. Nothing is pushed. To work on another project, name it, and edit the files at the `path` that you get.',
      input: syncInput,
      output: z.object({
        path,
        project: z.string(),
        into: z.string(),
        tip: commitId,
        state: z.enum(['up-to-date', 'merged', 'conflicts']),
        conflicts: z.array(z.string()),
        next: z.string(),
      }),
    },
    async (input) => {
      const path = await this.#checkout(input.project);
      return { path, ...(await syncWork(this.#call, path, { ...input, connection: this.#connection })) };
    },
  );

  readonly #fetchReview = this.#tool(
    {
      name: 'fetch_review',
      description:
        'Check a candidate out, detached, so that you can run it. It refuses to overwrite changes. To read a candidate you need no checkout: use read_diff and read_file.',
      input: fetchInput,
      output: candidateView
        .pick({ project: true, task: true, candidate: true, base: true, commit: true, ref: true })
        .extend({ path }),
    },
    (input) => fetchReview(this.#call, this.#folder, { ...input, connection: this.#connection }),
  );

  /** Clients call tools in parallel, and git does not wait for the lock on a checkout's index, so these take turns. */
  #tool<Schema extends z.ZodObject>(
    declared: Omit<Tool, 'run' | 'readOnly'> & { input: Schema },
    act: (input: z.output<Schema>) => Promise<object>,
  ): Tool {
    const run: Tool['run'] = (fields, signal) => {
      const result = this.#last.then(() => {
        signal.throwIfAborted();
        return act(parseInput<Schema>(declared.input, fields, declared.name));
      });
      this.#last = result.catch(() => {});
      return result;
    };
    return { ...declared, readOnly: false, run };
  }

  async #checkout(named: string | undefined): Promise<string> {
    const [checkout] = checkoutsAround(this.#folder);
    // One project's history must never be pushed to another.
    if (checkout && (!named || named === ((await projectAround(this.#folder)) ?? named))) return checkout.root;
    const project = named ?? (await onlyProject(this.#call));
    return (await openWorkspace(this.#call, { connection: this.#connection, project })).path;
  }
}
