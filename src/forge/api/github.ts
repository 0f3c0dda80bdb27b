import { z } from 'zod';
import type { CommitId } from '../../protocol/ids.js';
import { renewAppToken } from './app-token.js';
import {
  type Check,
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

const PAGES_OF_PUSHES = 3;

const activities = z.array(z.object({ activity_type: z.string(), after: z.string(), timestamp: moment, actor: user }));
const dismissal = z.object({ review_id: z.number(), state: z.string() });
const events = z.array(z.object({ event: words, created_at: moment, dismissed_review: dismissal.optional() }));
const checkRuns = z
  .object({ check_runs: z.array(z.object({ name: z.string(), conclusion: words, html_url: words })) })
  .transform(({ check_runs }) => check_runs);
const repository = z.object({ permissions: z.object({ push: z.boolean() }).optional() });
const rules = z.array(z.object({ type: z.string(), ruleset_id: z.number().optional() }));
const ruleset = z.object({ name: z.string(), current_user_can_bypass: z.string().optional() });

/** A check run has no conclusion until it has ended. */
const CONCLUSIONS: Record<string, Check['state']> = {
  '': 'pending',
  success: 'green',
  failure: 'red',
  timed_out: 'red',
};
/** After a forced push, GitHub may say that an earlier approval is of the new head. */
const RECASTS = ['base_ref_changed', 'automatic_base_change_succeeded', 'head_ref_force_pushed'];
const APP_NEEDS = { contents: 'write', pull_requests: 'write', statuses: 'write', workflows: 'write', checks: 'read' };
const WORKFLOWS = 'GitHub refuses every push once a change to .github/workflows has landed';

export class GitHub extends ForgeApi {
  async *pushesTo({ owner, repo, branch }: NonNullable<Pull['source']>): AsyncGenerator<Push> {
    const question = {
      route: `GET ${REPO}/activity`,
      fields: { owner, repo, ref: `refs/heads/${branch}` },
      answer: activities,
    };
    for await (const { activity_type, actor, after, timestamp } of this.connection.each(question, PAGES_OF_PUSHES)) {
      yield { by: this.visitorOf(actor), commit: after, at: timestamp };
      if (activity_type === 'branch_creation') return;
    }
  }

  async lastRecast(number: number): Promise<number> {
    const changes = (await this.#eventsOf(number)).filter(({ event }) => RECASTS.includes(event));
    return Math.max(0, ...changes.map(({ created_at }) => created_at));
  }

  /** What a dismissed review said is only in the event of its dismissal. */
  async dismissedObjections(number: number): Promise<number[]> {
    const dismissals = (await this.#eventsOf(number)).flatMap(({ dismissed_review }) => dismissed_review ?? []);
    return dismissals.filter(({ state }) => state === 'changes_requested').map(({ review_id }) => review_id);
  }

  commentsOn(number: number): Promise<z.output<typeof comments>> {
    return this.connection.all({ route: `GET ${REPO}/issues/{number}/comments`, fields: { number }, answer: comments });
  }

  /** GitHub has no call for it. It sees by itself when a push brings the head into the base branch. */
  async markMerged(_number: number, _commit: CommitId, inHistory: boolean): Promise<'later' | 'never'> {
    return inHistory ? 'later' : 'never';
  }

  override async checksOf(commit: CommitId): Promise<Check[]> {
    const runs = await this.connection.all({
      route: `GET ${REPO}/commits/{commit}/check-runs`,
      fields: { commit },
      answer: checkRuns,
    });
    return [
      ...runs.map(({ name, conclusion, html_url: url }) => ({ name, state: CONCLUSIONS[conclusion] ?? 'void', url })),
      ...(await super.checksOf(commit)),
    ];
  }

  async examine(branches: string[]): Promise<HealthCheck[]> {
    const checks = [{ name: 'credential', ...(await this.#examineCredential()) }];
    for (const branch of branches) checks.push({ name: `rule for ${branch}`, ...(await this.#examineRule(branch)) });
    return checks;
  }

  #eventsOf(number: number): Promise<z.output<typeof events>> {
    return this.connection.all({ route: `GET ${REPO}/issues/{number}/events`, fields: { number }, answer: events });
  }

  async #examineCredential(): Promise<Omit<HealthCheck, 'name'>> {
    const { data, headers } = await this.connection.ask({ route: `GET ${REPO}`, answer: repository });
    const app = await renewAppToken(this.connection.repository, this.connection.signal);
    if (app) {
      const lacking = Object.entries(APP_NEEDS).filter(
        ([right, level]) => ![level, 'write'].includes(app.permissions[right] ?? ''),
      );
      if (lacking.length === 0) return { state: 'ok', detail: 'The App has every permission that Landgate uses.' };
      return {
        state: 'failed',
        detail: `The App lacks these permissions: ${lacking.map((one) => one.join(' ')).join(', ')}.`,
      };
    }
    if (!data.permissions?.push) return { state: 'failed', detail: "The token's account may not push." };
    const scopes = headers['x-oauth-scopes'];
    if (scopes === undefined) {
      const detail = `Its account may push. GitHub does not show what a fine-grained token may do: without Workflows, ${WORKFLOWS}.`;
      return { state: 'ok', detail };
    }
    return String(scopes).split(/,\s*/).includes('workflow')
      ? { state: 'ok', detail: 'The token may push, also workflow files.' }
      : { state: 'failed', detail: `The token lacks the scope workflow, so ${WORKFLOWS}.` };
  }

  async #examineRule(branch: string): Promise<Omit<HealthCheck, 'name'>> {
    const found = await this.connection.all({
      route: `GET ${REPO}/rules/branches/{branch}`,
      fields: { branch },
      answer: rules,
    });
    const barring = found.filter(({ type }) =>
      ['update', 'pull_request', 'required_status_checks', 'merge_queue'].includes(type),
    );
    for (const id of new Set(barring.flatMap(({ ruleset_id }) => ruleset_id ?? []))) {
      const set = await this.connection.find({ route: `GET ${REPO}/rulesets/{id}`, fields: { id }, answer: ruleset });
      if (['never', 'pull_requests_only'].includes(set?.current_user_can_bypass ?? ''))
        return { state: 'failed', detail: `The ruleset ${set?.name} binds Landgate too. Put it on the bypass list.` };
    }
    return found.some(({ type }) => type === 'update')
      ? { state: 'ok', detail: 'A ruleset restricts updates. Who else may bypass it is not checked.' }
      : {
          state: 'warning',
          detail: 'No ruleset restricts updates, so others may be able to push or merge at the forge.',
        };
  }
}
