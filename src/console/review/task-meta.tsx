import type { VNode } from 'preact';
import { printable } from '../../protocol/plain-text.js';
import type { TaskView } from '../../protocol/views.js';
import { TaskBadge } from '../parts/badge.js';
import { IdLink } from '../parts/inline.js';
import { Relations } from '../task/written-forms.js';

export function TaskMeta({ task, candidate }: { task: TaskView; candidate: string | null }): VNode {
  const stackedOn = task.rounds.find((round) => round.candidate === candidate)?.stackedOn;
  const people = task.authors.length > 0 ? task.authors.join(', ') : task.assignee;
  return (
    <>
      <TaskBadge task={task} />
      <IdLink id={candidate ?? task.task} />
      <span>{task.project}</span>
      <span>
        {task.branch && <code>{printable(task.branch)}</code>} into <code>{printable(task.into)}</code>
      </span>
      {people && (
        <span>
          {task.authors.length > 0 ? 'by' : 'for'} {people}
        </span>
      )}
      {stackedOn && (
        <span>
          stacked on <IdLink id={stackedOn} />
        </span>
      )}
      {task.pullRequest && <a href={task.pullRequest.url}>pull request #{task.pullRequest.number}</a>}
      <Relations task={task} />
      {task.priority !== 0 && <span>priority {task.priority}</span>}
    </>
  );
}
