import { standIn } from '../../broker/forge/accounts.js';
import type { PullRecord } from '../../broker/forge/pull-requests.js';
import { isHeldByService } from '../../broker/forge/pull-stops.js';
import type { Broker } from '../../broker/store/broker.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { obstacleOf } from '../../broker/views/task-hindrances.js';
import { taskView } from '../../broker/views/task-view.js';
import { failedPart } from '../../protocol/failed-part.js';
import { firstBytes } from '../../protocol/first-bytes.js';
import { shortCommit } from '../../protocol/ids.js';
import { whoIsWanted } from '../../protocol/missing-review.js';
import { placeName } from '../../protocol/place-name.js';
import type { TaskView } from '../../protocol/views.js';
import type { Status } from '../api/forge-api.js';
import { codeBlock, codeSpan } from './markdown.js';

/** GitHub takes 65,536 characters. */
const COMMENT_LENGTH = 60_000;
const QUOTE_BYTES = 4000;

/** What a pull request's author is told. It holds no flag, log or reason for a hold, since anyone may be reading. */
export interface Report {
  status: Omit<Status, 'name'>;
  comment: string;
}

type Standing = [Status['state'], string];

const DECIDING: Standing = ['pending', 'It has met its reviews, and waits for the decision to land it.'];
const QUEUED: Standing = ['pending', 'It is approved, and waits for the gate and for its turn to land.'];

function whyHeld(broker: Broker, { task }: TaskView, { draft }: PullRecord): string {
  if (draft) return 'It waits while it is a draft.';
  return isHeldByService(broker, taskById(broker, task))
    ? 'It waits until its latest push is taken.'
    : 'A maintainer has put it on hold.';
}

function standingOf(broker: Broker, task: TaskView, record: PullRecord): Standing {
  const isTheAuthors = task.waitingOn.includes(task.pullRequest?.author ?? '');
  const standings: Record<TaskView['stage'], Standing> = {
    work: ['pending', 'It waits for a push.'],
    review: ['pending', 'It waits for a review.'],
    changes: ['failure', 'A reviewer asks for changes. Push them to this pull request.'],
    raise: DECIDING,
    decision: DECIDING,
    land: QUEUED,
    queue: QUEUED,
    refused: isTheAuthors
      ? ['failure', 'It cannot land as it is. Mend it, and push.']
      : ['pending', 'It waits for a maintainer, and for nothing from its author.'],
    held: ['pending', whyHeld(broker, task, record)],
    done: task.commit
      ? ['success', `It landed as ${shortCommit(task.commit)}.`]
      : ['failure', 'It was closed without landing.'],
  };
  return standings[task.stage];
}

/** A heading, which must be safe already, and someone's words under it. */
function section(heading: string, words?: string | null): string {
  const cut = words && Buffer.byteLength(words) > QUOTE_BYTES ? `${firstBytes(words, QUOTE_BYTES)}…` : words;
  return cut ? `${heading}:\n\n${codeBlock(cut)}` : `${heading}.`;
}

function faultsOf(broker: Broker, view: TaskView): (string | false | null | undefined)[] {
  const { gate, lastRefusal, standingRefusal: no, stage, into } = view;
  const task = taskById(broker, view.task);
  const obstacle = obstacleOf(broker, task, latestRound(broker, task))?.reason;
  const hasFailed = gate?.state === 'red' || gate?.state === 'timeout';
  const isOwnFault = stage === 'refused' && view.waitingOn.includes(view.pullRequest?.author ?? '');
  const refused = obstacle ?? (isOwnFault && !hasFailed ? lastRefusal?.message : undefined);
  const how = gate?.state === 'timeout' ? 'ran out of time' : 'failed';
  return [
    refused && section(`It cannot go onto ${codeSpan(into)}`, refused),
    hasFailed && section(`The gate ${how} at ${codeSpan(failedPart(gate))}`, gate.failureLines),
    no && section(`${codeSpan(no.by)} has refused to land it`, no.reason),
  ];
}

function reviewsOf({ verdicts, threads, missingReviews }: TaskView, { uncounted }: PullRecord): string[] {
  return [
    ...missingReviews.map((rule) => `It needs ${rule.count} more from ${codeSpan(whoIsWanted(rule))}.`),
    ...verdicts.map(({ instance, verdict, reason }) =>
      section(`${codeSpan(instance)} ${verdict === 'approve' ? 'approves' : 'asks for changes'}`, reason),
    ),
    ...(uncounted ? [section('These reviews do not count', uncounted)] : []),
    ...threads.map((thread) =>
      section(
        `On ${codeSpan(placeName(thread))}`,
        thread.comments.map(({ author, body }) => `${author}: ${body}`).join('\n\n'),
      ),
    ),
  ];
}

function detailsOf(broker: Broker, task: TaskView, record: PullRecord): string[] {
  if (task.commit) return [`It is on ${codeSpan(task.into)} as ${task.commit}.`];
  if (task.state === 'closed') return [section('The reason', task.closeReason)];
  return [...faultsOf(broker, task).filter((part): part is string => !!part), ...reviewsOf(task, record)];
}

/** Whole parts only, since a code block that was cut would let the rest out. */
function fitted(parts: string[]): string {
  let room = COMMENT_LENGTH;
  const kept = parts.filter(({ length }) => (room -= length + 2) >= 0);
  return [...kept, ...(kept.length < parts.length ? ['There is more than a comment can hold.'] : [])].join('\n\n');
}

export function reportOn(broker: Broker, record: PullRecord, consoleUrl: string | undefined): Report | undefined {
  const { refusal, project, account, head } = record;
  if (refusal && head) {
    const description = `It cannot be taken at ${shortCommit(head)}.`;
    const why = section(`The refusal is ${codeSpan(refusal.code)}`, `${refusal.message}\n${refusal.next}`);
    return { status: { state: 'error', description }, comment: fitted([`**Landgate:** ${description}`, why]) };
  }
  if (!record.task) return undefined;
  const task = taskView(broker, standIn(broker, project, account), taskById(broker, record.task));
  const [state, description] = standingOf(broker, task, record);
  const url = consoleUrl && `${consoleUrl}/#/tasks/${task.task}`;
  const round = task.rounds.at(-1);
  const name = url ? `[${task.candidate}](${url})` : codeSpan(String(task.candidate));
  const which = `In Landgate this is ${name}, at ${round?.commit}.`;
  const comment = fitted([`**Landgate:** ${description}`, which, ...detailsOf(broker, task, record)]);
  return { status: { state, description, url }, comment };
}
