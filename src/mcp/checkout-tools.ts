import { accessSync, constants } from 'node:fs';
import { z } from 'zod';
import { checkoutsAround } from '../client/checkout-identity.js';
import { fetchReview } from '../client/fetch-review.js';
import { openWorkspace } from '../client/open-workspace.js';
import { onlyProject, projectAround } from '../client/packet/project-checkout.js';
import { restack } from '../client/restack.js';
import { startTask } from '../client/start-task.js';
import { submitWork } from '../client/submit-work.js';
import { syncWork } from '../client/sync-work.js';
import type { Call, Connection } from '../protocol/client.js';
import {
  branchName,
  candidateId,
  commitId,
  decisionId,
  name,
  taskId,
  taskOrCandidate,
  text,
} from '../protocol/fields.js';
import { combinedFile } from '../protocol/merges.js';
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
  into: branchName.optional().describe('The protected branch to land on; default: the one that your work tracks'),
  pushDecision: decisionId.optional().describe('An approved decision of yours, when pushing is outside your grants'),
  force: z.boolean().default(false).describe('Replace the branch even if it holds commits that you never had'),
  allowMarkers: z.array(z.string()).optional().describe('Files meant to hold conflict markers'),
});

const syncInput = z.strictObject({
  ...inCheckout,
  into: branchName.optional().describe('The protected branch to merge; default: the one that your task is aimed at'),
});

const startInput = z.strictObject({
  task: taskId.optional().describe('Default: your next assigned one, if any'),
  message: text.optional().describe('First commit your edits on the branch that you leave'),
  into: z.string().optional(),
  project: z.string().optional(),
});

const restackInput = z.strictObject({
  task: taskId.optional().describe("Default: the branch's"),
  message: text.optional().describe('First commit your edits'),
});

const pruned = z.array(z.string()).describe('Local branches that were deleted, since their work has landed');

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
    return [
      ...(writes ? [this.#startTask, this.#submitWork, this.#syncWork, this.#restack] : []),
      ...(reviews ? [this.#fetchReview] : []),
    ];
  }

  readonly #startTask = this.#tool(
    {
      name: 'start_task',
      description:
        "Call before each job: puts your checkout on a fresh branch from the tip, or back on the task's branch. Uncommitted edits come along.",
      input: startInput,
      output: z.object({
        path,
        project: z.string(),
        into: z.string(),
        task: taskId.nullable(),
        title: z.string().nullable(),
        branch: z.string(),
        commit: commitId,
        carried: z.array(z.string()).describe('Uncommitted changes that came along'),
        conflicts: z.array(z.string()),
        pruned,
        next: z.string(),
      }),
    },
    async (input) => {
      const { path, project } = await this.#checkoutFor(input);
      return { path, ...(await startTask(this.#call, path, { ...input, project, connection: this.#connection })) };
    },
  );

  readonly #restack = this.#tool(
    {
      name: 'restack',
      description:
        'Replay and submit your stacked tasks after their base was amended, landed or closed. On conflicts, edit the markers away and call it again.',
      input: restackInput,
      output: z.object({
        path,
        state: z.enum(['up-to-date', 'restacked', 'conflicts']),
        submitted: z.array(candidateId),
        branch: z.string().nullable(),
        conflicts: z.array(z.string()),
        next: z.string(),
      }),
    },
    async (input) => {
      const { path, project } = await this.#checkoutFor(input);
      return { path, ...(await restack(this.#call, path, { ...input, project, connection: this.#connection })) };
    },
  );

  readonly #submitWork = this.#tool(
    {
      name: 'submit_work',
      description:
        "Push HEAD and request a review. Without `message`, uncommitted edits stay out. On the same branch it makes the task's next round, and concludes a merge left by sync_work.",
      input: submitInput,
      output: operations.request_review.output.extend({
        path,
        branch: z.string(),
        committed: z.boolean(),
        aim: z.string().optional().describe('Why it is aimed at `into`'),
        added: z.array(z.string()).describe('The new files that it committed'),
        uncommitted: z.array(z.string()).describe('Changed paths that the candidate does not hold'),
      }),
    },
    async (input) => {
      const { path, project } = await this.#checkoutFor(input);
      return { path, ...(await submitWork(this.#call, path, { ...input, project, connection: this.#connection })) };
    },
  );

  readonly #syncWork = this.#tool(
    {
      name: 'sync_work',
      description:
        'Merge the tip into your checkout. On conflicts, edit the markers away and call submit_work. For another project, name it and work at the `path` that you get.',
      input: syncInput,
      output: z.object({
        path,
        project: z.string(),
        into: z.string(),
        tip: commitId,
        state: z.enum(['up-to-date', 'merged', 'conflicts']),
        conflicts: z.array(z.string()),
        rebased: z.boolean(),
        combined: z.array(combinedFile).describe('Conflicts that a merge rule has settled'),
        pruned,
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

  async #checkoutFor({
    project: named,
    task,
  }: {
    project?: string;
    task?: string;
  }): Promise<{ path: string; project?: string }> {
    const project = named ?? (task && (await this.#call('show_task', { task })).project);
    return { path: await this.#checkout(project), project };
  }

  async #checkout(named: string | undefined): Promise<string> {
    const [checkout] = checkoutsAround(this.#folder);
    // One project's history must never be pushed to another.
    if (checkout && (!named || named === ((await projectAround(this.#folder)) ?? named))) return checkout.root;
    const project = named ?? (await onlyProject(this.#call));
    return (await openWorkspace(this.#call, { connection: this.#connection, project })).path;
  }
}
