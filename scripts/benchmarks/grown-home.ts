import { recordAnswer } from '../../src/broker/flags/flag-record.js';
import type { Lock } from '../../src/broker/landing/lock.js';
import { instanceNamed } from '../../src/broker/settings/business.js';
import { appendEvent } from '../../src/broker/store/trail.js';
import { updateCandidate } from '../../src/broker/tasks/candidates.js';
import { checkSubmission, submitRound } from '../../src/broker/tasks/submit-round.js';
import { closeTask } from '../../src/broker/tasks/task-verbs.js';
import { recordPushers } from '../../src/broker/tasks/working-branches.js';
import { gitLines, runGit } from '../../src/git/start-git.js';
import { gitDirOf } from '../../src/git-socket/repository/bare-repository.js';
import { CONTENT_FLAGS } from '../../src/protocol/flags.js';
import { homeAt } from '../../src/protocol/home.js';
import { type CandidateId, type CommitId, candidateRef } from '../../src/protocol/ids.js';
import type { Project } from './project.js';
import { writeRecord } from './write-record.js';

const CANDIDATES = 10_000;
const EVENTS = 1_000_000;
const AT_A_TIME = 500;

/** What the service records of a push, a submit and a close, and the task's share of the events. */
function recordCandidate(lock: Lock, branch: string, base: CommitId, commit: CommitId, path: string): CandidateId {
  const { broker } = lock;
  const [coder, input] = [instanceNamed(broker.business, 'coder'), { project: 'app', branch }];
  const change = { base, commit, commits: [commit], paths: [path], subject: `Edit for ${branch}` };
  const facts = { ...change, stackedOn: null, joins: [], sameChange: false, combined: [] };
  recordPushers(lock, coder.name, [commit]);
  const { id, task } = submitRound(lock, coder, input, checkSubmission(broker, coder, input), facts);
  updateCandidate(broker, id, { pinned: 1 });
  for (const kind of CONTENT_FLAGS) recordAnswer(broker, id, kind, { state: 'clear' });
  const allowed = { project: 'app', action: 'task.update.assigned', target: task, classification: 'within' } as const;
  for (let count = 0; count < EVENTS / CANDIDATES; count++)
    appendEvent(broker, 'action.allowed', coder.name, task, allowed);
  closeTask(lock, instanceNamed(broker.business, 'human'), { task, reason: 'Not needed' });
  return id;
}

/**
 * Gives an idle service a long past. A million calls would take hours, so the service's own functions write the record
 * from here, and git fetches each candidate's commit to its ref.
 */
export async function grow({ service, sample }: Project): Promise<void> {
  const home = homeAt(service.home);
  const gitDir = gitDirOf(home, 'app');
  for (let first = 0; first < CANDIDATES; first += AT_A_TIME) {
    const branches = await sample.addBranches('old', AT_A_TIME, first);
    const [base, ...commits] = (await gitLines(sample.gitDir, ['rev-parse', 'main', ...branches])) as CommitId[];
    const refspecs = writeRecord(home, (lockOf) =>
      commits.map((commit, index) => {
        const [branch, path] = [branches[index] as string, sample.changedBy(first + index)];
        return `${commit}:${candidateRef(recordCandidate(lockOf('app'), branch, base as CommitId, commit, path))}`;
      }),
    );
    await runGit(gitDir, ['fetch', '--quiet', sample.gitDir, ...refspecs], { config: { 'core.fsync': 'none' } });
    await runGit(gitDir, ['pack-refs', '--all']);
    await sample.deleteBranches(branches);
  }
}
