import { gitText } from '../../src/git/start-git.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { Refusal } from '../../src/protocol/refusal.js';
import type { STRATEGIES } from '../../src/protocol/strategies.js';
import { approve, type Team } from '../team.js';
import { explain, explainRebase, type Landed, type Outcome } from './explain.js';
import type { History, Original } from './history.js';
import { type Talk, talkTo } from './talk.js';

const project = 'replay';

export interface Way {
  strategy: (typeof STRATEGIES)[number];
  /** The paths of a `union` rule. */
  union: string[];
}

export class Replay {
  readonly #history: History;
  readonly #team: Team;
  readonly #talk: Talk;
  readonly #rebases: boolean;

  private constructor(history: History, team: Team, remote: string, rebases: boolean) {
    this.#history = history;
    this.#team = team;
    this.#talk = talkTo(history.gitDir, remote, team.coder);
    this.#rebases = rebases;
  }

  static async start(history: History, team: Team, { strategy, union }: Way): Promise<Replay> {
    const { remote } = await team.person.call('add_project', {
      name: project,
      from: history.gitDir,
      strategy,
      merges: union.length > 0 ? [{ paths: union, with: 'union' }] : [],
      gate: { steps: [], sandbox: 'none' },
    });
    return new Replay(history, team, remote, strategy === 'rebase');
  }

  async #tip(): Promise<CommitId> {
    return (await gitText(this.#history.gitDir, ['rev-parse', 'refs/heads/main'])) as CommitId;
  }

  /** Push, review, decision and landing. It gives the tip that the remote then serves, or the refusal. */
  async #land(branch: string, commit: CommitId): Promise<Landed | Refusal> {
    await this.#talk('push', `+${commit}:refs/heads/${branch}`);
    try {
      const candidate = await this.#team.coder.call('request_review', { project, branch });
      const approved = await approve(this.#team, candidate);
      const { combined } = await this.#team.mergeGate.call('land_work', { ...approved, wait: true });
      await this.#talk('fetch', 'refs/heads/main:refs/heads/main');
      return { tip: await this.#tip(), combined: combined.map(({ path }) => path) };
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  async #matches(change: Original): Promise<boolean> {
    return (await this.#history.differingPaths('refs/heads/main', change.id)).length === 0;
  }

  /** Afterwards the tip has the change's original tree, so that one difference does not spill into the next. */
  async play(change: Original): Promise<Outcome> {
    const branch = `change-${change.id.slice(0, 12)}`;
    const submitted = await this.#history.rebuildBranch(change);
    const result = await this.#land(branch, submitted);
    let outcome = await explain(this.#history, change, result);
    if (this.#rebases && outcome.kind === 'unexplained' && result instanceof Refusal)
      outcome = (await explainRebase(this.#history, change, submitted, result)) ?? outcome;

    if (!(await this.#matches(change))) {
      // As an author would: merge the tip or start again from it, resolve it as the original did, and submit again.
      const parents = [...(this.#rebases ? [] : [submitted]), await this.#tip()];
      const second = await this.#land(branch, await this.#history.rebuild(change, parents));
      if (!(await this.#matches(change))) {
        const why = second instanceof Refusal ? second.toText() : 'It landed as another tree.';
        throw new Error(`The original tree of ${change.id} did not land in a second round. ${why}`);
      }
    }
    const { tasks } = await this.#team.person.call('list_tasks', { project });
    for (const { task } of tasks) await this.#team.person.call('task_close', { task, reason: outcome.cause });

    this.#history.setCounterpart(change.id, await this.#tip());
    return outcome;
  }
}
