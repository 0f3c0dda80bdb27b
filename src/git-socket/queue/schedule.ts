import { candidatesWithRun } from '../../broker/gates/candidate-runs.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { CANCELLED, endGateRun } from '../../broker/gates/record-gate-run.js';
import { branchOf } from '../../broker/landing/branches.js';
import type { Project } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { candidateById } from '../../broker/tasks/candidates.js';
import { taskById } from '../../broker/tasks/tasks.js';
import { jobDigest, jobNamed } from '../../gate/definition.js';
import { shareSlots } from '../../gate/planner.js';
import { inputTree } from '../../git/input-tree.js';
import { treeOf } from '../../git/refs.js';
import { type CandidateId, type GateRunId, type TreeId, taskOf } from '../../protocol/ids.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import { gateResultOf, type PlannedGateRun } from '../landing/clearance.js';
import type { Repository } from '../repository/repository.js';
import type { LiveGateRun, Slots } from './slots.js';

/** A gate run that wants a slot, with its stored run if it is a try or an early run. */
export interface SlotRequest {
  planned: PlannedGateRun;
  waiting?: GateRun;
}

export function isOfCurrentGate(project: Project, run: Pick<GateRun, 'branch' | 'job' | 'digest'>): boolean {
  const { gate } = settingsFor(project, run.branch);
  return run.digest === jobDigest(gate, jobNamed(gate, run.job));
}

function isLatestRound(broker: Broker, candidate: CandidateId): boolean {
  const task = taskById(broker, taskOf(candidate));
  return task.state === 'open' && task.candidate === candidate;
}

function stillMatters(broker: Broker, project: Project, run: GateRun): boolean {
  if (run.purpose === 'try') return true;
  if (!isOfCurrentGate(project, run)) return false;
  if (run.job !== null && candidatesWithRun(broker, run.id).some((id) => isLatestRound(broker, id))) return true;
  if (run.purpose === 'landing') return false;
  return run.candidate
    ? isLatestRound(broker, run.candidate)
    : branchOf(broker, project.name, run.branch).tip === run.commit;
}

/** The live runs of jobs whose round has been replaced by one with the same inputs. The new round will want them. */
export async function runsForNewRounds({ broker, gitDir }: Repository, slots: Slots): Promise<GateRunId[]> {
  const wanted: GateRunId[] = [];
  for (const { run } of slots.live) {
    const { id, candidate, inputs } = run;
    if (!candidate || !inputs) continue;
    const task = taskById(broker, taskOf(candidate));
    if (task.state !== 'open' || !task.candidate || task.candidate === candidate) continue;
    const inputsIn = async (round: CandidateId): Promise<TreeId> =>
      (await inputTree(gitDir, await treeOf(gitDir, candidateById(broker, round).commit), inputs)).id;
    if ([run.tree, await inputsIn(candidate)].includes(await inputsIn(task.candidate))) wanted.push(id);
  }
  return wanted;
}

/** Why a stored run should no longer start, if it should not. It stands for the definition that it was stored with. */
function whyStale(broker: Broker, project: Project, run: GateRun): string | undefined {
  if (!isOfCurrentGate(project, run)) return 'The gate changed before the run began.';
  if (!stillMatters(broker, project, run)) return 'The run was no longer needed.';
  const other = run.purpose === 'early' && run.job !== null && gateResultOf(broker, run, Infinity).run;
  return other ? `${other.id} tests the same inputs.` : undefined;
}

export function dropStale(broker: Broker, project: Project, requests: SlotRequest[]): SlotRequest[] {
  return requests.filter(({ waiting }) => {
    const logTail = waiting && whyStale(broker, project, waiting);
    if (waiting && logTail) endGateRun(broker, waiting, { ...CANCELLED, logTail });
    return !logTail;
  });
}

export function runsHere(project: Project, { planned }: SlotRequest): boolean {
  return !settingsFor(project, planned.branch).gate.runner;
}

/** Of the runs that have a slot of their project, those that go elsewhere or for which this machine has a place. */
function withinMachine(
  project: Project,
  slots: Slots,
  lists: { running: number; requests: SlotRequest[] }[],
  yielding: LiveGateRun[],
): SlotRequest[] {
  const claims = lists.map(({ running, requests }) => {
    const local = requests.filter((request) => runsHere(project, request));
    return { running, local, wanted: local.length };
  });
  const places = slots.machine.ask(
    claims.flatMap(({ local }) => local).length,
    yielding.map(({ controller }) => controller),
  );
  const shares = shareSlots(claims, places);
  const leftWaiting = claims.flatMap(({ local }, index) => local.slice(shares[index]));
  return lists.flatMap(({ requests }) => requests).filter((request) => !leftWaiting.includes(request));
}

/**
 * Makes the slots run what is wanted: one list for each branch, and one of tries. Runs that can no longer matter are
 * cancelled unless they are `spared`, and those that nobody waits for yield. Returns what it started, and how many slots are spare.
 */
export function schedule(
  broker: Broker,
  project: Project,
  slots: Slots,
  lists: SlotRequest[][],
  spared: GateRunId[],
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
  for (const { run, controller } of unclaimed)
    if (!stillMatters(broker, project, run) && !(spared.includes(run.id) && isOfCurrentGate(project, run)))
      controller.abort();

  const wanted = claims.reduce((sum, claim) => sum + claim.wanted, 0);
  const short = wanted - (project.gate.slots - slots.live.filter(isActive).length);
  const yielding = unclaimed.filter((live) => isActive(live) && live.run.purpose !== 'try');
  for (const { controller } of yielding.reverse().slice(0, Math.max(0, short))) controller.abort();

  const free = Math.max(0, project.gate.slots - slots.live.length);
  const shares = shareSlots(claims, free);
  const chosen = claims.map(({ missing, running }, index) => ({ running, requests: missing.slice(0, shares[index]) }));
  const started = withinMachine(project, slots, chosen, yielding);
  for (const { planned, waiting } of started) slots.start(planned, waiting);
  return { started, spare: Math.max(0, free - wanted) };
}
