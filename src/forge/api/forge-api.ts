import { z } from 'zod';
import type { Visitor } from '../../broker/forge/accounts.js';
import type { ForgeReview } from '../../broker/forge/pull-reviews.js';
import { commitId } from '../../protocol/fields.js';
import { accountAt, type ForgePlace } from '../../protocol/forge-place.js';
import type { CommitId } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { ForgeConnection } from './forge-connection.js';

export interface Pull {
  number: number;
  /** Tells it from another repository's of the same number. */
  identity: string;
  state: 'open' | 'closed' | 'merged';
  draft: boolean;
  title: string;
  description: string;
  author: Visitor;
  base: string;
  /** Null where the forge has lost it. */
  head: CommitId | null;
  /** Where the head is pushed. Null if that repository is gone. */
  source: { owner: string; repo: string; branch: string } | null;
  updatedAt: number;
}

export interface Push {
  by: Visitor;
  commit: string;
  at: number;
}

export interface Status {
  name: string;
  state: 'pending' | 'success' | 'failure' | 'error';
  description: string;
  url?: string;
}

/** A status, or a check run. One that is `void` has ended with no result, as when it was cancelled or skipped. */
export interface Check {
  name: string;
  state: 'pending' | 'green' | 'red' | 'void';
  url?: string;
}

export type HealthCheck = Output<'check_health'>['checks'][number];

export const anything = z.unknown();
export const moment = z.string().transform(Date.parse);
export const words = z
  .string()
  .nullish()
  .transform((text) => text ?? '');
/** A deleted account is null. */
export const user = z.object({ id: z.number(), login: z.string() }).nullish();
export const someCommit = commitId.nullable().catch(null);

const pull = z.object({
  id: z.number(),
  created_at: moment,
  number: z.int(),
  state: z.string(),
  merged_at: z.string().nullish(),
  draft: z.boolean().default(false),
  title: words,
  body: words,
  user,
  base: z.object({ ref: z.string() }),
  head: z.object({ ref: z.string(), sha: someCommit, repo: z.object({ full_name: z.string() }).nullish() }),
  updated_at: moment,
});

/** GitHub has `state` where Gitea has `status`, and a `DISMISSED` state where Gitea has a flag. */
const status = z.object({ context: z.string(), state: words, status: words, description: words, target_url: words });
const review = z.object({
  id: z.number(),
  user,
  state: z.string(),
  dismissed: z.boolean().optional(),
  commit_id: someCommit,
  body: words,
  submitted_at: moment.nullish(),
});
export const comments = z.array(z.object({ id: z.number(), body: words }));

const SAYS: Record<string, ForgeReview['says']> = {
  APPROVED: 'approve',
  CHANGES_REQUESTED: 'changes',
  REQUEST_CHANGES: 'changes',
  DISMISSED: 'dismissed',
};
const CHECK_STATES: Record<string, Check['state']> = {
  pending: 'pending',
  success: 'green',
  failure: 'red',
  error: 'red',
};

export const REPO = '/repos/{owner}/{repo}';

/** All that Landgate asks of a forge. What GitHub and Gitea do alike is here, and the rest is in a class for each. */
export abstract class ForgeApi {
  readonly place: ForgePlace;

  constructor(protected readonly connection: ForgeConnection) {
    this.place = connection.place;
  }

  /** Newest first, back to the making of the branch, or to `TooManyPages`. The newest may take a few seconds to show. */
  abstract pushesTo(source: NonNullable<Pull['source']>): AsyncIterable<Push>;
  /** When it last changed in a way that the commit of a review does not show, as by another base; or 0. */
  abstract lastRecast(number: number): Promise<number>;
  /** The ids of the requests for changes that `reviewsOf` lists as dismissed. */
  abstract dismissedObjections(number: number): Promise<number[]>;
  /** Oldest first. */
  abstract commentsOn(number: number): Promise<z.output<typeof comments>>;
  /** `later`: it is not merged yet, and may be soon. `inHistory` is whether the base branch holds its head. */
  abstract markMerged(number: number, commit: CommitId, inHistory: boolean): Promise<'merged' | 'later' | 'never'>;
  /** What can be seen of the credential's rights, the repository's settings and the rules for these branches. */
  abstract examine(branches: string[]): Promise<HealthCheck[]>;

  async openPulls(): Promise<Pull[]> {
    const pulls = await this.connection.all({
      route: `GET ${REPO}/pulls`,
      fields: { state: 'open' },
      answer: z.array(pull),
    });
    return pulls.map((found) => this.#pullOf(found));
  }

  async pull(number: number): Promise<Pull | undefined> {
    const found = await this.connection.find({ route: `GET ${REPO}/pulls/{number}`, fields: { number }, answer: pull });
    return found && this.#pullOf(found);
  }

  async close(number: number): Promise<void> {
    await this.connection.ask({
      route: `PATCH ${REPO}/pulls/{number}`,
      fields: { number, state: 'closed' },
      answer: anything,
    });
  }

  /** Oldest first. A request for changes that was dismissed may be listed as either. */
  async reviewsOf(number: number): Promise<ForgeReview[]> {
    const route = `GET ${REPO}/pulls/{number}/reviews`;
    return (await this.connection.all({ route, fields: { number }, answer: z.array(review) })).flatMap((found) => {
      const { id, body, commit_id: commit, submitted_at: at } = found;
      const says = SAYS[found.state];
      const lapsed = found.dismissed && says === 'approve';
      return says && at
        ? { id, by: this.visitorOf(found.user), says: lapsed ? 'dismissed' : says, commit, body, at }
        : [];
    });
  }

  /** The latest of each name. */
  async statusesOf(commit: CommitId): Promise<(Omit<Status, 'state'> & { state: string })[]> {
    const answer = z.object({ statuses: z.array(status).nullish() }).transform(({ statuses }) => statuses ?? []);
    const found = await this.connection.all({
      route: `GET ${REPO}/commits/{commit}/status`,
      fields: { commit },
      answer,
    });
    return found.map(({ context: name, description, target_url: url, ...one }) => ({
      name,
      state: one.state || one.status,
      description,
      url,
    }));
  }

  async setStatus(commit: CommitId, { name, state, description, url }: Status): Promise<void> {
    const fields = { commit, context: name, state, description, target_url: url };
    await this.connection.ask({ route: `POST ${REPO}/statuses/{commit}`, fields, answer: anything });
  }

  async checksOf(commit: CommitId): Promise<Check[]> {
    return (await this.statusesOf(commit)).map(({ name, state, url }) => ({
      name,
      state: CHECK_STATES[state] ?? 'void',
      url,
    }));
  }

  async addComment(number: number, body: string): Promise<number> {
    const route = `POST ${REPO}/issues/{number}/comments`;
    return (await this.connection.ask({ route, fields: { number, body }, answer: comments.element })).data.id;
  }

  /** Returns false if someone has deleted it. */
  async editComment(id: number, body: string): Promise<boolean> {
    const route = `PATCH ${REPO}/issues/comments/{id}`;
    return !!(await this.connection.find({ route, fields: { id, body }, answer: comments.element }));
  }

  protected visitorOf(found: z.output<typeof user>): Visitor {
    return { account: accountAt(this.place, found?.login ?? 'ghost'), holder: found?.id ?? 0 };
  }

  #pullOf(found: z.output<typeof pull>): Pull {
    const { number, draft, title, head } = found;
    const [owner, repo] = head.repo?.full_name.split('/') ?? [];
    return {
      number,
      identity: `${found.id} ${found.created_at}`,
      state: found.state === 'open' ? 'open' : found.merged_at ? 'merged' : 'closed',
      draft,
      title,
      description: found.body,
      author: this.visitorOf(found.user),
      base: found.base.ref,
      head: head.sha,
      source: owner && repo ? { owner, repo, branch: head.ref } : null,
      updatedAt: found.updated_at,
    };
  }
}
