import { type GateRun, gateRunsFor, type GateRunSubject } from '../../broker/gates/gate-runs.js';
import type { Permit } from '../../broker/landing/check-land.js';
import type { LandedMember } from '../../broker/landing/intents.js';
import type { Lock } from '../../broker/landing/lock.js';
import { type Project, projectFor } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { inputsOf, jobDigest, neededSteps } from '../../gate/definition.js';
import { inputTree } from '../../git/input-tree.js';
import { treeOf } from '../../git/refs.js';
import { touches } from '../../protocol/globs.js';
import type { CommitId, GateRunId } from '../../protocol/ids.js';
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

/** The gate run of the plain steps, which may have none to run. With no `paths`, every step runs. */
export function planPlainRun({ name, gate }: Project, subject: Subject, paths?: string[]): PlannedGateRun {
  const stepNames = (paths ? neededSteps(gate, paths) : gate.steps).map((step) => step.name);
  return { ...subject, project: name, job: null, inputs: null, digest: jobDigest(gate), stepNames };
}

/**
 * A gate run for each job whose key the change alters, or with no change for every job. The key is the run's `digest`
 * and its `tree`, which is cut down to the inputs.
 */
export async function planJobRuns(
  gitDir: string,
  { name, gate }: Project,
  subject: Subject,
  change?: { parent: CommitId; paths: string[] },
): Promise<PlannedGateRun[]> {
  const planned: PlannedGateRun[] = [];
  const changesAttributes = change?.paths.some((path) => path.endsWith('.gitattributes'));
  for (const job of gate.jobs ?? []) {
    const inputs = inputsOf(gate, job);
    const isTouched = !change || touches(change.paths, inputs);
    if (!isTouched && !changesAttributes) continue;
    const { id: tree } = await inputTree(gitDir, subject.tree, inputs);
    if (!isTouched && tree === (await inputTree(gitDir, await treeOf(gitDir, change.parent), inputs)).id) continue;
    const stepNames = job.steps.map((step) => step.name);
    planned.push({ ...subject, project: name, job: job.name, inputs, tree, digest: jobDigest(gate, job), stepNames });
  }
  return planned;
}

/**
 * For each link, the gate runs that it needs on the chain up to it: its own jobs, after the plain steps that any
 * landing in that prefix calls for.
 */
export async function planChainRuns(gitDir: string, project: Project, links: Link[]): Promise<PlannedGateRun[][]> {
  const needed = new Set<string>();
  const planned: PlannedGateRun[][] = [];
  for (const link of links) {
    const { landing, parent, commit, tree, paths } = link;
    const [{ branch, candidate }, base] = [landing, links[0]?.parent ?? parent];
    const subject = { branch, purpose: 'landing', candidate, base, commit, tree, reviewed: true } as const;
    const plain = planPlainRun(project, subject, paths);
    for (const name of plain.stepNames) needed.add(name);
    const jobs = await planJobRuns(gitDir, project, subject, link);
    planned.push(project.gate.steps.length > 0 ? [{ ...plain, stepNames: [...needed] }, ...jobs] : jobs);
  }
  return planned;
}

/** What the record knows of a subject. A failure counts only if it came after `since` in the trail: a new landing gets a new try. */
export function gateResultOf(broker: Broker, planned: GateRunSubject, since: number, greenSince = 0): GateResult {
  if (planned.stepNames.length === 0) return { state: 'green' };
  // A run may have had further steps, for landings ahead that have gone since. A failure in one of those says nothing.
  const isBeside = ({ failedStep, stepNames }: GateRun): boolean =>
    failedStep !== null && stepNames.includes(failedStep) && !planned.stepNames.includes(failedStep);
  // Passing gives a landing a new commit. Even without reuse, that is no reason to repeat a job on the same inputs.
  const isOwn = ({ commit, job, purpose, candidate, endedSeq }: GateRun): boolean =>
    commit === planned.commit ||
    (job !== null && purpose === planned.purpose && candidate === planned.candidate && (endedSeq ?? Infinity) >= since);
  const { reuse } = projectFor(broker, planned.project, planned.branch).gate;
  const runs = gateRunsFor(broker, planned).filter((run) => (reuse || isOwn(run)) && !isBeside(run));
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
 * The green runs that let each link land, under the gate as it is defined now; undefined if any link lacks one. This is
 * the guard, whatever the planner said. In each job that it needs, a link is covered by its own run or, within a batch,
 * by that of a later link.
 */
export async function clearanceOf(
  gitDir: string,
  { broker, project: name }: Lock,
  links: Link[],
  permits: Permit[],
): Promise<LandedMember[] | undefined> {
  const project = projectFor(broker, name, links[0]?.landing.branch ?? '');
  const plannedRuns = await planChainRuns(gitDir, project, links);
  const members: LandedMember[] = [];
  const covers = new Map<string | null, { run?: GateRunId; reach: number }>();
  for (const [index, { landing, commit }] of [...links.entries()].reverse()) {
    const isWaived = !!permits[index]?.decision.waiveGate;
    const member: LandedMember = { landing: landing.id, commit, gateRun: null };
    for (const planned of plannedRuns[index] ?? []) {
      const { state, run } = gateResultOf(broker, planned, landing.queuedSeq);
      if (state === 'green') covers.set(planned.job, { run: run?.id, reach: project.gate.batch });
      const cover = covers.get(planned.job);
      if (!cover?.reach && !isWaived) return undefined;
      if (!cover?.reach) member.waiverUsed = true;
      else if (planned.job === null) member.gateRun = cover.run ?? null;
      else if (cover.run) (member.jobRuns ??= []).push(cover.run);
      if (cover && !isWaived) cover.reach--;
    }
    members.unshift(member);
  }
  return members;
}
