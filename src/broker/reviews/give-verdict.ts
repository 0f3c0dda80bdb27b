import { taskOf } from '../../protocol/ids.js';
import type { Input } from '../../protocol/operations/operations.js';
import { placeName } from '../../protocol/place-name.js';
import { notFound, Refusal } from '../../protocol/refusal.js';
import type { VerdictView } from '../../protocol/views.js';
import { exercise } from '../authority/authority.js';
import type { Lock } from '../landing/lock.js';
import { notify } from '../messages/messages.js';
import { requireMessaging } from '../messages/messaging-lists.js';
import type { Instance } from '../settings/business.js';
import { projectNamed } from '../settings/projects.js';
import { type Broker, now } from '../store/broker.js';
import { appendEvent } from '../store/trail.js';
import { advanceTask } from '../tasks/advance-task.js';
import { candidateById } from '../tasks/candidates.js';
import { taskEvent } from '../tasks/change-task.js';
import { openTaskById } from '../tasks/open-tasks.js';
import { requireLatest } from '../tasks/rounds.js';
import { authorsOf, type Task, taskById, taskClosed } from '../tasks/tasks.js';
import { insertThreads } from '../threads/threads.js';
import { isOwnWork } from './review-rules.js';
import { latestVerdicts, type Verdict } from './verdicts.js';

export function insertVerdict(
  broker: Broker,
  task: Task,
  given: Omit<VerdictView, 'at' | 'dismissedBy' | 'lapsed'>,
): Verdict {
  const { candidate, instance, verdict, reason, comments, carriedFrom } = given;
  const fields = { task: task.id, candidate, instance, verdict, reason, comments, carriedFrom, at: now() };
  const body = { project: task.project, verdict, reason, carriedFrom: carriedFrom ?? undefined };
  appendEvent(broker, carriedFrom ? 'verdict.carried' : 'verdict.given', instance, candidate, body);
  return broker.insert<Verdict>('verdicts', fields);
}

function describe({ instance, verdict, candidate, reason, comments }: Verdict): string {
  const head = `${instance} ${verdict === 'approve' ? 'approves' : 'asks for changes to'} ${candidate}`;
  const notes = comments.map((comment) => `${placeName(comment)}: ${comment.body}`);
  return [reason ? `${head}: ${reason}` : `${head}.`, ...notes].join('\n');
}

export function giveVerdict({ broker, project }: Lock, caller: Instance, input: Input<'give_verdict'>): Verdict {
  const { verdict, comments, decision } = input;
  const reason = input.reason?.trim() || null;
  return broker.atomically(() => {
    const { id, submittedBy } = candidateById(broker, input.candidate);
    const task = taskById(broker, taskOf(id));
    if (isOwnWork(caller, authorsOf(broker, task), projectNamed(broker, project))) {
      throw new Refusal('self-review', `${caller.name} is an author of ${task.id}.`);
    }
    exercise(broker, caller, { action: 'review.verdict', target: id, decision });
    if (task.state !== 'open') throw taskClosed(task);
    requireLatest(task, id);
    if (verdict === 'changes' && !reason) {
      throw new Refusal('invalid-request', 'reason: a request for changes must say what to change.');
    }
    const requester = broker.business.instances.get(submittedBy);
    if (requester) requireMessaging(caller, requester, broker.business.arbiters);

    const fields = { candidate: id, instance: caller.name, verdict, reason, comments, carriedFrom: null };
    const given = insertVerdict(broker, task, fields);
    insertThreads(broker, { task: task.id, candidate: id, author: caller.name }, comments);
    notify(broker, [submittedBy, task.assignee ?? submittedBy], 'REVIEW-RESULT', describe(given), {
      task: task.id,
      candidate: id,
    });
    advanceTask(broker, task.id);
    return given;
  });
}

export function dismissVerdict({ broker }: Lock, person: Instance, input: Input<'dismiss_verdict'>): void {
  const { reviewer, reason } = input;
  broker.atomically(() => {
    const task = openTaskById(broker, input.task);
    const standing = latestVerdicts(broker, task.id).find(
      ({ instance, verdict, dismissedBy }) => instance === reviewer && verdict === 'changes' && !dismissedBy,
    );
    if (!standing) notFound(`standing request for changes to ${task.id} from`, reviewer);
    if (isOwnWork(person, authorsOf(broker, task), projectNamed(broker, task.project))) {
      throw new Refusal('self-review', `${person.name} is an author of ${task.id}, and the project sets twoPerson.`);
    }
    broker.run('UPDATE verdicts SET dismissedBy = ? WHERE seq = ?', person.name, standing.seq);
    taskEvent(broker, 'verdict.dismissed', person.name, task, { candidate: standing.candidate, reviewer, reason });
    const body = `${person.name} dismissed the changes that ${reviewer} asked for in ${task.id}: ${reason}`;
    notify(broker, [reviewer, task.assignee ?? reviewer], 'REVIEW-RESULT', body, {
      task: task.id,
      candidate: standing.candidate,
    });
    advanceTask(broker, task.id);
  });
}
