import { maySee, type Viewer } from '../broker/authority/sight.js';
import type { Broker } from '../broker/store/broker.js';
import type { Input, Output } from '../protocol/operations/operations.js';
import { openRunsOf } from './open-run.js';
import { rosterOf } from './roster.js';

export function listWorkers(
  broker: Broker,
  viewer: Viewer,
  { pool: wanted }: Input<'list_workers'> = {},
): Output<'list_workers'> {
  const isWanted = (pool: string): boolean => wanted === undefined || pool === wanted;
  const open = [...openRunsOf(broker).values()].filter(({ job }) => maySee(viewer, job.project));
  const gates = [...broker.business.projects].flatMap(([project, { gate }]) =>
    gate.runner?.kind === 'workers' && maySee(viewer, project) ? { project, pool: gate.runner.pool } : [],
  );
  const workers = rosterOf(broker)
    .all()
    .filter(({ pool }) => isWanted(pool) && (!viewer.projects || gates.some((gate) => gate.pool === pool)))
    .map(({ key, heardAt: _heardAt, ...view }) => {
      const problem = view.problem && maySee(viewer, view.problem.project) ? view.problem : null;
      return {
        ...view,
        problem,
        runs: open.filter(({ claim }) => claim?.holder.key === key).map(({ job }) => job.run),
      };
    })
    .toSorted((one, other) => one.pool.localeCompare(other.pool) || one.worker.localeCompare(other.worker));

  const names = new Set([...gates, ...workers].map(({ pool }) => pool).filter(isWanted));
  const pools = [...names].toSorted().map((pool) => ({
    pool,
    projects: gates.filter((gate) => gate.pool === pool).map(({ project }) => project),
    workers: workers.filter((worker) => worker.pool === pool).length,
    waiting: open.filter(({ runner, claim }) => runner.kind === 'workers' && runner.pool === pool && !claim).length,
  }));
  return { workers, pools };
}
