import type { CandidateView, DecisionView } from '../src/protocol/views.js';
import type { LocalService, Member } from './local-service.js';

export type Team = Record<'coder' | 'reviewer' | 'mergeGate' | 'cto' | 'person', Member>;

export async function gatherTeam(service: LocalService): Promise<Team> {
  return {
    coder: await service.member('coder'),
    reviewer: await service.member('reviewer'),
    mergeGate: await service.member('merge-gate'),
    cto: await service.member('cto'),
    person: service.person,
  };
}

export const YES_OR_NO = {
  options: [
    { key: 'yes', label: 'Go ahead' },
    { key: 'no', label: 'Do not' },
  ],
  recommendation: 'yes',
};

/** The reviewer approves, and merge-gate raises the merge decision. */
export async function reviewAndRaise(team: Team, { task, candidate, into }: CandidateView): Promise<DecisionView> {
  await team.reviewer.call('give_verdict', { candidate, verdict: 'approve' });
  return team.mergeGate.call('raise_decision', {
    action: 'git.merge.protected',
    target: task,
    domain: 'technical',
    question: `Land ${candidate} on ${into}? The reviewer approved it.`,
    ...YES_OR_NO,
  });
}

/** Takes a candidate through review and decision, and gives the input of `land_work`. */
export async function approve(team: Team, candidate: CandidateView): Promise<{ task: string; decision: string }> {
  const { id } = await reviewAndRaise(team, candidate);
  await team.cto.call('resolve_decision', { decision: id, choice: 'yes' });
  return { task: candidate.task, decision: id };
}
