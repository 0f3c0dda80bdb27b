import { SERVICE } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { requirePerson } from '../authority/classify.js';
import type { Lock } from '../landing/lock.js';
import { insertVerdict } from '../reviews/give-verdict.js';
import { latestVerdicts } from '../reviews/verdicts.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import type { Candidate } from '../tasks/candidates.js';
import { liftHold, putOnHold, releaseTask } from '../tasks/task-verbs.js';
import { type Task, taskById } from '../tasks/tasks.js';
import { latestAct } from '../views/task-hindrances.js';
import { isBehind, openTaskOfPull, pullOfTask, type PullRecord } from './pull-requests.js';

export function isHeldByService(broker: Broker, { id, held }: Task): boolean {
  return !!held && latestAct(broker, 'task.held', id).actor === SERVICE;
}

function whyHold(record: PullRecord): string | undefined {
  if (record.draft) return 'The pull request is a draft.';
  if (isBehind(record)) return "The pull request's latest push has yet to be taken.";
  return record.refusal ? "The pull request's latest push was refused." : undefined;
}

/** Holds the task while the pull request is a draft, or has moved on to a commit that is no round. Another's hold stays. */
export function placeHold(lock: Lock, record: PullRecord): void {
  const { broker } = lock;
  const [task, why] = [openTaskOfPull(broker, record), whyHold(record)];
  if (!why || !task) return;
  const hasOldReason = isHeldByService(broker, task) && latestAct(broker, 'task.held', task.id).reason !== why;
  if (!task.held || hasOldReason) putOnHold(lock, SERVICE, task, why);
}

/** Also lifts the service's hold once it has no cause. The forge's objections must have been taken first. */
export function keepHold(lock: Lock, record: PullRecord): void {
  const task = openTaskOfPull(lock.broker, record);
  if (whyHold(record)) placeHold(lock, record);
  else if (task && isHeldByService(lock.broker, task)) liftHold(lock, SERVICE, task);
}

/** A task has one hold, so someone's own may have stood for the service's too. Only a person overrules the service's. */
export function releaseUnlessPullWaits(lock: Lock, caller: Instance, input: Input<'task_release'>): Task {
  const { broker } = lock;
  return broker.atomically(() => {
    const before = taskById(broker, input.task);
    const overrules = isHeldByService(broker, before);
    if (overrules) requirePerson(caller, "Ending a pull request's hold");
    const record = before.held && !overrules && pullOfTask(broker, before.id);
    releaseTask(lock, caller, input);
    if (record) placeHold(lock, record);
    return taskById(broker, before.id);
  });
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
