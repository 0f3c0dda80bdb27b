import type Database from 'better-sqlite3';
import { findCommit } from '../../git/find-commits.js';
import { inputTree } from '../../git/input-tree.js';
import { firstParents, readCommits, type TrailedCommit } from '../../git/landing-trailers.js';
import type { CommitId, GateRunId } from '../../protocol/ids.js';
import { parseHead, unexplained } from '../../protocol/verification.js';
import { checkHead } from './check-chain.js';
import type { BranchHistory, Replay, TrailLanding } from './replay.js';

/**
 * The landings that name a green run which does not cover them, each with that run. A run covers the landing whose own
 * tree it tested, or whose inputs if it is a job's, and those straight before it in that job that name it.
 */
async function uncoveredRuns(
  gitDir: string,
  landings: TrailLanding[],
  commits: Map<CommitId, TrailedCommit>,
): Promise<Map<TrailLanding, GateRunId>> {
  const uncovered = new Map<TrailLanding, GateRunId>();
  const covers = new Map<string | undefined, GateRunId>();
  for (const landing of landings.toReversed()) {
    const whole = commits.get(landing.commit)?.tree;
    // The plain steps see every landing, so one that names no run of them ends the batch.
    if (landing.runs.every(({ job }) => job)) covers.delete(undefined);
    for (const { id, job, inputs, tree } of landing.runs) {
      const seen = whole && inputs ? (await inputTree(gitDir, whole, inputs)).id : whole;
      if (!seen || seen === tree || covers.get(job) === id) covers.set(job, id);
      else uncovered.set(landing, id);
    }
  }
  return uncovered;
}

async function mismatchOf(gitDir: string, landing: TrailLanding, found: TrailedCommit): Promise<string | undefined> {
  const { commit, parents, task, candidate, decision, count } = found;
  if (task !== landing.task || candidate !== landing.candidate || decision !== landing.decision) {
    return `its trailers do not name ${landing.candidate} and ${landing.decision}`;
  }
  if (landing.reconciled) return undefined;
  if (count > 1) {
    const rebased = await firstParents(gitDir, commit, landing.onto);
    const isLine = rebased.length === count && rebased.every((one) => one.parents.length === 1);
    if (isLine && rebased[0]?.parents[0] === landing.onto) return undefined;
    return `it is not the last of ${count} commits in a line on ${landing.onto}, the tip before it`;
  }
  const [parent, ...merged] = parents;
  if (parent !== landing.onto) return `its first parent is not ${landing.onto}, the tip before it`;
  return merged.some((other) => other !== landing.candidateCommit) ? `it merges more than ${candidate}` : undefined;
}

/**
 * Compares each landing with its commit. Since each one must follow the tip before it, this covers every
 * first-parent commit between the recorded exceptions.
 */
export async function checkLandingCommits(
  database: Database.Database,
  gitDir: string,
  { project, branch, landings, exceptions }: BranchHistory,
): Promise<void> {
  const commits = await readCommits(
    gitDir,
    landings.map(({ commit }) => commit),
  );
  const uncovered = await uncoveredRuns(gitDir, landings, commits);
  // A person may since have accepted a history that leaves earlier landings out.
  const keptSince = exceptions.findLast(({ kind }) => kind !== 'waived')?.seq ?? 0;
  for (const landing of landings) {
    const { seq, commit } = landing;
    const fault = (problem: string): never =>
      unexplained('landing', `${landing.landing} put ${commit} on ${branch} of ${project}, but ${problem}.`, {
        seq,
        project,
        branch,
        commit,
      });
    const found = commits.get(commit);
    if (!found && seq > keptSince) fault('the repository does not have that commit');
    if (!found) continue;
    const mismatch = await mismatchOf(gitDir, landing, found);
    if (mismatch) fault(mismatch);
    if (uncovered.has(landing)) fault(`${uncovered.get(landing)} tested neither its tree nor the last of its batch`);
    const head = landing.reconciled ? undefined : parseHead(found.trail);
    if (head) checkHead(database, head, `The signed landing ${commit}`);
  }
}

function claimOf({ decision }: TrailedCommit, replay: Replay): string {
  if (!decision) return '';
  const landedAs = replay.decisions.get(decision)?.landedAs;
  return landedAs
    ? ` Its trailer is copied: ${decision} landed as ${landedAs}.`
    : ` Its trailer names ${decision.slice(0, 40)}, which has landed nothing.`;
}

/** Names the first commit by which the ref differs from what the trail explains. */
export async function reportDrift(
  gitDir: string,
  { project, branch, tip }: BranchHistory,
  found: CommitId | null,
  replay: Replay,
): Promise<never> {
  const known = tip && (await findCommit(gitDir, tip));
  const [stray] = found ? await firstParents(gitDir, found, known) : [];
  const fields = {
    project,
    branch,
    recorded: tip,
    found,
    next: `A person runs: landgate reconcile ${project} ${branch}`,
  };
  if (stray) {
    const message = `${stray.commit} is on ${branch} of ${project}, and no landing or person put it there.`;
    unexplained('branch', message + claimOf(stray, replay), { ...fields, commit: stray.commit });
  }
  const fate = found ? `was moved back to ${found}` : 'was deleted';
  return unexplained('branch', `${branch} of ${project} ${fate}; the trail leaves it at ${tip}.`, fields);
}
