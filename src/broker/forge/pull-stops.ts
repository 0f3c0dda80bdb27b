import { SERVICE } from '../../protocol/ids.js';
import type { Lock } from '../landing/lock.js';
import { insertVerdict } from '../reviews/give-verdict.js';
import { latestVerdicts } from '../reviews/verdicts.js';
import type { Candidate } from '../tasks/candidates.js';
import { liftHold, putOnHold } from '../tasks/task-verbs.js';
import { taskById } from '../tasks/tasks.js';
import { latestAct } from '../views/task-hindrances.js';
import type { PullRecord } from './pull-requests.js';

/** Holds the task while the pull request is a draft, or has moved on to a commit that was refused. Another's hold stays. */
export function keepHold(lock: Lock, { task: id, draft, refusal }: PullRecord): void {
  const { broker } = lock;
  const task = id && taskById(broker, id);
  if (task?.state !== 'open') return;
  const why = draft ? 'The pull request is a draft.' : refusal && "The pull request's latest push was refused.";
  if (why && !task.held) putOnHold(lock, SERVICE, task, why);
  if (!why && task.held && latestAct(broker, 'task.held', task.id).actor === SERVICE) liftHold(lock, SERVICE, task);
}

/** Gives a pull request's new task what stood against its last one, which closing and reopening must not get rid of. */
export function carryStops(lock: Lock, { task: earlier }: PullRecord, round: Candidate): void {
  const { broker } = lock;
  if (!earlier || earlier === round.task) return;
  const [before, task] = [taskById(broker, earlier), taskById(broker, round.task)];
  for (const given of latestVerdicts(broker, earlier)) {
    if (given.verdict !== 'changes' || given.dismissedBy) continue;
    insertVerdict(broker, task, {
      ...given,
      candidate: round.id,
      comments: [],
      carriedFrom: given.carriedFrom ?? given.candidate,
    });
  }
  const { actor, reason } = latestAct(broker, 'task.held', earlier);
  if (before.held && actor !== SERVICE) putOnHold(lock, actor, task, reason ?? `${earlier} was on hold.`);
}
