import { candidateRef } from '../../protocol/ids.js';
import type { CandidateView } from '../../protocol/views.js';
import type { Candidate } from '../tasks/candidates.js';
import type { Task } from '../tasks/tasks.js';

export function candidateView(task: Task, candidate: Candidate): CandidateView {
  const { id, base, commit, stackedOn, joins, combined, submittedBy, at } = candidate;
  const { project, into } = task;
  return {
    task: task.id,
    candidate: id,
    project,
    into,
    base,
    commit,
    ref: candidateRef(id),
    stackedOn,
    joins,
    combined,
    submittedBy,
    at,
  };
}
