import type { VNode } from 'preact';
import { printable } from '../../protocol/plain-text.js';
import { Badge, Mark } from '../parts/badge.js';
import { Ago, IdLink, Prose } from '../parts/inline.js';
import { Empty, Pending, Table } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';

export function Workers(): VNode {
  const query = useQuery('list_workers', {});
  if (!query.data) return <Pending query={query} />;
  const { workers, pools } = query.data;
  if (pools.length === 0) {
    return (
      <Empty icon="dot" title="No gate runs on workers">
        <p>
          A worker runs gates on another machine. Set a gate's <code>runner</code>, and start{' '}
          <code>landgate worker</code> there.
        </p>
      </Empty>
    );
  }
  const emptyPools = pools.filter((pool) => pool.workers === 0);
  return (
    <>
      {emptyPools.map(({ pool, projects, waiting }) => (
        <div class="banner warn" key={pool}>
          <Mark tone="warn" />
          <div class="grow">
            <strong>The pool {pool} has no worker</strong>
            <p>
              It runs the gate of {projects.join(', ')}. Runs waiting: {waiting}. Start one with{' '}
              <code>landgate worker --pool {pool}</code>
            </p>
          </div>
        </div>
      ))}
      {workers.length > 0 && (
        <div class="card flush">
          <Table label="Workers" columns={['Worker', 'Pool', 'Instance', 'Joined', 'Runs', 'Problem']}>
            {workers.map(({ worker, pool, instance, since, runs, concurrency, problem }) => (
              <tr key={`${worker} ${since}`}>
                <th scope="row">{printable(worker)}</th>
                <td>{pool}</td>
                <td>{instance}</td>
                <td>
                  <Ago at={since} />
                </td>
                <td>
                  <Badge tone={runs.length > 0 ? 'busy' : 'plain'}>
                    {runs.length} of {concurrency ?? '?'}
                  </Badge>
                  {runs.map((run) => (
                    <>
                      {' '}
                      <IdLink id={run} />
                    </>
                  ))}
                </td>
                <td>{problem ? <Prose text={`${problem.run}: ${problem.cause}`} /> : <span class="soft">–</span>}</td>
              </tr>
            ))}
          </Table>
        </div>
      )}
    </>
  );
}
