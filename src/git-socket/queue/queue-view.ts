import { flakySteps, gateRunsIn, usualGateSeconds } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import type { Branch } from '../../broker/landing/branches.js';
import { queueOf } from '../../broker/landing/landings.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import type { Project } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { heldTasks, justLeft } from '../../broker/views/beside-the-queue.js';
import { branchView } from '../../broker/views/branch-view.js';
import { gateRunView } from '../../broker/views/gate-run-view.js';
import { landingView } from '../../broker/views/landing-view.js';
import { estimateLandings } from '../../gate/estimates.js';
import type { Output } from '../../protocol/operations/operations.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import type { BranchQueue } from './branch-queue.js';
import { jobsOf, linksToShow, type QueueEntry, resultOf, type ShownLink } from './landing-jobs.js';
import type { Queue } from './queue.js';

type ProjectQueue = Output<'show_queue'>['projects'][number];

/** Assumes that every landing passes. Each round of the slots takes one usual run, less what the first has had. */
function estimate({ gate }: Project, usual: number | null, place: number, first: GateRun | undefined): number | null {
  if (gate.steps.length === 0) return 0;
  if (usual === null) return null;
  const elapsed = first?.startedAt ? (Date.now() - Date.parse(first.startedAt)) / 1000 : 0;
  return Math.ceil(Math.ceil((place + 1) / (gate.slots * gate.batch)) * usual - Math.min(elapsed, usual));
}

function chainView(
  broker: Broker,
  project: Project,
  branch: Branch,
  branchQueue: BranchQueue | undefined,
): QueueEntry[] {
  const { name, gate } = project;
  const queued = queueOf(broker, name, branch.branch);
  const landings = branchQueue?.inOrder(queued) ?? queued;
  const links = linksToShow(broker, project, landings, branchQueue?.assess(queued) ?? []);
  const first = links.flatMap(({ needs }) => needs).find(({ result }) => result === 'running')?.run;
  const usual = usualGateSeconds(broker, name, null);
  const estimates = gate.jobs?.length
    ? estimateLandings(links, gate)
    : links.map((_, place) => estimate(project, usual, place, first));
  const places = new Map(landings.map((landing, place) => [landing, place]));
  return landings.map((queuedLanding, place) => {
    const { stackedOn: _stackedOn, title, priority, ...landing } = queuedLanding;
    const link = links[place] as ShownLink;
    const parked = branchQueue?.chain.parked.some((entry) => entry.landing.id === landing.id);
    const isBuilt = branchQueue?.chain.links.some((entry) => entry.landing.id === landing.id);
    const seniors = gate.jobs?.length ? queued.slice(0, queued.indexOf(queuedLanding)) : [];
    const result = parked ? 'parked' : isBuilt ? resultOf(link) : 'untested';
    return {
      ...landingView(landing),
      title,
      priority,
      result,
      estimateSeconds: branch.paused || parked || result === 'red' ? null : (estimates[place] ?? null),
      ...jobsOf(project, queuedLanding, link),
      passed: seniors.filter((senior) => Number(places.get(senior)) > place).map(({ id }) => id),
    };
  });
}

export function queueView(broker: Broker, project: Project, queue: Queue): ProjectQueue {
  const { name, gate } = project;
  const gateSeconds = usualGateSeconds(broker, name);
  const branches = protectedBranches(broker, project).map((branch) => ({
    ...branchView(broker, branch),
    chain: chainView(broker, settingsFor(project, branch.branch), branch, queue.branches.get(branch.branch)),
    held: heldTasks(broker, branch),
    left: justLeft(broker, branch),
  }));
  const running = gateRunsIn(broker, name, 'running').reverse().map(gateRunView);
  return {
    project: name,
    slots: gate.slots,
    batch: gate.batch,
    gateSeconds,
    branches,
    running,
    flakySteps: flakySteps(broker, name),
  };
}
