import type { VNode } from 'preact';
import type { Output } from '../../protocol/operations/operations.js';
import type { AgentRunView } from '../../protocol/operations/runs.js';
import { ActButton } from '../parts/act.js';
import { Badge, StateBadge } from '../parts/badge.js';
import { FormButton, reasonForm } from '../parts/dialog.js';
import { Ago, IdLink, Prose } from '../parts/inline.js';
import { Card, Empty, More, PageHead, Pending, Table } from '../parts/layout.js';
import { LiveLog } from '../parts/log.js';
import { go, hrefOf } from '../route.js';
import { call } from '../service/call.js';
import { useMay } from '../service/use-may.js';
import { usePaged, useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';
import { duration, secondsBetween } from '../wording.js';

function EndButton({ run, class: look }: { run: AgentRunView; class?: string }): VNode | null {
  if (!useMay('role.end', run.state === 'running' ? run.instance : null)) return null;
  const form = reasonForm(
    {
      title: `End ${run.run} of ${run.instance}`,
      verb: 'End the run',
      danger: true,
      optional: true,
      explains: 'Its processes are killed and its token ends. Its tasks and decisions stay.',
    },
    (reason) => call('end_run', { run: run.run, reason: reason || undefined }),
  );
  return (
    <FormButton class={look} form={form}>
      End
    </FormButton>
  );
}

function Switch({ on, instance }: { on: boolean; instance?: string }): VNode {
  return (
    <ActButton class="small" act={() => call('set_launching', { on: !on, instance })}>
      Switch {instance ? '' : 'all '}
      {on ? 'off' : 'on'}
    </ActButton>
  );
}

function LaunchButton({ instance }: { instance: string }): VNode | null {
  if (!useMay('role.launch', instance)) return null;
  return (
    <ActButton class="small" act={async () => go(hrefOf((await call('launch', { instance })).run))}>
      Launch
    </ActButton>
  );
}

function Launchable({ launching, launchable, runs }: Output<'list_runs'>): VNode {
  const { instance: viewer, admin } = useViewer();
  const instances = useQuery('list_instances', admin ? null : {}).data?.instances ?? [];
  const owned = instances.filter(({ owner }) => owner === viewer).map(({ name }) => name);
  return (
    <Card
      title="Agents that can be launched"
      actions={
        <>
          {!launching && <Badge tone="warn">launching is off</Badge>}
          {admin && <Switch on={launching} />}
        </>
      }
    >
      <ul class="checks launchable">
        {launchable.map(({ instance, wake, on }) => (
          <li key={instance}>
            <div class="grow">
              <strong>{instance}</strong> {!on && <Badge tone="warn">off</Badge>}{' '}
              <span class="soft">{wake ? 'wakes when it has a message' : 'runs when it is launched'}</span>
            </div>
            {launching && on && !runs.some((run) => run.instance === instance) && <LaunchButton instance={instance} />}
            {(admin || owned.includes(instance)) && <Switch on={on} instance={instance} />}
          </li>
        ))}
      </ul>
    </Card>
  );
}

const cause = ({ launchedBy }: AgentRunView): string => (launchedBy === 'landgate' ? 'a message' : launchedBy);
const lasted = ({ startedAt, endedAt }: AgentRunView): string => duration(secondsBetween(startedAt, endedAt));

export function AgentRuns(): VNode {
  const running = useQuery('list_runs', { state: 'running', limit: 1000 }).data;
  const runs = usePaged('runs', async (cursor, signal) => {
    const page = await call('list_runs', { cursor }, signal);
    return { items: page.runs, cursor: page.cursor };
  });
  if (!running || !runs.data) return <Pending query={runs} />;
  const canLaunch = running.launchable.length > 0;
  return (
    <>
      {canLaunch && <Launchable {...running} />}
      {runs.data.length === 0 ? (
        <Empty icon="team" title="No agent has been launched">
          {canLaunch ? (
            <p>Send an agent a message that says what you want, then launch it.</p>
          ) : (
            <p>
              Landgate can start your agents. In <code>business.json</code>, give an instance a <code>command</code> and
              list it in <code>launch.instances</code>.
            </p>
          )}
        </Empty>
      ) : (
        <div class="card flush">
          <Table label="Runs" columns={['Run', 'Instance', 'State', 'Started', 'By', 'Time', '']}>
            {runs.data.map((run) => (
              <tr key={run.run}>
                <th scope="row">
                  <IdLink id={run.run} />
                </th>
                <td>{run.instance}</td>
                <td>
                  <StateBadge state={run.state} />
                </td>
                <td>
                  <Ago at={run.startedAt} />
                </td>
                <td>{cause(run)}</td>
                <td>{lasted(run)}</td>
                <td>
                  <EndButton class="small" run={run} />
                </td>
              </tr>
            ))}
          </Table>
        </div>
      )}
      <More onClick={runs.more} />
    </>
  );
}

export function AgentRunPage({ id }: { id: string }): VNode {
  const query = useQuery('show_run', { run: id });
  const run = query.data;
  if (!run) return <Pending query={query} />;
  return (
    <>
      <PageHead title={`Run ${run.run} of ${run.instance}`} actions={<EndButton run={run} />}>
        <StateBadge state={run.state} />
        <span>started by {cause(run)}</span>
        <Ago at={run.startedAt} />
        {run.endedAt && <span>took {lasted(run)}</span>}
        {run.project && <span>in {run.project}</span>}
        {run.model && <span>{run.model}</span>}
      </PageHead>
      {run.reason && <Prose text={run.reason} />}
      <LiveLog of="agent" run={run.run} size="tall" />
    </>
  );
}
