import { CONTENT_FLAGS, type FlagFields, type FlagKind, type OpenCheckView } from '../../protocol/flags.js';
import { type CandidateId, taskOf } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import { testPathsOf } from '../../protocol/test-paths.js';
import { projectFor } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { candidateById } from '../tasks/candidates.js';
import { taskById } from '../tasks/tasks.js';
import { flagAnswers } from './flag-answers.js';
import { checksOf, flagsOf } from './flag-record.js';

const isOfContent = (kind: FlagKind): boolean => CONTENT_FLAGS.some((content) => content === kind);

/** Only the latest round of an open task is checked. */
function openChecksOf(broker: Broker, id: CandidateId): OpenCheckView[] {
  const task = taskById(broker, taskOf(id));
  if (task.state !== 'open' || task.candidate !== id || !broker.business.projects.has(task.project)) return [];
  const project = projectFor(broker, task.project, task.into);
  const { pending, unanswered } = flagAnswers(broker, project, id);
  const ended = checksOf(broker, id).filter(({ kind }) => unanswered.includes(kind));
  const ofTests = candidateById(broker, id).gateRun
    ? 'The tests are checked once its gate is green.'
    : `The tests are checked once its gate is green. To run that now: landgate gate try ${task.id}`;
  const open: OpenCheckView[] = [
    ...ended.map(({ kind, finding }) => ({ kind, state: 'unanswered', ...JSON.parse(String(finding)) })),
    ...pending.map((kind) => ({
      kind,
      state: 'pending',
      message: isOfContent(kind) ? 'Its commits are being searched.' : ofTests,
    })),
  ];
  return open.filter(({ kind }) => isOfContent(kind) || testPathsOf(project));
}

export function flagFieldsOf(broker: Broker, id: CandidateId | null | undefined): FlagFields {
  return id ? { flags: flagsOf(broker, id), openChecks: openChecksOf(broker, id) } : { flags: [], openChecks: [] };
}

/** For whoever has just submitted the round. The checks of the tests come too late for that. */
export function flagWarnings(broker: Broker, id: CandidateId): Output<'request_review'>['warnings'] {
  return flagsOf(broker, id).flatMap(({ kind, message, paths }) =>
    isOfContent(kind) ? { code: kind, message, with: id, paths } : [],
  );
}
