import type { Output } from '../protocol/operations.js';
import { branchView, protectedBranches } from './branches.js';
import type { Broker } from './broker.js';
import type { Instance } from './business.js';
import { runsIn } from './gate-runs.js';
import { inboxOf } from './inbox.js';
import { queueOf } from './landings.js';
import { mirrorView } from './mirror-view.js';
import { outageOf } from './outages.js';
import { projectNamed } from './projects.js';
import { openTasks } from './tasks.js';

export function statusOf(broker: Broker, caller: Instance): Output<'show_status'> {
  const tasks = openTasks(broker);
  const projects = [...broker.business.projects.keys()].map((project) => {
    const branches = protectedBranches(broker, projectNamed(broker, project));
    return {
      project,
      unavailable: outageOf(broker, project)?.message ?? null,
      branches: branches.map(branchView),
      openTasks: tasks.filter((task) => task.project === project).length,
      queued: branches.flatMap(({ branch }) => queueOf(broker, project, branch)).length,
      gating: runsIn(broker, project, 'running').length,
      mirror: mirrorView(broker, project) ?? null,
    };
  });
  return { projects, businessProblem: broker.businessProblem?.message ?? null, inbox: inboxOf(broker, caller).length };
}
