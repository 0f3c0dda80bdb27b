import { branchOf } from '../../broker/landing/branches.js';
import type { WorkFacts } from '../../broker/landing/land-rules.js';
import { candidateById, latestRound } from '../../broker/tasks/candidates.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import { isAncestor } from '../../git/refs.js';
import { type TaskId, taskOf } from '../../protocol/ids.js';
import type { BareRepository } from '../repository/bare-repository.js';

/** Whether the base of the task's latest round is in the branch's history, squashed onto it, or among the tasks `ahead`. */
export async function baseState(
  { broker, gitDir }: BareRepository,
  task: Task,
  ahead: TaskId[],
): Promise<WorkFacts['base']> {
  const { tip, epoch } = branchOf(broker, task.project, task.into);
  if (!task.candidate || !tip) return 'replaced';
  const { base, stackedOn, epoch: submittedIn } = candidateById(broker, task.candidate);
  if (!stackedOn) return submittedIn === epoch || (await isAncestor(gitDir, base, tip)) ? 'landed' : 'replaced';

  const under = taskById(broker, taskOf(stackedOn));
  const bringsBase = await isAncestor(gitDir, base, latestRound(broker, under).commit);
  if (bringsBase && ahead.includes(under.id)) return 'landed';
  if (bringsBase && under.commit && (await isAncestor(gitDir, under.commit, tip))) return 'landed';
  if (await isAncestor(gitDir, base, tip)) return 'landed';
  return bringsBase && under.state === 'open' ? 'waiting' : 'replaced';
}
