import { touches } from '../../protocol/globs.js';
import { type CandidateId, taskOf } from '../../protocol/ids.js';
import { describeJoin } from '../../protocol/merge-wording.js';
import type { CandidateFacts, InboxItem } from '../../protocol/operations/messages.js';
import { findDecision } from '../decisions/decisions.js';
import { refuserOf, standingRefusal } from '../decisions/override-refusal.js';
import { flagFieldsOf } from '../flags/flag-view.js';
import { namePaths } from '../flags/name-paths.js';
import { bringsOutsideCode } from '../forge/upstream-commits.js';
import { gateRunById } from '../gates/gate-history.js';
import { latestLanding } from '../landing/landings.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { type Candidate, candidateById, pathsOf } from '../tasks/candidates.js';
import { authorsOf, type Task, taskById } from '../tasks/tasks.js';

/** The candidate that an item of the inbox is about, if there is one. */
export function candidateOf(broker: Broker, { kind, subject }: InboxItem): Candidate | undefined {
  let id: CandidateId | null | undefined;
  if (kind === 'decision') id = findDecision(broker, subject)?.candidate;
  if (kind === 'review' || kind === 'task') id = taskById(broker, taskOf(subject as CandidateId)).candidate;
  return id ? candidateById(broker, id) : undefined;
}

function stackUnder(broker: Broker, top: Candidate): CandidateId[] {
  const stack: CandidateId[] = [];
  for (let under = top.stackedOn; under; under = candidateById(broker, under).stackedOn) {
    if (taskById(broker, taskOf(under)).state !== 'open') break;
    stack.unshift(under);
  }
  return stack;
}

function namesUnder(globs: string[] | undefined, paths: string[]): string {
  return namePaths(paths.filter((path) => touches([path], globs ?? [])));
}

function notesOn(
  broker: Broker,
  viewer: string,
  task: Task,
  id: CandidateId,
  existing: string[],
): CandidateFacts['notes'] {
  const { peoplePaths, testPaths } = projectNamed(broker, task.project);
  const reserved = peoplePaths.length > 0 && namesUnder(peoplePaths, pathsOf(broker, id));
  const tests = namesUnder(testPaths, existing);
  const no = standingRefusal(broker, id, viewer);
  const notes: CandidateFacts['notes'] = [];
  if (no) notes.push({ kind: 'refusal-stands', message: `${refuserOf(no)} said no to it in ${no.id}.` });
  if (bringsOutsideCode(broker, task))
    notes.push({ kind: 'outside-code', message: 'It brings commits from the forge, which anyone may have written.' });
  for (const join of candidateById(broker, id).joins)
    notes.push({ kind: 'merges-branch', message: describeJoin(join) });
  if (reserved)
    notes.push({ kind: 'people-paths', message: `It changes ${reserved}, which only a person may approve.` });
  if (tests) notes.push({ kind: 'tests-changed', message: `It edits or deletes existing tests: ${tests}.` });
  return notes;
}

/** `existing` are the paths of the base that the candidate edits, moves or deletes. */
export function candidateFacts(
  broker: Broker,
  viewer: string,
  candidate: Candidate,
  measured: { size: CandidateFacts['size']; existing: string[] } = { size: null, existing: [] },
): CandidateFacts {
  const task = taskById(broker, candidate.task);
  const landing = latestLanding(broker, task.id);
  const runId = (landing?.candidate === candidate.id && landing.gateRun) || candidate.gateRun;
  const run = runId && gateRunById(broker, runId);
  return {
    ...flagFieldsOf(broker, candidate.id),
    candidate: candidate.id,
    authors: authorsOf(broker, task),
    size: measured.size,
    gate: run ? { run: run.id, state: run.state, failedStep: run.failedStep } : null,
    stack: stackUnder(broker, candidate),
    notes: notesOn(broker, viewer, task, candidate.id, measured.existing),
  };
}
