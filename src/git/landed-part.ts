import { randomUUID } from 'node:crypto';
import { type CandidateId, type CommitId, candidateRef } from '../protocol/ids.js';
import type { Change } from './merge.js';
import { EMPTY_TREE, gitLines } from './start-git.js';
import { writeCommit } from './write-commit.js';

export interface LandedPart {
  /** The merge bases that git would choose if squashes were merges. None if that is still the change's own base. */
  bases: CommitId[];
  /** The candidates that have landed since that base, newest first. Only their refs show what a squash held. */
  squashed: CandidateId[];
}

/** The candidates that the first-parent commits after `since` name in their trailers, newest first. */
export async function landedBetween(gitDir: string, since: string | undefined, tip: CommitId): Promise<CandidateId[]> {
  const format = '--format=%(trailers:key=Landgate-Candidate,valueonly)';
  const named = await gitLines(gitDir, ['log', '--first-parent', format, tip, ...(since ? [`^${since}`] : [])]);
  return named.filter((id): id is CandidateId => /^T-\d+\/\d+$/.test(id));
}

/** How far the change's own commits are in `onto` already, in its history or squashed. */
export async function landedPart(
  gitDir: string,
  { id, base, commit }: Change & { id?: CandidateId },
  onto: CommitId,
): Promise<LandedPart> {
  if (onto === base) return { bases: [], squashed: [] };
  // A candidate that is still to land can be named only by a trailer that someone copied.
  const squashed = (await landedBetween(gitDir, base, onto)).filter((named) => named !== id);
  const input = `${[commit, ...[base, onto, ...squashed.map(candidateRef)].map((landed) => `^${landed}`)].join('\n')}\n`;
  const lines = await gitLines(gitDir, ['rev-list', '--boundary', '--ignore-missing', '--stdin'], { input });
  if (lines.length === 0) return { bases: [commit], squashed };
  const edge = lines.filter((line) => line.startsWith('-') && line !== `-${base}`).map((line) => line.slice(1));
  const bases = edge.length === 0 ? [] : await gitLines(gitDir, ['merge-base', '--independent', base, ...edge]);
  return { bases: bases.every((found) => found === base) ? [] : (bases as CommitId[]), squashed };
}

/** The first of the candidates that has the commit in its history. */
export async function squashHolding(
  gitDir: string,
  commit: CommitId,
  candidates: CandidateId[],
): Promise<CandidateId | undefined> {
  const args = ['for-each-ref', '--format=%(refname)', `--contains=${commit}`, 'refs/candidates/'];
  const holding = new Set(await gitLines(gitDir, args));
  return candidates.find((id) => holding.has(candidateRef(id)));
}

/** A change that merges as git does with these merge bases. A throwaway child of them all, as its base, makes git find them. */
export async function changeFrom(gitDir: string, bases: CommitId[], commit: CommitId): Promise<Change> {
  return { base: await writeCommit(gitDir, { tree: EMPTY_TREE, parents: bases, message: randomUUID() }), commit };
}
