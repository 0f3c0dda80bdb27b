import type { GateRun } from '../../broker/gates/gate-runs.js';
import { CANCELLED, endGateRun } from '../../broker/gates/record-gate-run.js';
import { branchOf } from '../../broker/landing/branches.js';
import type { Project } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { candidateById } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { gateDigest } from '../../gate/definition.js';
import { shareSlots } from '../../gate/planner.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import type { LiveGateRun, Slots } from './slots.js';

/** A gate run that wants a slot, with its stored run if `try_gate` made one. */
export interface SlotRequest {
  planned: PlannedGateRun;
  waiting?: GateRun;
}

export function isOfCurrentGate(project: Project, { branch, digest }: Pick<GateRun, 'branch' | 'digest'>): boolean {
  return digest === gateDigest(settingsFor(project, branch).gate);
}

function stillMatters(broker: Broker, project: Project, run: GateRun): boolean {
  if (run.purpose === 'try') return true;
  if (run.purpose === 'landing' || !isOfCurrentGate(project, run)) return false;
  if (!run.candidate) return branchOf(broker, project.name, run.branch).tip === run.commit;
  const task = taskById(broker, candidateById(broker, run.candidate).task);
  return task.state === 'open' && task.candidate === run.candidate;
}

/** Drops the waiting tries whose gate has changed, since a run stands for the definition that it was stored with. */
export function dropStaleTries(broker: Broker, project: Project, tries: SlotRequest[]): SlotRequest[] {
  return tries.filter(({ planned, waiting }) => {
    const stale = !isOfCurrentGate(project, planned);
    if (stale && waiting)
      endGateRun(broker, waiting, { ...CANCELLED, logTail: 'The gate changed before the run began.' });
    return !stale;
  });
}

/**
 * Makes the slots run what is wanted: one list for each branch, and one of tries. Runs that can no longer matter are
 * cancelled, and those that nobody waits for yield. Returns what it started, and how many slots are spare.
 */
export function schedule(
  broker: Broker,
  project: Project,
  slots: Slots,
  lists: SlotRequest[][],
): { started: SlotRequest[]; spare: number } {
  const isActive = ({ controller }: LiveGateRun): boolean => !controller.signal.aborted;
  const serving = new Set<string>();
  const claims = lists.map((requests) => {
    const runs = requests.map(({ planned, waiting }) =>
      waiting ? undefined : gateResultOf(broker, planned, Infinity, Infinity).run,
    );
    for (const run of runs) if (run) serving.add(run.id);
    const missing = requests.filter((_, index) => !runs[index]);
    return { missing, running: requests.length - missing.length, wanted: missing.length };
  });

  const unclaimed = slots.live.filter((live) => isActive(live) && !serving.has(live.run.id));
  for (const { run, controller } of unclaimed) if (!stillMatters(broker, project, run)) controller.abort();

  const wanted = claims.reduce((sum, claim) => sum + claim.wanted, 0);
  const short = wanted - (project.gate.slots - slots.live.filter(isActive).length);
  const yielding = unclaimed.filter((live) => isActive(live) && live.run.purpose !== 'try');
  for (const { controller } of yielding.reverse().slice(0, Math.max(0, short))) controller.abort();

  const free = Math.max(0, project.gate.slots - slots.live.length);
  const shares = shareSlots(claims, free);
  const started = claims.flatMap(({ missing }, index) => missing.slice(0, shares[index] ?? 0));
  for (const { planned, waiting } of started) slots.start(planned, waiting);
  return { started, spare: Math.max(0, free - wanted) };
}
