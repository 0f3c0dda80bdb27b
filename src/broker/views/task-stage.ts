import { HUMAN, SERVICE, type TaskId } from '../../protocol/ids.js';
import { isNamedIn } from '../authority/is-named-in.js';
import type { Instance } from '../settings/business.js';
import type { Broker } from '../store/broker.js';
import { candidateById } from '../tasks/candidates.js';
import { type Task, taskById } from '../tasks/tasks.js';
import { because, type Stage } from './stage.js';
import { withConflicts, withFaults, withStoppages } from './task-hindrances.js';
import { progressOf } from './task-progress.js';

export type { Stage };

/** A task that waits only for the one under it waits on whoever holds up the lowest such task of its stack. */
function ownStage(broker: Broker, task: Task): Stage {
  const { under, ...stage } = progressOf(broker, task);
  if (!under)
    return task.candidate
      ? withFaults(broker, task, candidateById(broker, task.candidate), stage)
      : withConflicts(broker, task, stage);
  const stack = new Set<TaskId>([task.id]);
  for (let id: TaskId | undefined = under; id && !stack.has(id); id = progressOf(broker, taskById(broker, id)).under)
    stack.add(id);
  const lowest = taskById(broker, [...stack].at(-1) ?? under);
  if (progressOf(broker, lowest).under) return stage;
  const below = withStoppages(broker, lowest, ownStage(broker, lowest));
  const reason = `${task.candidate} is built on ${lowest.id}, which must land first.`;
  return because(reason, { ...below, stage: stage.stage, indirect: true });
}

/** Where the task stands, whom it waits on and why. It only describes: nothing that lands depends on it. */
export function stageOf(broker: Broker, task: Task): Stage {
  if (task.state !== 'open') return progressOf(broker, task);
  const stage = ownStage(broker, task);
  return stage.indirect ? stage : withStoppages(broker, task, stage);
}

export function waitsOn({ waitingOn, excused, byRole }: Stage, instance: Instance): boolean {
  if (excused?.includes(instance.name)) return false;
  if (waitingOn.includes(instance.name) || (instance.person && waitingOn.includes(HUMAN))) return true;
  return !!byRole && isNamedIn(waitingOn, instance);
}

function stepFor(stage: Stage, caller: Instance): string {
  if (waitsOn(stage, caller)) return (caller.person && stage.personStep) || stage.step;
  const others = stage.waitingOn.filter((name) => name !== SERVICE);
  return others.length > 0 ? `Wait for ${others.join(' or ')}.` : stage.step;
}

export function nextStep(stage: Stage, caller: Instance): string {
  return stage.reason ? `${stage.reason} ${stepFor(stage, caller)}` : stepFor(stage, caller);
}
