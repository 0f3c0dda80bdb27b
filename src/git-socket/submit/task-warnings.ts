import type { Broker } from '../../broker/store/broker.js';
import type { Candidate } from '../../broker/tasks/candidates.js';
import { type ChosenTask, type Submission, unstartedTasks } from '../../broker/tasks/choose-task.js';
import { displacedRound, wasApproved } from '../../broker/tasks/second-job.js';
import { taskById } from '../../broker/tasks/tasks.js';
import type { CommitId, TaskId } from '../../protocol/ids.js';
import type { Warning } from './submit-warnings.js';

const NAMED_TASKS = 10;

function listTasks(ids: TaskId[]): string {
  const more = ids.length - NAMED_TASKS;
  return ids.slice(0, NAMED_TASKS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

function secondJob(broker: Broker, input: Submission, round: Candidate): Warning | undefined {
  const task = taskById(broker, round.task);
  const earlier = input.task || input.fetched ? undefined : displacedRound(broker, task);
  if (!earlier) return undefined;
  const losses = [
    wasApproved(broker, earlier) && `The approval of ${earlier.id} does not hold for it.`,
    input.title && input.title !== task.title && 'The title that you gave was not used.',
  ].filter(Boolean);
  if (losses.length === 0) return undefined;
  return {
    code: 'second-job',
    message: `This is a new round of ${task.id}, the open task of ${input.branch}. ${losses.join(' ')}`,
    with: earlier.id,
    paths: [],
    next: `If it is a separate job, this gives it a task of its own and puts ${task.id} back as it was: landgate submit --stack`,
  };
}

function unusedAssignment(broker: Broker, { project, fetched }: Submission, round: Candidate): Warning | undefined {
  const assigned = fetched ? [] : unstartedTasks(broker, project, round.submittedBy).map(({ id }) => id);
  const [first] = assigned;
  if (!first) return undefined;
  return {
    code: 'assigned-task',
    message: `This opened ${round.task}. Nothing has been submitted for ${listTasks(assigned)}, assigned to you.`,
    with: first,
    paths: [],
    next: `If it is for an assigned task, close ${round.task} and name that one: landgate submit --task ${first}`,
  };
}

function leftBehind(broker: Broker, round: Candidate, commits: CommitId[]): Warning | undefined {
  const sql = `SELECT tasks.id FROM tasks CROSS JOIN candidates ON candidates.id = tasks.candidate
    WHERE state = 'open' AND stackedOn GLOB ? || '/*' AND base NOT IN (SELECT value FROM json_each(?)) ORDER BY seq`;
  const above = broker.column<TaskId>(sql, round.task, commits);
  const [first] = above;
  if (!first) return undefined;
  return {
    code: 'base-amended',
    message: `${round.id} does not hold the commits under ${listTasks(above)}, stacked on an earlier round.`,
    with: first,
    paths: [],
    next: 'Whoever works on the stack runs: landgate restack',
  };
}

/** What a new round did to tasks that its author may not have meant. `commits` are those that it brings. */
export function taskWarnings(
  broker: Broker,
  input: Submission,
  { task }: ChosenTask,
  round: Candidate,
  commits: CommitId[],
): Warning[] {
  const found = task
    ? [secondJob(broker, input, round), leftBehind(broker, round, commits)]
    : [unusedAssignment(broker, input, round)];
  return found.filter((warning) => warning !== undefined);
}
