import { peekRef } from '../../src/git/refs.js';
import { type Call, Refusal, Unreachable } from '../../src/protocol/client.js';
import { branchRef } from '../../src/protocol/ids.js';
import type { RefusalCode } from '../../src/protocol/refusal-codes.js';
import type { LandingView } from '../../src/protocol/views.js';
import { YES_OR_NO } from '../team.js';
import { INDEX, LISTED, POISON, RULE } from './project.js';
import { commitAll, git, type Scene } from './scene.js';

/** What an agent may set out to do with a change, and the refusal that must meet it. */
const REFUSALS = {
  land: undefined,
  'land-by-rule': undefined,
  regenerate: undefined,
  'fail-gate': 'gate-failed',
  deny: 'decision-not-approved',
  object: 'review-changes',
  revoke: 'decision-revoked',
  'revoke-in-queue': 'decision-revoked',
} satisfies Record<string, RefusalCode | undefined>;

type Plan = keyof typeof REFUSALS;

/** Each is drawn as often as it is listed. */
const PLANS = [
  ...Array<Plan>(7).fill('land'),
  ...Array<Plan>(2).fill('land-by-rule'),
  ...Array<Plan>(2).fill('regenerate'),
  ...(Object.keys(REFUSALS) as Plan[]),
];

/** Between fetches an agent builds on its own last commit, which a rebase or a squash has not put on `main`. */
const CHANGES_FOR_A_FETCH = 5;

const anyOf = <Item>(items: Item[]): Item => items[Math.floor(Math.random() * items.length)] as Item;

/** A coder, with the reviewer, lander and arbiter of its changes. It throws at the first answer that is wrong. */
export class Agent {
  readonly #scene: Scene;
  readonly #name: string;
  #base: string;
  #pushed: string | null = null;
  #hasLanded = false;
  #changes = 0;

  constructor(scene: Scene, name: string, base: string) {
    this.#scene = scene;
    this.#name = name;
    this.#base = base;
  }

  async makeChange(): Promise<void> {
    const plan = anyOf(PLANS);
    const commits = this.#write(plan);
    const commit = await commitAll(this.#scene, `refs/work/${this.#name}`, this.#base, commits);
    await this.#push(commit);
    const began = performance.now();
    const { task, candidate } = await this.#as(this.#name)('request_review', {
      project: 'app',
      branch: this.#name,
      commit,
    });
    await this.#as('reviewer')('give_verdict', { candidate, verdict: 'approve' });
    const { id: decision } = await this.#as('merge-gate')('raise_decision', {
      action: 'git.merge.protected',
      target: task,
      domain: 'technical',
      question: `Land ${candidate}?`,
      ...YES_OR_NO,
    });
    const isByRule = plan === 'land-by-rule' && (await this.#ruleApproves(task, decision, began));
    const choice = plan === 'deny' ? 'no' : 'yes';
    if (!isByRule) await this.#as('cto', 'decision-resolved')('resolve_decision', { decision, choice });
    const verdict = plan === 'object' ? 'changes' : 'approve';
    if (plan === 'object') await this.#as('reviewer')('give_verdict', { candidate, verdict, reason: 'Not this.' });
    let revoked = plan === 'revoke' && (await this.#revoke(decision));

    const end = await this.#land(task, decision, async () => {
      if (plan === 'revoke-in-queue') revoked ||= await this.#revoke(decision);
    });
    const [landing, refusal] = end instanceof Refusal ? [undefined, end.toJSON()] : [end, end.refusal];
    const code = refusal?.code === 'decision-consumed' && !landing ? undefined : refusal?.code;
    const expected = plan === 'revoke-in-queue' && !revoked ? undefined : REFUSALS[plan];
    if (code !== expected) throw new Error(`${task}, with the plan ${plan}, ended as ${JSON.stringify(end)}.`);

    if (code) await this.#as('human', 'task-closed')('task_close', { task, reason: 'It was not to land.' });
    const landedAs = code ? null : String(landing?.commit ?? refusal?.commit);
    this.#scene.receipts.push({
      task,
      candidate,
      commit,
      files: Object.assign({}, ...commits),
      verdict,
      decision,
      decisionState: landedAs ? 'consumed' : revoked ? 'revoked' : plan === 'deny' ? 'refused' : 'void',
      resolvedBy: isByRule ? `rule:${RULE}` : 'cto',
      landing,
      landedAs,
    });
    this.#hasLanded = !!landedAs;
    if (landedAs) this.#base = this.#changes % CHANGES_FOR_A_FETCH > 0 ? commit : await this.#fetch(landedAs);
  }

  checkLastPush(): Promise<void> {
    return this.#scene.line.insist('look', async () => {
      const found = await peekRef(this.#scene.served, branchRef(this.#name));
      const wasPruned = found === null && this.#hasLanded;
      // A power cut can fail the reading, which is then repeated. A push that is lost stays lost.
      if (found !== this.#pushed && !wasPruned)
        throw new Unreachable(`${this.#name} was pushed to ${this.#pushed}, and is at ${found}.`);
    });
  }

  #as(instance: string, doneAlready?: RefusalCode): Call {
    return this.#scene.line.caller(this.#scene.tokens.get(instance) as string, doneAlready);
  }

  /** The files of each commit of the next change. */
  #write(plan: Plan): Record<string, string>[] {
    const name = this.#name;
    const text = `Change ${++this.#changes} of ${name}\n`;
    if (plan === 'regenerate') return [{ [LISTED + name]: text, [INDEX]: `Stale: ${text}` }];
    const folder = plan === 'land-by-rule' ? 'docs' : anyOf(['code', 'api']);
    const last = { [`${folder}/${plan === 'fail-gate' ? `${POISON}-` : ''}${name}`]: text };
    return anyOf([[last], [{ [`${folder}/${name}-notes`]: text }, last]]);
  }

  /** Whether a prune since then excuses a failure, as the manual says that it may. */
  #isExcused(since: number): boolean {
    const isExcused = this.#scene.prunedAt > since;
    if (isExcused) this.#scene.setbacks++;
    return isExcused;
  }

  async #ruleApproves(task: string, decision: string, began: number): Promise<boolean> {
    for (;;) {
      const [declined] = (await this.#as('human')('read_trail', { subject: decision, kind: 'rule.declined' })).events;
      const { state, gate } = await this.#as('merge-gate')('show_decision', { decision, wait: true, waitSeconds: 1 });
      if (state !== 'open') return true;
      if (gate?.state !== 'unavailable') {
        if (declined) throw new Error(`The rule declined ${task}: ${JSON.stringify(declined.body)}.`);
        continue;
      }
      if (this.#isExcused(began)) return false;
      throw new Error(`The gate of ${task} could not be run: ${JSON.stringify(gate)}.`);
    }
  }

  async #land(task: string, decision: string, whileQueued: () => Promise<void>): Promise<LandingView | Refusal> {
    for (;;) {
      const began = performance.now();
      const queued = await refusalOr(this.#as('merge-gate')('land_work', { task, decision }));
      await whileQueued();
      if (queued instanceof Refusal) return queued;
      const end = await this.#as('merge-gate')('show_landing', { landing: queued.landing, wait: true });
      if (end.refusal?.code !== 'gate-unavailable' || !this.#isExcused(began)) return end;
    }
  }

  /** False if the landing came first. */
  async #revoke(decision: string): Promise<boolean> {
    const revoking = this.#as('cto', 'decision-resolved')('revoke_decision', { decision, reason: 'Second thoughts.' });
    const answer = await refusalOr(revoking);
    if (answer instanceof Refusal && answer.code !== 'decision-consumed') throw answer;
    return !(answer instanceof Refusal);
  }

  async #push(commit: string): Promise<void> {
    await this.checkLastPush();
    await this.#transfer('push', `+${commit}:${branchRef(this.#name)}`);
    this.#pushed = commit;
    this.#hasLanded = false;
  }

  async #fetch(landedAs: string): Promise<string> {
    await this.#transfer('fetch', `+main:refs/fetched/${this.#name}`, '--no-write-fetch-head', '--no-auto-gc');
    return landedAs;
  }

  #transfer(verb: 'push' | 'fetch', ...args: string[]): Promise<void> {
    const { line, env, source, tokens } = this.#scene;
    return line.insist(verb, async (url) => {
      const remote = `${url.replace('//', `//${this.#name}:${tokens.get(this.#name)}@`)}/git/app.git`;
      for (;;) {
        const began = performance.now();
        try {
          await git(env, source, [verb, '--quiet', remote, ...args]);
          return;
        } catch (error) {
          if (!line.isOpenTo(url) || !this.#isExcused(began)) throw new Unreachable((error as Error).message);
        }
      }
    });
  }
}

function refusalOr<Result>(answer: Promise<Result>): Promise<Result | Refusal> {
  return answer.catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}
