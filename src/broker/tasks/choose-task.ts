import type { Input } from '../../protocol/operations/operations.js';
import { Refusal } from '../../protocol/refusal.js';
import { taskNamedBy } from '../../protocol/task-branch.js';
import type { Lock } from '../landing/lock.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { type Candidate, latestRound } from './candidates.js';
import { openTaskById } from './open-tasks.js';
import { openTaskOf, type Origin } from './origins.js';
import { displacedRound } from './second-job.js';
import type { Task } from './tasks.js';

export interface Submission extends Input<'request_review'> {
  /** It is someone else's work, from the forge, and so not what the caller was assigned. */
  fetched?: boolean;
  /** The service wrote it, for the caller. */
  origin?: Origin;
  /**
   * Set if the service took it from a pull request, whose author is the caller. It is called in the transaction that
   * makes the round, so that no rule sees the round without what the forge says of it.
   */
  fromPull?: (lock: Lock, round: Candidate) => void;
}

export interface ChosenTask {
  /** Undefined if the submit opens one. */
  task: Task | undefined;
  /** With `stack`: the task that had the branch until now. */
  below?: Task;
  /** The round that `below` goes back to, because its latest is the very commit that is now stacked. */
  restored?: Candidate;
}

/** The open tasks that are assigned to an instance, and for which nothing has been submitted. */
export function unstartedTasks(broker: Broker, project: string, assignee: string): Task[] {
  const sql = `SELECT * FROM tasks WHERE state = 'open' AND project = ? AND assignee = ? AND candidate IS NULL
    ORDER BY seq`;
  return broker.all(sql, project, assignee);
}

function namedTask(broker: Broker, id: string, { project, into }: Submission): Task {
  const task = openTaskById(broker, id);
  if (task.project === project && task.into === (into ?? task.into)) return task;
  throw new Refusal('invalid-request', `${id} is aimed at ${task.into} of ${task.project}.`, {
    next: 'Submit without --task to open a task for another branch.',
  });
}

/** The task whose latest round came from the branch, or else the one that the branch is named for. */
function taskOfBranch(broker: Broker, caller: string, { project, branch, into }: Submission): Task | undefined {
  const sql = `SELECT * FROM tasks WHERE state = 'open' AND project = ? AND (branch = ? OR id = ?)
    AND "into" = coalesce(?, "into") ORDER BY branch IS ? DESC, "into" = ? DESC, seq DESC`;
  const { defaultBranch } = projectNamed(broker, project);
  return broker.one(sql, project, branch, taskNamedBy(caller, branch), into, branch, defaultBranch);
}

/** A title asks for a new task, unless it is that of an assigned one. */
function assignedTask(broker: Broker, caller: string, input: Submission, into: string): Task | undefined {
  if (input.fetched) return undefined;
  const [only, other] = unstartedTasks(broker, input.project, caller).filter(
    (task) => !task.openedBySubmit && task.into === into && task.title === (input.title ?? task.title),
  );
  return other ? undefined : only;
}

/** Which task a submit is for. */
export function chooseTask(broker: Broker, caller: string, input: Submission): ChosenTask {
  if (input.origin) return { task: openTaskOf(broker, input.project, input.origin) };
  const named = input.task ? namedTask(broker, input.task, input) : undefined;
  const own = taskOfBranch(broker, caller, input);
  if (!input.stack || !own?.candidate || own.id === named?.id) {
    const into = input.into ?? projectNamed(broker, input.project).defaultBranch;
    return { task: named ?? own ?? assignedTask(broker, caller, input, into) };
  }
  const task = named ?? assignedTask(broker, caller, input, own.into);
  if (latestRound(broker, own).commit !== input.commit) return { task, below: own };
  const restored = displacedRound(broker, own);
  // With nothing to part from it, this is the same submit again.
  return restored ? { task, below: own, restored } : { task: named ?? own };
}
