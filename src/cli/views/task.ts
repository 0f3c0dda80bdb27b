import { shortCommit } from '../../protocol/ids.js';
import { combinedIn, describeCombined, describeJoin } from '../../protocol/merge-wording.js';
import { whoIsWanted } from '../../protocol/missing-review.js';
import { oneLine } from '../../protocol/plain-text.js';
import { namePaths } from '../../protocol/some-paths.js';
import { standingVerdicts } from '../../protocol/standing-verdicts.js';
import type { TaskSummary, TaskView } from '../../protocol/views.js';
import { facts, type Lines, quoted } from '../output.js';
import { flagLines } from './flags.js';
import { gateSummary, redLines } from './gate-run.js';
import { threadLines } from './thread.js';
import { ago } from './time.js';
import { verdictLines } from './verdict.js';

export function taskState(task: TaskSummary): string {
  return task.state === 'open' ? task.stage : task.state;
}

function section(heading: string, text: string | null | undefined): Lines {
  return text ? [heading, quoted(text)] : [];
}

export function taskLines(task: TaskView): Lines {
  const round = task.rounds.find(({ candidate }) => candidate === task.candidate);
  const { lastRefusal: refusal, standingRefusal: no, origin } = task;
  const made = (wanted: string): string =>
    task.derived
      .flatMap(({ kind, task: id, into, state }) => (kind === wanted ? `${id} (${into}, ${state})` : []))
      .join(', ');
  return [
    `${task.task}  ${oneLine(task.title)}`,
    flagLines(task),
    task.state === 'open' && task.gate && redLines(task.gate),
    round?.joins.map(describeJoin),
    facts({
      state: task.state === 'open' ? `open, at ${task.stage}` : task.state,
      'landed as': task.commit && shortCommit(task.commit),
      combined: describeCombined(combinedIn(task)),
      'waiting on': task.waitingOn.join(', '),
      into: `${task.project}:${task.into}`,
      'pull request': task.pullRequest?.url,
      reverts: origin?.kind === 'revert' && origin.source,
      backports: origin?.kind === 'backport' && origin.source,
      'reverted by': made('revert'),
      'backported by': made('backport'),
      branch: task.branch,
      assignee: task.assignee,
      authors: task.authors.join(', '),
      priority: task.priority !== 0 && task.priority,
      held: task.held && 'yes',
      candidate:
        round && `${round.candidate}, ${shortCommit(round.base)}..${shortCommit(round.commit)}, ${ago(round.at)}`,
      'stacked on': round?.stackedOn,
      needs: task.missingReviews.map((rule) => `${rule.count} more from ${whoIsWanted(rule)}`).join('; '),
      decision: task.decision,
      gate: task.gate && gateSummary(task.gate),
      untested: task.untested && namePaths(task.untested),
      landing: task.landing && `${task.landing.landing} ${task.landing.state}`,
    }),
    section('Scope:', task.scope),
    section('Note:', task.note),
    section('Closed because:', task.closeReason),
    // Their comments follow, as threads.
    standingVerdicts(task).map((verdict) => verdictLines({ ...verdict, comments: [] })),
    task.threads.map((thread) => threadLines(thread)),
    no && section(`${no.by} said no to ${no.decision}:`, no.reason ?? 'No reason was given.'),
    section(`Last refusal, ${refusal?.code}:`, refusal?.message),
    `Next: ${oneLine(task.next)}`,
  ];
}
