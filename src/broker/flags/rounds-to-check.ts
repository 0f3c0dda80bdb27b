import { TEST_FLAGS, type TestFlagKind } from '../../protocol/flags.js';
import { taskOf } from '../../protocol/ids.js';
import { gateDigest } from '../../protocol/settings/gate-definition.js';
import { testPathsOf } from '../../protocol/test-paths.js';
import { runsOfCandidate } from '../gates/candidate-runs.js';
import { protectedBranches } from '../landing/protected-branches.js';
import { type Project, projectFor, projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { type Candidate, candidateById } from '../tasks/candidates.js';
import { type Task, taskById } from '../tasks/tasks.js';
import { type Answer, checksOf, recordAnswer } from './flag-record.js';

/** A round whose tests have yet to be checked, under its project's settings as they now are. */
export interface RoundToCheck {
  task: Task;
  candidate: Candidate;
  project: Project;
  testPaths: string[];
  kinds: TestFlagKind[];
  /** Of the gate. A yes or a no holds for as long as this does. */
  digest: string;
  /** All that could give an answer where there was none: the gate, the round's own gate runs, a conflict, its base. */
  standing: string;
}

const UNSETTLED = `SELECT * FROM tasks WHERE state = 'open' AND project = ? AND "into" = ? AND candidate NOT NULL
  AND NOT EXISTS (SELECT 1 FROM landings WHERE task = tasks.id AND endedSeq IS NULL)
  AND (SELECT count(*) FROM flag_checks WHERE candidate = tasks.candidate AND testPaths = ? AND basis = ?) < ?
  ORDER BY priority DESC, seq`;

function standingOf(broker: Broker, { id, gateRun, obstacleCode, stackedOn }: Candidate, digest: string): string {
  const runs = runsOfCandidate(broker, id).map((run) => run.id);
  const under = stackedOn && taskById(broker, taskOf(stackedOn)).state;
  return JSON.stringify([digest, runs.length > 0 ? runs : gateRun, obstacleCode, under]);
}

/** It also forgets the answers that no longer hold. A flag stays until the new check has an answer. */
export function roundsToCheck(broker: Broker, name: string): RoundToCheck[] {
  return protectedBranches(broker, projectNamed(broker, name)).flatMap(({ branch }) => {
    const project = projectFor(broker, name, branch);
    const testPaths = testPathsOf(project);
    if (!testPaths) return [];
    const [setting, digest] = [JSON.stringify(project.testPaths ?? null), gateDigest(project.gate)];
    return broker.all<Task>(UNSETTLED, name, branch, setting, digest, TEST_FLAGS.length).flatMap((task) => {
      const candidate = candidateById(broker, task.candidate as Candidate['id']);
      const standing = standingOf(broker, candidate, digest);
      const checks = checksOf(broker, candidate.id);
      const kinds = TEST_FLAGS.filter((kind) => {
        const check = checks.find((one) => one.kind === kind);
        if (check?.testPaths === setting && [digest, standing].includes(String(check.basis))) return false;
        if (check && check.state !== 'raised')
          broker.run('DELETE FROM flag_checks WHERE candidate = ? AND kind = ?', candidate.id, kind);
        return true;
      });
      return kinds.length > 0 ? { task, candidate, project, testPaths, kinds, digest, standing } : [];
    });
  });
}

export function settleCheck(broker: Broker, round: RoundToCheck, kind: TestFlagKind, answer: Answer): void {
  const basis = answer.state === 'unanswered' ? round.standing : round.digest;
  recordAnswer(broker, round.candidate.id, kind, answer, { testPaths: round.project.testPaths, basis });
}
