import { branchOf } from '../../broker/landing/branches.js';
import { tipOf } from '../../broker/landing/protected-branches.js';
import type { Project } from '../../broker/settings/projects.js';
import { gateOfJob, jobNamed } from '../../gate/definition.js';
import { inputTree } from '../../git/input-tree.js';
import { treeOf } from '../../git/refs.js';
import { writeCommit } from '../../git/write-commit.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import type { PlannedGateRun } from '../landing/clearance.js';
import { planCandidateRuns, type Round } from '../queue/plan-candidate-run.js';
import type { Pins } from '../repository/pins.js';
import type { Repository } from '../repository/repository.js';
import type { PutBack, TrustedTests } from './trusted-tests.js';

/**
 * The gate runs that answer a round's checks of the tests. All are on the tip as it was when they were planned, so that
 * a busy branch cannot make them start again and again.
 */
export interface TestPlan extends Pick<PutBack, 'edits' | 'isWhole'> {
  /** On the merged tree. */
  own: PlannedGateRun[];
  /** With the trusted tests, for each of those that would then see other files. */
  trusted: PlannedGateRun[];
  /** On the tip alone, for each of those that writes a report. */
  base: PlannedGateRun[];
}

/** The steps of the gate run that write a report. */
export function reportingSteps({ gate }: Project, { job, stepNames }: PlannedGateRun): string[] {
  const { steps } = gateOfJob(gate, jobNamed(gate, job));
  return steps.flatMap(({ name, junit }) => (junit && stepNames.includes(name) ? name : []));
}

export async function planTestCheck(
  repository: Repository,
  pins: Pins,
  project: Project,
  round: Round,
  tests: TrustedTests,
): Promise<TestPlan | Refusal> {
  const { broker, gitDir } = repository;
  const tip = tipOf(branchOf(broker, project.name, round.task.into));
  const planned = await planCandidateRuns(repository, pins, round, 'flag');
  if (planned instanceof Refusal) return planned;
  const own = planned.filter(({ stepNames }) => stepNames.length > 0);
  if (!own[0]) return { own, trusted: [], base: [], edits: [], isWhole: true };

  const merged = await treeOf(gitDir, own[0].commit);
  const { tree, edits, isWhole } = await tests.putBack(tip, merged);
  const moved = async (run: PlannedGateRun, commit: CommitId, whole: TreeId): Promise<PlannedGateRun> => ({
    ...run,
    commit,
    tree: run.inputs ? (await inputTree(gitDir, whole, run.inputs)).id : whole,
  });

  const trusted: PlannedGateRun[] = [];
  if (tree !== merged) {
    const message = `Test ${round.candidate.id} with the trusted tests\n`;
    const commit = await writeCommit(gitDir, { tree, parents: [tip], message });
    await pins.add(commit, tip);
    for (const run of own) {
      const again = await moved(run, commit, tree);
      if (again.tree !== run.tree) trusted.push(again);
    }
  }
  const base: PlannedGateRun[] = [];
  for (const run of own)
    if (reportingSteps(project, run).length > 0) base.push(await moved(run, tip, await treeOf(gitDir, tip)));
  return { own, trusted, base, edits, isWhole };
}
