import { type GateRun, gateRunsFor, type GateRunSubject } from '../../broker/gates/gate-runs.js';
import type { Permit } from '../../broker/landing/check-land.js';
import type { LandedMember } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import { type Project, projectFor } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { gateDigest, neededSteps } from '../../gate/definition.js';
import type { GateRunId } from '../../protocol/ids.js';
import type { Link } from '../queue/chain.js';

/** The subject of a gate run, with what a runner must also know. */
export interface PlannedGateRun extends GateRunSubject {
  reviewed: boolean;
  /** Its commit also holds the unlanded tasks that the candidate is built on. */
  stacked?: boolean;
}

export interface GateResult {
  state: 'untested' | 'running' | 'green' | 'red';
  /** None when untested, or green because no step applies. */
  run?: GateRun;
}

type Subject = Pick<
  PlannedGateRun,
  'branch' | 'purpose' | 'candidate' | 'base' | 'commit' | 'tree' | 'reviewed' | 'stacked'
>;

/** With no `paths`, every step runs. */
export function planGateRun({ name, gate }: Project, subject: Subject, paths?: string[]): PlannedGateRun {
  const steps = paths ? neededSteps(gate, paths) : gate.steps;
  return { ...subject, project: name, digest: gateDigest(gate), stepNames: steps.map((step) => step.name) };
}

/** For each link, the gate run of the chain up to it, with the steps that any landing in that prefix calls for. */
export function planChainRuns(project: Project, links: Link[]): PlannedGateRun[] {
  const needed = new Set<string>();
  return links.map(({ landing: { branch, candidate }, parent, commit, tree, paths }) => {
    const base = links[0]?.parent ?? parent;
    const planned = planGateRun(
      project,
      { branch, purpose: 'landing', candidate, base, commit, tree, reviewed: true },
      paths,
    );
    for (const name of planned.stepNames) needed.add(name);
    return { ...planned, stepNames: [...needed] };
  });
}

/** What the record knows of a subject. A failure counts only if it came after `since` in the trail: a new landing gets a new try. */
export function gateResultOf(broker: Broker, planned: GateRunSubject, since: number, greenSince = 0): GateResult {
  if (planned.stepNames.length === 0) return { state: 'green' };
  // A run may have had further steps, for landings ahead that have gone since. A failure in one of those says nothing.
  const isBeside = ({ failedStep, stepNames }: GateRun): boolean =>
    failedStep !== null && stepNames.includes(failedStep) && !planned.stepNames.includes(failedStep);
  const runs = gateRunsFor(broker, planned, projectFor(broker, planned.project, planned.branch).gate.reuse).filter(
    (run) => !isBeside(run),
  );
  const endedAfter = (seq: number, ...states: GateRun['state'][]): GateRun | undefined =>
    runs.find(({ state, endedSeq }) => states.includes(state) && Number(endedSeq) > seq);
  const green = endedAfter(greenSince, 'green');
  if (green) return { state: 'green', run: green };
  const running = runs.find(({ state }) => state === 'running');
  if (running) return { state: 'running', run: running };
  const red = endedAfter(since, 'red', 'timeout', 'unavailable');
  return red ? { state: 'red', run: red } : { state: 'untested' };
}

/**
 * The green run that lets each link land, under the gate as it is defined now; undefined if any link lacks one. This is
 * the guard, whatever the planner said. A link is covered by its own run or, within a batch, by a later link's.
 */
export function clearanceOf(
  { broker, project: name }: Lock,
  links: Link[],
  permits: Permit[],
): LandedMember[] | undefined {
  const project = projectFor(broker, name, links[0]?.landing.branch ?? '');
  const plannedRuns = planChainRuns(project, links);
  const members: LandedMember[] = [];
  let cover: { gateRun: GateRunId | null; reach: number } = { gateRun: null, reach: 0 };
  for (const [index, { landing, commit }] of [...links.entries()].reverse()) {
    const planned = plannedRuns[index];
    const gateResult = planned && gateResultOf(broker, planned, landing.queuedSeq);
    if (gateResult?.state === 'green') cover = { gateRun: gateResult.run?.id ?? null, reach: project.gate.batch };
    if (cover.reach > 0) members.unshift({ landing: landing.id, commit, gateRun: cover.gateRun });
    else if (permits[index]?.decision.waiveGate) members.unshift({ landing: landing.id, commit, gateRun: null });
    else return undefined;
    if (!permits[index]?.decision.waiveGate) cover.reach--;
  }
  return members;
}
