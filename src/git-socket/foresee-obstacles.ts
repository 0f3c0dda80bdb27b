import { type Candidate, candidateById } from '../broker/tasks/candidates.js';
import { type Foreseen, noteObstacle, reportObstacle } from '../broker/tasks/obstacles.js';
import { type Task, taskById } from '../broker/tasks/tasks.js';
import { baseState } from './landing/base-state.js';
import type { Repository } from './repository/repository.js';

/** After a submit: notes what the round was warned of at the tip, and which tasks on top of it have lost their base. */
export async function foreseeObstacles(
  repository: Repository,
  { id, task }: Candidate,
  warnings: { code: string; message: string; with: string }[],
): Promise<void> {
  const { broker } = repository;
  const { into } = taskById(broker, task);
  noteObstacle(broker, id, warnings.find((warning) => warning.with === into) as Foreseen | undefined);
  const sql = `SELECT tasks.* FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
    WHERE state = 'open' AND stackedOn GLOB ? || '/*'`;
  for (const above of broker.all<Task & { candidate: Candidate['id'] }>(sql, task)) {
    const { stackedOn, obstacleCode } = candidateById(broker, above.candidate);
    const message = `${above.candidate} is built on ${stackedOn}, which ${id} has replaced.`;
    if ((await baseState(repository, above, [])) === 'replaced')
      reportObstacle(broker, above.candidate, { code: 'base-not-landed', message });
    else if (obstacleCode === 'base-not-landed') noteObstacle(broker, above.candidate, undefined);
  }
}
