import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { latestMergeDecision } from '../../broker/decisions/live-decisions.js';
import { projectFor } from '../../broker/settings/projects.js';
import type { GateJob } from '../../gate/gate-job.js';
import { gateLogPath } from '../../gate/gate-log.js';
import { localRunner } from '../../gate/local-runner.js';
import { keepRegenerated } from '../../git/merging/keep-regenerated.js';
import { writeCommit } from '../../git/write-commit.js';
import { type CandidateId, type CommitId, type GateRunId, ruleOf, taskOf, type TreeId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { type RegenerateRule, regeneratingGate } from '../../protocol/settings/merge-settings.js';
import type { BareRepository } from '../repository/bare-repository.js';
import { refusalFor, tell } from './obstacle.js';

/** A merge that is finished but for its commands. */
export interface Regeneration {
  candidate: CandidateId;
  into: string;
  onto: CommitId;
  /** It has the tip's version of the files that conflicted. */
  tree: TreeId;
  rules: RegenerateRule[];
  conflicts: string[];
}

/** The answer of a merge to a caller that has no result of the regeneration. To one that runs none, it is a conflict. */
export class NotRegenerated extends Refusal {
  readonly wanted: Regeneration;
  /** All that the merge changes. */
  readonly paths: string[];

  constructor(wanted: Regeneration, paths: string[]) {
    const does = `needs its landing to regenerate what conflicts with ${wanted.into}:`;
    const { message, ...fields } = tell(wanted.candidate, { code: 'merge-conflict', does, paths: wanted.conflicts });
    super('merge-conflict', message, {
      ...fields,
      next: 'To test it before then, run landgate sync and submit again.',
    });
    [this.wanted, this.paths] = [wanted, paths];
  }
}

/** Two regenerations with the same key are given the same files and commands. */
export function keyOf({ tree, rules }: Regeneration): string {
  return JSON.stringify([tree, rules]);
}

export function lostInRegenerating({ candidate, into, conflicts: paths }: Regeneration): Refusal {
  const does = `would change nothing once regenerated from ${into}, and so lose its own change to`;
  const next = 'Run landgate sync, make the change again and submit.';
  return refusalFor(candidate, { code: 'merge-conflict', does, paths, next });
}

/** What the commands get as their checkout. */
export function commitToRegenerate(gitDir: string, { candidate, onto, tree }: Regeneration): Promise<CommitId> {
  return writeCommit(gitDir, { tree, parents: [onto], message: `Merge ${candidate}\n` });
}

/**
 * Runs the commands on this machine as steps of the branch's gate, and gives the tree with their files. The code must have
 * been reviewed, since it gets what a landing's gate run gets.
 */
export async function regenerate(
  { broker, project, gitDir }: BareRepository,
  { candidate, into, onto, tree, rules, conflicts }: Regeneration,
  commit: CommitId,
  signal: AbortSignal,
): Promise<TreeId | Refusal> {
  const steps = rules.map(({ run }, index) => ({ name: `regenerate-${index + 1}`, run }));
  const { gate } = projectFor(broker, project, into);
  const job: GateJob = {
    run: `regenerate-${randomUUID()}` as GateRunId,
    project,
    branch: into,
    gitDir,
    base: onto,
    commit,
    task: taskOf(candidate),
    // No gate run has this slot.
    slot: gate.slots,
    gate: regeneratingGate(gate),
    steps,
    // What a rule has approved gets no secret here, since nobody has read it.
    reviewed: !ruleOf(latestMergeDecision(broker, taskOf(candidate), candidate)?.resolvedBy ?? null),
    keepsCaches: false,
  };
  const lent = job.gate.copyFiles?.map(({ to }) => to);
  let result = tree;
  const { state, logTail } = await localRunner(broker.home, async (checkout) => {
    result = await keepRegenerated(gitDir, tree, checkout, rules, lent);
  })(job, signal);
  await rm(gateLogPath(broker.home, job.run), { force: true });
  if (state === 'green') return result;

  const outcome = {
    red: 'failed',
    timeout: 'ran out of time',
    cancelled: 'was stopped',
    unavailable: 'could not be run',
  };
  const does = `conflicts with ${into}, and the command ${outcome[state]} that should regenerate`;
  const { message, ...fields } = tell(candidate, { code: 'merge-conflict', does, paths: conflicts });
  const told = `${message}\n${logTail ?? ''}`.trimEnd();
  if (state === 'unavailable') return new Refusal('gate-unavailable', told, { ...fields, logTail });
  const next = 'Run landgate sync, mend the conflicts and submit again.';
  return new Refusal('merge-conflict', told, { ...fields, logTail, next });
}
