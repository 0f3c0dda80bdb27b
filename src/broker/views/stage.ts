import { HUMAN } from '../../protocol/ids.js';
import type { TaskSummary } from '../../protocol/views.js';
import { maySee } from '../authority/sight.js';
import { isInUse } from '../authority/tokens.js';
import { pullLinkOf } from '../forge/pull-requests.js';
import { quoted } from '../messages/quoted.js';
import type { Broker } from '../store/broker.js';
import type { Task } from '../tasks/tasks.js';

export interface Stage {
  stage: TaskSummary['stage'];
  waitingOn: string[];
  /** What keeps the task from taking its usual course. Everyone who looks is told. */
  reason?: string;
  /** What those it waits on should do; or, where it waits on nobody, how it stands. */
  step: string;
  /** What a person does, where that differs. */
  personStep?: string;
  /** Instances that `waitingOn` seems to name, but that have had their say or may have none. */
  excused?: string[];
  /** Whether `waitingOn` names a role. Elsewhere `coder` is the instance, not everyone of that role. */
  byRole?: boolean;
  /** The step belongs to the task's base, branch or project, which has an inbox item of its own. */
  indirect?: boolean;
}

export function at(stage: Stage['stage'], waitingOn: string[], step: string, personStep?: string): Stage {
  return { stage, waitingOn, step, personStep };
}

export function because(reason: string | undefined, stage: Stage): Stage {
  return reason ? { ...stage, reason: stage.reason ? `${reason} ${stage.reason}` : reason } : stage;
}

/** Ends a sentence, with someone's own words if they gave any. */
export function saying(words: string | null | undefined): string {
  return words ? `: ${quoted(words)}.` : '.';
}

/** A stage that waits on the assignee, and also on people when nobody can act as that instance. */
export function atAssignee(
  broker: Broker,
  { id, assignee, project }: Task,
  stage: Stage['stage'],
  step: string,
): Stage {
  if (!assignee) return at(stage, [HUMAN], step);
  const pull = pullLinkOf(broker, id);
  if (pull?.author === assignee) return at(stage, [assignee], `Mend it by a push to ${pull.url}`);
  const instance = broker.business.instances.get(assignee);
  if (instance && !maySee(instance, project))
    return at(stage, [HUMAN], step, `${assignee} cannot see ${project}: landgate task reassign ${id} INSTANCE`);
  if (instance && isInUse(broker, instance)) return at(stage, [assignee], step);
  return at(
    stage,
    [assignee, HUMAN],
    step,
    `${assignee} has no token. Make one, or: landgate task reassign ${id} INSTANCE`,
  );
}
