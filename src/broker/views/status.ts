import type { Output } from '../../protocol/operations/operations.js';
import { gateRunsIn } from '../gates/gate-history.js';
import { protectedBranches } from '../landing/branches.js';
import { queueOf } from '../landing/landings.js';
import type { Instance } from '../settings/business.js';
import { outageOf } from '../settings/outages.js';
import { projectNamed } from '../settings/projects.js';
import type { Broker } from '../store/broker.js';
import { openTasks } from '../tasks/tasks.js';
import { branchView } from './branch-view.js';
import { inboxOf } from './inbox.js';
import { mirrorView } from './mirror-view.js';

export function statusOf(broker: Broker, caller: Instance): Output<'show_status'> {
  const tasks = openTasks(broker);
  const projects = [...broker.business.projects.keys()].map((project) => {
    const branches = protectedBranches(broker, projectNamed(broker, project));
    return {
      project,
      unavailable: outageOf(broker, project)?.message ?? null,
      branches: branches.map((branch) => branchView(broker, branch)),
      openTasks: tasks.filter((task) => task.project === project).length,
      queued: branches.flatMap(({ branch }) => queueOf(broker, project, branch)).length,
      gating: gateRunsIn(broker, project, 'running').length,
      mirror: mirrorView(broker, project) ?? null,
    };
  });
  return { projects, businessProblem: broker.businessProblem?.message ?? null, inbox: inboxOf(broker, caller).length };
}
