import { type Branch, branchOf } from '../../broker/branches.js';
import { addPaths, pathsOf } from '../../broker/candidates.js';
import { decisionById } from '../../broker/decisions.js';
import { type QueuedLanding, queueOf, refuseLanding, showGating } from '../../broker/landings.js';
import { projectNamed } from '../../broker/projects.js';
import { type LinkResult, planChain } from '../../gate/planner.js';
import { GitFailure } from '../../git/start-git.js';
import type { GateSettings } from '../../protocol/gate-settings.js';
import type { LandingId, TaskId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { diskFull } from '../disk-full.js';
import { noticeDrift } from '../drift.js';
import { checkAgain, landLinks } from '../land-work.js';
import type { Repository } from '../repository.js';
import { blame } from './blame.js';
import { Chain, type Link } from './chain.js';
import { type Finding, findingOf, type PlannedTrial, trialsOf } from './trials.js';

const REF_UPDATE_TRIES = 3;
const UNGATED_BATCH = 32;

/** How far ahead the chain is built: as far as the planner could want to test. */
function chainLength({ steps, slots, batch }: GateSettings): number {
  return steps.length === 0 ? UNGATED_BATCH : 2 * slots * batch;
}

export interface AssessedLink {
  link: Link;
  trial: PlannedTrial;
  finding: Finding;
  result: LinkResult;
}

/** One branch's part of the queue step. All that it keeps in memory can be made again from the record. */
export class BranchQueue {
  readonly chain: Chain;
  readonly #repository: Repository;
  readonly #name: string;
  readonly #failedUpdates = new Map<LandingId, number>();

  constructor(repository: Repository, name: string) {
    this.chain = new Chain(repository);
    this.#repository = repository;
    this.#name = name;
  }

  /** Refuses each queued landing that would no longer pass `checkLand`, so that none waits or is gated in vain. */
  async sweep(links: Link[] = []): Promise<void> {
    await this.#repository.withLock(async (held) => {
      await noticeDrift(this.#repository, held, this.#name);
      for (const { landing, paths } of links) addPaths(held, landing.candidate, paths);
      const ahead: TaskId[] = [];
      for (const landing of this.#landings()) {
        if (await checkAgain(this.#repository, held, landing, ahead)) ahead.push(landing.task);
      }
    });
  }

  /** Lands or refuses something and says `again`, or else returns the trials that should be running. */
  async step(): Promise<PlannedTrial[] | 'again'> {
    const { broker, project } = this.#repository;
    const branch = branchOf(broker, project, this.#name);
    const landings = this.#landings();
    if (branch.paused || landings.length === 0) return [];
    if (!branch.tip || branch.drifted) return this.sweep().then(() => 'again');

    await this.chain.rebuild(branch.tip, landings, chainLength(projectNamed(broker, project).gate));
    const stuck = this.chain.parked.find(({ atHead }) => atHead);
    if (stuck?.refusal) return this.#refuse(stuck.landing, stuck.refusal).then(() => 'again');
    if (this.chain.links.some((link) => this.#changesUnknownPath(link)))
      return this.sweep(this.chain.links).then(() => 'again');
    return this.#follow(branch);
  }

  assess(): AssessedLink[] {
    const { broker, project } = this.#repository;
    const trials = trialsOf(projectNamed(broker, project), this.chain.links);
    return this.chain.links.map((link, index) => {
      const trial = trials[index] as PlannedTrial;
      const finding = findingOf(broker, trial, link.landing.queuedSeq);
      const waived = finding.state !== 'green' && decisionById(broker, link.landing.decision).waiveGate;
      return { link, trial, finding, result: waived ? 'waived' : finding.state };
    });
  }

  /** Marks each landing with the nearest run that includes it. */
  showProgress(): void {
    const assessed = this.assess();
    this.#repository.broker.atomically(() => {
      for (const landing of this.#landings()) {
        const place = assessed.findIndex(({ link }) => link.landing.id === landing.id);
        const testing = assessed.find(({ result }, index) => place >= 0 && index >= place && result === 'running');
        showGating(this.#repository.broker, landing, testing?.finding.run?.id ?? null);
      }
    });
  }

  async #follow(branch: Branch): Promise<PlannedTrial[] | 'again'> {
    const assessed = this.assess();
    const { gate } = projectNamed(this.#repository.broker, branch.project);
    const plan = planChain(
      assessed.map(({ result }) => result),
      gate,
    );
    if (plan.land > 0) return this.#land(this.chain.links.slice(0, plan.land)).then(() => 'again');
    const blamed = plan.blame === null ? undefined : assessed[plan.blame];
    if (!blamed?.finding.run) return plan.test.flatMap((index) => assessed[index]?.trial ?? []);
    const tipTrial = await blame(this.#repository, branch, blamed.link, blamed.finding.run);
    return tipTrial ? [tipTrial] : 'again';
  }

  async #land(links: Link[]): Promise<void> {
    try {
      await landLinks(this.#repository, this.#name, links);
    } catch (error) {
      const head = links[0]?.landing;
      if (!(error instanceof GitFailure) || !head) throw error;
      this.#repository.log.warn({ err: error, landing: head.id }, 'the ref update failed');
      const failures = (this.#failedUpdates.get(head.id) ?? 0) + 1;
      this.#failedUpdates.set(head.id, failures);
      // Taking the lock settles the intent, so a landing whose ref did move is recorded and cannot be refused.
      if (failures < REF_UPDATE_TRIES) return this.sweep();
      await this.#refuse(
        head,
        diskFull(error) ?? new Refusal('ref-update-failed', `Git could not move ${this.#name}: ${error.stderr}`),
      );
    }
  }

  async #refuse(landing: QueuedLanding, refusal: Refusal): Promise<void> {
    await this.#repository.withLock(async (held) => {
      await noticeDrift(this.#repository, held, this.#name);
      if (await checkAgain(this.#repository, held, landing, [])) refuseLanding(held, landing.id, refusal);
    });
  }

  #changesUnknownPath({ landing, paths }: Link): boolean {
    const known = new Set(pathsOf(this.#repository.broker, landing.candidate));
    return paths.some((path) => !known.has(path));
  }

  #landings(): QueuedLanding[] {
    return queueOf(this.#repository.broker, this.#repository.project, this.#name);
  }
}
