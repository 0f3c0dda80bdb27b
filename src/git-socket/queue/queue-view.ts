import { flakySteps, gateRunsIn, usualGateSeconds } from '../../broker/gates/gate-history.js';
import type { GateRun } from '../../broker/gates/gate-runs.js';
import { protectedBranches } from '../../broker/landing/branches.js';
import { queueOf } from '../../broker/landing/landings.js';
import type { Project } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { branchView } from '../../broker/views/branch-view.js';
import { gateRunView } from '../../broker/views/gate-run-view.js';
import { landingView } from '../../broker/views/landing-view.js';
import type { Output } from '../../protocol/operations/operations.js';
import { settingsFor } from '../../protocol/settings/branch-settings.js';
import type { Queue } from './queue.js';

type ProjectQueue = Output<'show_queue'>['projects'][number];

/** Assumes that every landing passes. Each round of the slots takes one usual run, less what the first has had. */
function estimate({ gate }: Project, usual: number | null, place: number, first: GateRun | undefined): number | null {
  if (gate.steps.length === 0) return 0;
  if (usual === null) return null;
  const elapsed = first?.startedAt ? (Date.now() - Date.parse(first.startedAt)) / 1000 : 0;
  return Math.ceil(Math.ceil((place + 1) / (gate.slots * gate.batch)) * usual - Math.min(elapsed, usual));
}

export function queueView(broker: Broker, project: Project, queue: Queue): ProjectQueue {
  const { name, gate } = project;
  const gateSeconds = usualGateSeconds(broker, name);
  const branches = protectedBranches(broker, project).map((branch) => {
    const branchQueue = queue.branches.get(branch.branch);
    const assessed = branchQueue?.assess() ?? [];
    const first = assessed.find(({ result }) => result === 'running')?.gateResult.run;
    const chain = queueOf(broker, name, branch.branch).map(
      ({ stackedOn: _stackedOn, title, priority, ...landing }, place) => {
        const parked = branchQueue?.chain.parked.some((entry) => entry.landing.id === landing.id);
        const result = parked
          ? ('parked' as const)
          : (assessed.find(({ link }) => link.landing.id === landing.id)?.result ?? 'untested');
        const estimateSeconds =
          branch.paused || parked ? null : estimate(settingsFor(project, branch.branch), gateSeconds, place, first);
        return { ...landingView(landing), title, priority, result, estimateSeconds };
      },
    );
    return { ...branchView(branch), chain };
  });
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
