import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { peekRef } from '../../src/git/refs.js';
import { type Call, Refusal, Unreachable } from '../../src/protocol/client.js';
import { branchRef } from '../../src/protocol/ids.js';
import type { RefusalCode } from '../../src/protocol/refusal-codes.js';
import type { DecisionView, LandingView } from '../../src/protocol/views.js';
import { YES_OR_NO } from '../team.js';
import type { ServiceConnection } from './service-connection.js';

/** What an agent sets out to do with a change, each as often as it is listed. */
const PLANS = [...Array<'land'>(10).fill('land'), 'fail-gate', 'deny', 'object', 'revoke', 'revoke-in-queue'] as const;

/** The refusal that must meet each plan. */
const REFUSALS: Record<(typeof PLANS)[number], RefusalCode | undefined> = {
  land: undefined,
  'fail-gate': 'gate-failed',
  deny: 'decision-not-approved',
  object: 'review-changes',
  revoke: 'decision-revoked',
  'revoke-in-queue': 'decision-revoked',
};

/** The gate fails where this file exists. */
export const POISON = 'poison';

/** What the service has acknowledged about one change. */
export interface Receipt {
  task: string;
  candidate: string;
  commit: string;
  verdict: 'approve' | 'changes';
  decision: string;
  decisionState: DecisionView['state'];
  landing?: LandingView;
  /** The commit that it landed as; null for a change that must never land. */
  landedAs: string | null;
}

export interface Scene {
  line: ServiceConnection;
  env: NodeJS.ProcessEnv;
  /** The service's repository, and the one in which the agents commit. */
  served: string;
  source: string;
  tokens: Map<string, string>;
  receipts: Receipt[];
}

export async function git(env: NodeJS.ProcessEnv, gitDir: string, args: string[], input = ''): Promise<string> {
  const running = promisify(execFile)('git', ['--git-dir', gitDir, ...args], { env, maxBuffer: 2 ** 30 });
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout.trim();
}

/** A coder, with the reviewer, lander and arbiter of its changes. It throws at the first answer that is wrong. */
export class Agent {
  readonly #scene: Scene;
  readonly #name: string;
  #base: string;
  #pushed: string | null = null;
  #changes = 0;

  constructor(scene: Scene, name: string, base: string) {
    this.#scene = scene;
    this.#name = name;
    this.#base = base;
  }

  async makeChange(): Promise<void> {
    const plan = PLANS[Math.floor(Math.random() * PLANS.length)] as (typeof PLANS)[number];
    const commit = await this.#commit(plan === 'fail-gate' ? `${POISON}/${this.#name}` : this.#name);
    await this.#push(commit);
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
    await this.#as('cto', 'decision-resolved')('resolve_decision', {
      decision,
      choice: plan === 'deny' ? 'no' : 'yes',
    });
    const verdict = plan === 'object' ? 'changes' : 'approve';
    if (plan === 'object') await this.#as('reviewer')('give_verdict', { candidate, verdict, reason: 'Not this.' });
    let revoked = plan === 'revoke' && (await this.#revoke(decision));

    let end = await refusalOr(this.#as('merge-gate')('land_work', { task, decision }));
    if (plan === 'revoke-in-queue') revoked = await this.#revoke(decision);
    if (!(end instanceof Refusal))
      end = await this.#as('merge-gate')('show_landing', { landing: end.landing, wait: true });
    const [landing, refusal] = end instanceof Refusal ? [undefined, end.toJSON()] : [end, end.refusal];
    const code = refusal?.code === 'decision-consumed' && !landing ? undefined : refusal?.code;
    const expected = plan === 'revoke-in-queue' && !revoked ? undefined : REFUSALS[plan];
    if (code !== expected) throw new Error(`${task}, with the plan ${plan}, ended as ${JSON.stringify(end)}.`);

    if (code) await this.#as('human', 'task-closed')('task_close', { task, reason: 'It was not to land.' });
    else this.#base = commit;
    const landedAs = code ? null : String(landing?.commit ?? refusal?.commit);
    const decisionState = landedAs ? 'consumed' : revoked ? 'revoked' : plan === 'deny' ? 'refused' : 'void';
    this.#scene.receipts.push({ task, candidate, commit, verdict, decision, decisionState, landing, landedAs });
  }

  async checkLastPush(): Promise<void> {
    const found = await peekRef(this.#scene.served, branchRef(this.#name));
    const wasPruned = found === null && this.#pushed === this.#base;
    if (found !== this.#pushed && !wasPruned)
      throw new Error(`${this.#name} was pushed to ${this.#pushed}, and is at ${found}.`);
  }

  #as(instance: string, doneAlready?: RefusalCode): Call {
    return this.#scene.line.caller(this.#scene.tokens.get(instance) as string, doneAlready);
  }

  /** False if the landing came first. */
  async #revoke(decision: string): Promise<boolean> {
    const revoking = this.#as('cto', 'decision-resolved')('revoke_decision', { decision, reason: 'Second thoughts.' });
    const answer = await refusalOr(revoking);
    if (answer instanceof Refusal && answer.code !== 'decision-consumed') throw answer;
    return !(answer instanceof Refusal);
  }

  #commit(path: string): Promise<string> {
    const text = `Change ${++this.#changes} of ${this.#name}\n`;
    const data = `data ${text.length}\n${text}`;
    const header = `commit refs/work/${this.#name}\nmark :1\ncommitter ${this.#name} <coder@example.com> now\n`;
    const stream = `${header}${data}from ${this.#base}\nM 644 inline ${path}\n${data}\nget-mark :1\n`;
    return git(this.#scene.env, this.#scene.source, ['fast-import', '--quiet', '--force', '--date-format=now'], stream);
  }

  async #push(commit: string): Promise<void> {
    const { line, env, source, tokens } = this.#scene;
    await this.checkLastPush();
    await line.insist(async (url) => {
      const remote = `${url.replace('//', `//${this.#name}:${tokens.get(this.#name)}@`)}/git/app.git`;
      await git(env, source, ['push', '--quiet', remote, `+${commit}:${branchRef(this.#name)}`]).catch(
        (error: Error) => {
          throw new Unreachable(error.message);
        },
      );
    });
    this.#pushed = commit;
  }
}

function refusalOr<Result>(answer: Promise<Result>): Promise<Result | Refusal> {
  return answer.catch((error: unknown) => {
    if (error instanceof Refusal) return error;
    throw error;
  });
}
