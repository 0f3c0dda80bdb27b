import type { CandidateId, CommitId } from '../../protocol/ids.js';

export interface Round {
  candidate: CandidateId;
  base: CommitId;
  commit: CommitId;
}

/** One of a round's two trees, and what a refusal calls it. */
export interface Side {
  commit: CommitId;
  name: string;
}

export function sideOf(round: Round, side: 'candidate' | 'base'): Side {
  return side === 'base'
    ? { commit: round.base, name: `the base of ${round.candidate}` }
    : { commit: round.commit, name: round.candidate };
}
