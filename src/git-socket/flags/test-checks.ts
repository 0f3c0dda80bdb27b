import { isDeepStrictEqual } from 'node:util';
import { type Answer, recordAnswer } from '../../broker/flags/flag-record.js';
import { roundsToCheck, type RoundToCheck, settleCheck } from '../../broker/flags/rounds-to-check.js';
import { runsOfCandidate } from '../../broker/gates/candidate-runs.js';
import { gateRunById } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { testsOfRun } from '../../broker/tests/run-tests.js';
import { treeOf } from '../../git/refs.js';
import type { TestFlagKind } from '../../protocol/flags.js';
import type { CandidateId, CommitId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { baseState } from '../landing/base-state.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import { isReviewed, lacksSecrets, mayRewriteOutsideGate } from '../queue/plan-candidate-run.js';
import { isOfCurrentGate } from '../queue/schedule.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import { planTestCheck, reportingSteps, type TestPlan } from './plan-test-check.js';
import { changedTests, deletedIn } from './test-files.js';
import { droppedAnswer } from './tests-dropped.js';
import { noAnswerFrom, weakenedAnswer } from './tests-weakened.js';
import { TrustedTests } from './trusted-tests.js';

/** What was found when a round was last looked at. It is looked at again once its standing or `testPaths` change. */
interface Look {
  key: string;
  deleted: string[];
  /** The place in the trail. A gate run that failed before it is made again. */
  since: number;
  plan?: TestPlan;
}

/** Works out `tests-weakened` and `tests-dropped` in the queue's step, and finds the gate runs for them. */
export class TestChecks {
  readonly #repository: Repository;
  readonly #pins: Pins;
  readonly #trusted = new Map<string, TrustedTests>();
  #looks = new Map<CandidateId, Look>();

  constructor(repository: Repository, pins: Pins) {
    this.#repository = repository;
    this.#pins = pins;
  }

  get commitsInUse(): CommitId[] {
    const runs = [...this.#looks.values()].flatMap(({ plan }) => (plan ? [...plan.own, ...plan.trusted] : []));
    return runs.map(({ commit }) => commit);
  }

  /**
   * Stores the answers that can be given, and returns the gate runs that would give more. Once the queue has something
   * else to do, it asks git about only one more round.
   */
  async advance(isIdle: () => boolean): Promise<PlannedGateRun[]> {
    const { broker, project } = this.#repository;
    const looks = new Map<CandidateId, Look>();
    const wanted: PlannedGateRun[] = [];
    let hasLooked = false;
    for (const round of roundsToCheck(broker, project)) {
      const key = JSON.stringify([round.standing, round.testPaths]);
      let look = this.#looks.get(round.candidate.id);
      if (look?.key !== key) {
        look = hasLooked && !isIdle() ? undefined : await this.#look(round, key, isIdle);
        hasLooked = true;
      }
      if (!look) continue;
      looks.set(round.candidate.id, look);
      if (look.plan) wanted.push(...(await this.#judge(round, look, look.plan)));
    }
    this.#looks = looks;
    return wanted;
  }

  /** Gives nothing if there was no time to read the branch's past. */
  async #look(round: RoundToCheck, key: string, isIdle: () => boolean): Promise<Look | undefined> {
    const { broker, gitDir, project, log } = this.#repository;
    const { task, candidate, testPaths } = round;
    const [since = 0] = broker.column<number>('SELECT max(seq) FROM events');
    const look: Look = { key, deleted: [], since };
    try {
      const [base, top] = [await treeOf(gitDir, candidate.base), await treeOf(gitDir, candidate.commit)];
      look.deleted = deletedIn(await changedTests(gitDir, testPaths, base, top), testPaths);
      // This much is shown at once. With no basis, it leaves the reports still to be compared.
      if (look.deleted.length > 0 && round.kinds.includes('tests-dropped')) {
        const grounds = { testPaths: round.project.testPaths, basis: '' };
        recordAnswer(broker, candidate.id, 'tests-dropped', await droppedAnswer(broker, look.deleted, []), grounds);
      }
      if ((await baseState(this.#repository, task, [])) !== 'landed') return look;
      const tests = this.#testsOf(round);
      if (!(await tests.catchUp(isIdle))) return undefined;
      const plan = await planTestCheck(this.#repository, this.#pins, round.project, round, tests);
      if (plan instanceof Refusal) this.#giveUp(round, { state: 'unanswered', message: plan.message });
      else if (plan.own.length === 0 || candidate.gateRun) look.plan = plan;
    } catch (error) {
      log.warn({ err: error, project }, "a candidate's tests could not be checked");
      this.#giveUp(round, { state: 'unanswered', message: "The check failed. The service's log says why." });
    }
    return look;
  }

  #testsOf({ task: { into }, testPaths }: RoundToCheck): TrustedTests {
    const kept = this.#trusted.get(into);
    if (kept && isDeepStrictEqual(kept.testPaths, testPaths)) return kept;
    const tests = new TrustedTests(this.#repository, into, testPaths);
    this.#trusted.set(into, tests);
    return tests;
  }

  #giveUp(round: RoundToCheck, answer: Answer): void {
    for (const kind of round.kinds) settleCheck(this.#repository.broker, round, kind, answer);
  }

  /** Only code that has been run under this gate, and has passed it, is run again. */
  #hasPassed({ candidate: { gateRun }, project }: RoundToCheck): boolean {
    const run = gateRun && gateRunById(this.#repository.broker, gateRun);
    return !!run && run.state === 'green' && isOfCurrentGate(project, run);
  }

  async #judge(round: RoundToCheck, look: Look, plan: TestPlan): Promise<PlannedGateRun[]> {
    const { broker } = this.#repository;
    const { task, candidate, project } = round;
    if (plan.own.length > 0 && !this.#hasPassed(round)) return [];
    const kept = runsOfCandidate(broker, candidate.id).filter(({ state }) => state === 'green');
    const wanted: PlannedGateRun[] = [];
    /** The runs, once all have ended. */
    const endsOf = (planned: PlannedGateRun[]): GateRun[] | undefined => {
      const ended = planned.flatMap((each) => {
        const own = kept.find(({ tree, digest }) => tree === each.tree && digest === each.digest);
        let { state, run } = own ? { state: own.state, run: own } : gateResultOf(broker, each, look.since);
        // An earlier green run of the tip is of no use without its reports.
        if (run && planned === plan.base && testsOfRun(broker, run).some((report) => report.state !== 'read'))
          ({ state, run } = gateResultOf(broker, each, look.since, look.since));
        if (state === 'untested') wanted.push(each);
        return run && state !== 'running' ? run : [];
      });
      return ended.length === planned.length ? ended : undefined;
    };

    const own = endsOf(plan.own);
    const failed = own?.find(({ state }) => state !== 'green');
    const answerTo = async (kind: TestFlagKind, green: GateRun[]): Promise<Answer | undefined> => {
      if (failed) return noAnswerFrom(failed, 'with its own tests on a later tip');
      const runs = endsOf(kind === 'tests-weakened' ? plan.trusted : plan.base);
      if (!runs) return undefined;
      if (kind === 'tests-weakened') return weakenedAnswer(plan, runs);
      const comparisons = plan.base.flatMap((planned) => {
        const [before, after] = [runs, green].map((list) => list.find(({ job }) => job === planned.job));
        return before && after ? reportingSteps(project, planned).map((step) => ({ step, before, after })) : [];
      });
      return droppedAnswer(broker, look.deleted, comparisons);
    };
    const open: TestFlagKind[] = [];
    for (const kind of round.kinds) {
      const answer = own && (await answerTo(kind, own));
      if (answer) settleCheck(broker, round, kind, answer);
      else open.push(kind);
    }
    if (open.length === 0) look.plan = undefined;

    // An approval may have lapsed since the plan was made.
    const runs = wanted.map((each) => ({ ...each, reviewed: isReviewed(broker, task, candidate) }));
    return lacksSecrets(project, runs) || mayRewriteOutsideGate(broker, project, round) ? [] : runs;
  }
}
