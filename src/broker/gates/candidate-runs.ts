import type { CandidateId, GateRunId } from '../../protocol/ids.js';
import type { LandedMember } from '../landing/intents.js';
import type { Broker } from '../store/broker.js';
import { candidateById, updateCandidate } from '../tasks/candidates.js';
import { gateRunById, hasFailed } from './gate-history.js';
import type { GateRun } from './gate-runs.js';

const WORST_FIRST: GateRun['state'][] = ['unavailable', 'running', 'waiting', 'cancelled', 'green'];

/** The one of several jobs' runs that says how they stand together. It is green only if they all are. */
export function worstRun(runs: GateRun[]): GateRun | undefined {
  const badness = (run: GateRun): number => (hasFailed(run) ? run.tipRed - 2 : WORST_FIRST.indexOf(run.state));
  return runs.toSorted((one, other) => badness(one) - badness(other) || one.seq - other.seq)[0];
}

/** The runs that last tested the candidate by itself, one for each job that it needs. Some may be another's, reused. */
export function runsOfCandidate(broker: Broker, candidate: CandidateId): GateRun[] {
  const sql = `SELECT gate_runs.* FROM candidate_runs JOIN gate_runs ON id = run
    WHERE candidate_runs.candidate = ? ORDER BY seq`;
  return broker.all(sql, candidate);
}

/** Makes these the candidate's runs, and the worst of them its `gateRun`. `digest` is that of the whole gate. */
export function keepAsOwnRuns(broker: Broker, candidate: CandidateId, digest: string, runs: GateRun[]): void {
  broker.atomically(() => {
    broker.run('DELETE FROM candidate_runs WHERE candidate = ?', candidate);
    for (const { id } of runs) broker.insert('candidate_runs', { candidate, run: id, digest });
    updateCandidate(broker, candidate, { gateRun: worstRun(runs)?.id ?? null });
  });
}

/** Once it has landed, its runs are those that let it. */
export function keepLandingRuns(broker: Broker, candidate: CandidateId, member?: LandedMember): void {
  if (!member?.jobRuns) return;
  const runs = [member.gateRun, ...member.jobRuns].flatMap((id) => (id ? gateRunById(broker, id) : []));
  keepAsOwnRuns(broker, candidate, '', runs);
}

export function candidatesWithRun(broker: Broker, run: GateRunId): CandidateId[] {
  return broker.column('SELECT candidate FROM candidate_runs WHERE run = ?', run);
}

/** After a run has changed its state. A `gateRun` that a landing has set since stays. */
export function followRun(broker: Broker, run: GateRunId): void {
  for (const candidate of candidatesWithRun(broker, run)) {
    const runs = runsOfCandidate(broker, candidate);
    const { gateRun } = candidateById(broker, candidate);
    const worst = worstRun(runs)?.id;
    if (gateRun !== worst && runs.some(({ id }) => id === gateRun))
      updateCandidate(broker, candidate, { gateRun: worst });
  }
}
