import { arbiterAwaitsFlags } from '../../broker/flags/arbiter-wait.js';
import { bringsOutsideCode } from '../../broker/forge/upstream-commits.js';
import { keepAsOwnRuns } from '../../broker/gates/candidate-runs.js';
import { TIP_IS_MENDED } from '../../broker/gates/mended-tip.js';
import { failAlike, failuresOnTip } from '../../broker/gates/red-tip.js';
import type { Branch } from '../../broker/landing/branches.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { ruleAwaiting } from '../../broker/rules/rule-outlook.js';
import { projectFor, projectNamed } from '../../broker/settings/projects.js';
import { ANY_EVENT } from '../../broker/store/changes.js';
import { candidateById, pathsOf, updateCandidate } from '../../broker/tasks/candidates.js';
import { noteObstacle, reportObstacle } from '../../broker/tasks/obstacles.js';
import { LATEST_NEWS } from '../../broker/tasks/task-news.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { gateDigest, runsEarly } from '../../gate/definition.js';
import { taskOf } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { everyStep } from '../../protocol/settings/gate-settings.js';
import { baseState } from '../landing/base-state.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import { NotRegenerated } from '../landing/regenerate.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { planTipCheck } from './blame.js';
import { type Due, PassedOver } from './passed-over.js';
import {
  isReviewed,
  lacksSecrets,
  mayRewriteOutsideGate,
  planCandidateRuns,
  type Round,
} from './plan-candidate-run.js';
import { isOfCurrentGate } from './schedule.js';

/** The latest rounds of open tasks outside the queue, where no run still says something about them. */
const DUE = `SELECT candidates.id, tip, ${LATEST_NEWS} AS news
  FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
  CROSS JOIN branches ON branches.project = tasks.project AND branches.branch = "into"
  CROSS JOIN json_each(?) AS gates ON gates.key = "into"
  LEFT JOIN gate_runs AS runs ON runs.id = candidates.gateRun
  WHERE tasks.state = 'open' AND tasks.project = ? AND tip NOT NULL
    AND NOT EXISTS (SELECT 1 FROM landings WHERE task = tasks.id AND endedSeq IS NULL)
    AND (runs.id IS NULL OR runs.state = 'cancelled' OR (${TIP_IS_MENDED}) OR gates.value !=
      coalesce((SELECT digest FROM candidate_runs WHERE candidate = candidates.id), runs.digest))
  ORDER BY priority DESC, tasks.seq`;

/** A branch that has early runs, and the digest of its gate. Where `early` is off, only a rule or an arbiter causes one. */
interface Gated {
  branch: Branch;
  digest: string;
  early: boolean;
}

/**
 * Finds work for spare slots. Each submitted candidate gets one run of its jobs for each definition of the gate, and
 * another once a tip that failed it is mended.
 */
export class EarlyRuns {
  readonly #repository: Repository;
  readonly #pins: Pins;
  readonly #passedOver: PassedOver;

  constructor(repository: Repository, pins: Pins) {
    this.#repository = repository;
    this.#pins = pins;
    this.#passedOver = new PassedOver(repository.gitDir);
  }

  /** It stops looking once the queue has something else to do, so that no landing waits behind the search. */
  async next(isIdle: () => boolean): Promise<PlannedGateRun[] | undefined> {
    const { broker, project } = this.#repository;
    const gated = protectedBranches(broker, projectNamed(broker, project)).flatMap((branch) => {
      const { gate, autoLand, testPaths } = projectFor(broker, project, branch.branch);
      const early = runsEarly(gate);
      return (early || autoLand || testPaths) && everyStep(gate).length > 0
        ? [{ branch, digest: gateDigest(gate), early }]
        : [];
    });
    if (gated.length === 0) return undefined;
    return (await this.#suspectTip(gated)) ?? this.#nextCandidate(gated, isIdle);
  }

  /** A red early run keeps its candidate out of the queue, so no landing would ever find out that the tip is red. */
  async #suspectTip(gated: Gated[]): Promise<PlannedGateRun[] | undefined> {
    const { broker, gitDir, project } = this.#repository;
    for (const { branch } of gated) {
      const failures = failuresOnTip(broker, branch).filter((run) =>
        isOfCurrentGate(projectNamed(broker, project), run),
      );
      for (const job of new Set(failures.map((run) => run.job))) {
        const [latest, ...earlier] = failures.filter((run) => run.job === job);
        const alike = latest && earlier.find((run) => failAlike(run, latest));
        if (!latest || !branch.tip || (!alike && job === null)) continue;
        const planned = await planTipCheck(gitDir, latest, branch.tip);
        const since = alike?.endedSeq ?? 0;
        if (gateResultOf(broker, planned, since, since).state === 'untested') return [planned];
      }
    }
    return undefined;
  }

  async #nextCandidate(gated: Gated[], isIdle: () => boolean): Promise<PlannedGateRun[] | undefined> {
    const { broker, project } = this.#repository;
    const { business } = broker;
    const digests = JSON.stringify(Object.fromEntries(gated.map(({ branch, digest }) => [branch.branch, digest])));
    const wanted = broker.all<Due>(DUE, digests, project).filter(({ id }) => {
      const task = taskById(broker, taskOf(id));
      if (gated.some(({ branch, early }) => early && branch.branch === task.into)) return true;
      if (ruleAwaiting(broker, task)) return true;
      return arbiterAwaitsFlags(broker, task) && isReviewed(broker, task, candidateById(broker, id));
    });
    for (const due of await this.#passedOver.sift(wanted, business)) {
      if (!isIdle()) break;
      const candidate = candidateById(broker, due.id);
      const paths = [due.id, candidate.stackedOn].flatMap((id) => (id ? pathsOf(broker, id) : []));
      // Noted first, so that a candidate on which git fails does not fail every step.
      this.#passedOver.note(due, business, paths);
      const planned = await this.#planFor({ task: taskById(broker, candidate.task), candidate });
      if (planned instanceof Refusal)
        this.#passedOver.note(due, business, paths, planned.fields.paths as string[] | undefined);
      else if (planned) {
        this.#passedOver.forget(due.id);
        return planned;
      }
    }
    return undefined;
  }

  async #planFor(round: Round): Promise<PlannedGateRun[] | Refusal | undefined> {
    const { task, candidate } = round;
    const { broker, project } = this.#repository;
    const waits = (why: string | null): undefined => {
      const earlyRunWaits = why && `Its gate run waits ${why}.`;
      if (earlyRunWaits !== candidate.earlyRunWaits) updateCandidate(broker, candidate.id, { earlyRunWaits });
    };
    if (bringsOutsideCode(broker, task) && !isReviewed(broker, task, candidate))
      return waits('for an approval, since the code comes from outside');
    if ((await baseState(this.#repository, task, [])) !== 'landed') return waits('for the work under it to land');
    const planned = await planCandidateRuns(this.#repository, this.#pins, round, 'early');
    if (planned instanceof NotRegenerated) {
      noteObstacle(broker, candidate.id, undefined);
      waits('for its landing, which has files to regenerate first');
      return planned;
    }
    if (planned instanceof Refusal) {
      // A merge that git could not carry out is no fault of the change.
      if (planned.code !== 'merge-failed') reportObstacle(broker, candidate.id, planned);
      return planned;
    }
    noteObstacle(broker, candidate.id, undefined);
    if (lacksSecrets(projectFor(broker, project, task.into), planned))
      return waits('for an approval, since the gate uses secrets');
    if (mayRewriteOutsideGate(broker, projectFor(broker, project, task.into), round))
      return waits("for a person's approval, since it changes peoplePaths and the gate runs on an outside CI");
    waits(null);
    const results = planned.map((each) => gateResultOf(broker, each, Infinity));
    if (results.some(({ state }) => state === 'untested')) return planned;
    const runs = results.flatMap(({ run }) => run ?? []);
    if (runs.length > 0) {
      keepAsOwnRuns(broker, candidate.id, gateDigest(projectFor(broker, project, task.into).gate), runs);
      // No event is written, and the check of its tests waits in this queue.
      broker.changes.announce([ANY_EVENT, project]);
    }
    return undefined;
  }
}
