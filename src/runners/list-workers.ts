import type { Broker } from '../broker/store/broker.js';
import type { Input, Output } from '../protocol/operations/operations.js';
import { openRunsOf } from './open-run.js';
import { rosterOf } from './roster.js';

export function listWorkers(broker: Broker, { pool: wanted }: Input<'list_workers'> = {}): Output<'list_workers'> {
  const isWanted = (pool: string): boolean => wanted === undefined || pool === wanted;
  const open = [...openRunsOf(broker).values()];
  const workers = rosterOf(broker)
    .all()
    .filter(({ pool }) => isWanted(pool))
    .map(({ key, heardAt: _heardAt, ...view }) => {
      return { ...view, runs: open.filter(({ claim }) => claim?.holder.key === key).map(({ job }) => job.run) };
    })
    .toSorted((one, other) => one.pool.localeCompare(other.pool) || one.worker.localeCompare(other.worker));

  const gates = [...broker.business.projects].flatMap(([project, { gate }]) =>
    gate.runner?.kind === 'workers' ? { project, pool: gate.runner.pool } : [],
  );
  const names = new Set([...gates, ...workers].map(({ pool }) => pool).filter(isWanted));
  const pools = [...names].toSorted().map((pool) => ({
    pool,
    projects: gates.filter((gate) => gate.pool === pool).map(({ project }) => project),
    workers: workers.filter((worker) => worker.pool === pool).length,
    waiting: open.filter(({ runner, claim }) => runner.kind === 'workers' && runner.pool === pool && !claim).length,
  }));
  return { workers, pools };
}
