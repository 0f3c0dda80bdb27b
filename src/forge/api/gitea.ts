import { z } from 'zod';
import type { CommitId } from '../../protocol/ids.js';
import { ForgeRefusal } from './ask-forge.js';
import {
  anything,
  comments,
  ForgeApi,
  type HealthCheck,
  moment,
  type Pull,
  type Push,
  REPO,
  user,
  words,
} from './forge-api.js';

const PAGES_OF_ACTIVITY = 10;
const ONE_PUSH_MS = 10_000;

/** Past its last page, Gitea answers some lists with null. */
const listOf = <Item>(item: z.ZodType<Item>): z.ZodType<Item[]> =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

const activities = listOf(
  z.object({ op_type: z.string(), act_user: user, ref_name: words, content: words, created: moment }),
);
const timeline = listOf(z.object({ type: z.string(), created_at: moment }));
const repository = z.object({
  permissions: z.object({ push: z.boolean() }).optional(),
  allow_manual_merge: z.boolean().optional(),
  autodetect_manual_merge: z.boolean().optional(),
});
const branchRights = z.object({ protected: z.boolean(), user_can_push: z.boolean(), user_can_merge: z.boolean() });

/** It serves Forgejo too. */
export class Gitea extends ForgeApi {
  /** A pull request's own timeline will not do: it can credit a push to the wrong account, and a forced one erases it. */
  async *pushesTo({ owner, repo, branch }: NonNullable<Pull['source']>): AsyncGenerator<Push> {
    const question = { route: `GET ${REPO}/activities/feeds`, fields: { owner, repo }, answer: activities };
    let madeAt = 0;
    for await (const activity of this.connection.each(question, PAGES_OF_ACTIVITY)) {
      const { op_type, ref_name, content, act_user, created } = activity;
      if (created < madeAt - ONE_PUSH_MS) return;
      if (op_type !== 'commit_repo' || ref_name !== `refs/heads/${branch}`) continue;
      // The push that makes a branch has a second entry, with no content.
      if (!content) madeAt = created;
      const commit = /"HeadCommit":\{"Sha1":"(\w+)"/.exec(content)?.[1];
      if (commit) yield { by: this.visitorOf(act_user), commit, at: created };
    }
  }

  async lastRecast(number: number): Promise<number> {
    const all = await this.connection.all({
      route: `GET ${REPO}/issues/{number}/timeline`,
      fields: { number },
      answer: timeline,
    });
    return Math.max(
      0,
      ...all.filter(({ type }) => type === 'change_target_branch').map(({ created_at }) => created_at),
    );
  }

  /** A review keeps its state beside the flag that says that it was dismissed. */
  async dismissedObjections(): Promise<number[]> {
    return [];
  }

  /** This list has no pages. */
  async commentsOn(number: number): Promise<z.output<typeof comments>> {
    return (
      await this.connection.ask({ route: `GET ${REPO}/issues/{number}/comments`, fields: { number }, answer: comments })
    ).data;
  }

  async markMerged(number: number, commit: CommitId, inHistory: boolean): Promise<'merged' | 'later' | 'never'> {
    const fields = { number, Do: 'manually-merged', MergeCommitID: commit };
    try {
      await this.connection.ask({ route: `POST ${REPO}/pulls/{number}/merge`, fields, answer: anything });
      return 'merged';
    } catch (error) {
      if (!(error instanceof ForgeRefusal) || error.isOutage) throw error;
      return inHistory || /try again|already merged/i.test(error.message) ? 'later' : 'never';
    }
  }

  async examine(branches: string[]): Promise<HealthCheck[]> {
    const { data } = await this.connection.ask({ route: `GET ${REPO}`, answer: repository });
    const off = (['allow_manual_merge', 'autodetect_manual_merge'] as const).filter(
      (setting) => data[setting] === false,
    );
    const checks: HealthCheck[] = [
      data.permissions?.push
        ? { name: 'credential', state: 'ok', detail: "The token's account may push." }
        : { name: 'credential', state: 'failed', detail: "The token's account may not push." },
      off.length === 0
        ? { name: 'merges', state: 'ok', detail: 'A pull request that has landed is shown as merged.' }
        : {
            name: 'merges',
            state: 'warning',
            detail: `Switch on ${off.join(' and ')}, or a pull request that has landed may be shown as closed.`,
          },
    ];
    for (const branch of branches) checks.push({ name: `rule for ${branch}`, ...(await this.#examineRule(branch)) });
    return checks;
  }

  async #examineRule(branch: string): Promise<Omit<HealthCheck, 'name'>> {
    const found = await this.connection.find({
      route: `GET ${REPO}/branches/{branch}`,
      fields: { branch },
      answer: branchRights,
    });
    if (!found) return { state: 'warning', detail: 'The forge does not have the branch yet.' };
    if (!found.protected)
      return { state: 'warning', detail: 'No rule protects it, so others can push or merge at the forge.' };
    if (!found.user_can_push) return { state: 'failed', detail: "Its rule does not let Landgate's account push." };
    return found.user_can_merge
      ? { state: 'ok', detail: 'A rule protects it, and lets Landgate push. Whom else it lets push is not checked.' }
      : {
          state: 'warning',
          detail: "Its rule does not let Landgate's account merge, which it needs to show a pull request as merged.",
        };
  }
}
