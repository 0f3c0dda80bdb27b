import type { VNode } from 'preact';
import type { MirrorView } from '../../protocol/operations/forge.js';
import type { Output } from '../../protocol/operations/operations.js';
import { oneLine, printable } from '../../protocol/plain-text.js';
import type { TaskSummary } from '../../protocol/views.js';
import { FirstSteps } from '../inbox/inbox-page.js';
import { ReconcileButton } from '../inbox/reconcile-button.js';
import { ActButton } from '../parts/act.js';
import { Badge, Mark } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import { ProjectFilter } from '../parts/filters.js';
import { IdLink, Prose } from '../parts/inline.js';
import { Banner, PageHead, Pending } from '../parts/layout.js';
import { LiveLog } from '../parts/log.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { MergeButton } from '../task/written-forms.js';
import { useOutages } from '../viewer.js';
import { count, duration } from '../wording.js';
import { BranchSettingsButton } from './branch-settings.js';
import { Chain, type QueuedBranch } from './chain.js';
import { RunMeta } from './gate-run-page.js';
import { Mirror } from './mirror.js';
import { Pauses, pauseForm } from './pauses.js';
import { ProjectButtons } from './project-forms.js';
import { Tags } from './tags.js';

function Branch({ queued, held }: { queued: QueuedBranch; held: TaskSummary[] }): VNode {
  const { project, branch } = queued;
  return (
    <section class="card">
      <header>
        <h3>{printable(branch)}</h3>
        {queued.paused && <Badge tone="warn">paused</Badge>}
        {queued.drifted && <Badge tone="bad">moved outside Landgate</Badge>}
        {queued.redTip && <Badge tone="bad">the tip fails the gate</Badge>}
        <div class="actions">
          {queued.drifted && <ReconcileButton project={project} branch={branch} />}
          <BranchSettingsButton project={project} branch={branch} />
          {queued.tip && <MergeButton project={project} branch={branch} />}
          {!queued.paused && <FormButton form={pauseForm(project, branch)}>Pause</FormButton>}
        </div>
      </header>
      {queued.paused && <Pauses queued={queued} />}
      <Chain branch={queued} />
      <ul class="checks held">
        {held.map(({ task, title }) => (
          <li key={task}>
            <Mark tone="warn" icon="pause" />
            <div class="grow">
              <IdLink id={task} /> {oneLine(title)} <span class="soft">is on hold</span>
            </div>
            <ActButton class="small" act={() => call('task_release', { task })}>
              Release
            </ActButton>
          </li>
        ))}
      </ul>
    </section>
  );
}

interface ProjectProps {
  queue: Output<'show_queue'>['projects'][number];
  held: TaskSummary[];
  mirror?: MirrorView;
}

function Project({ queue, held, mirror }: ProjectProps): VNode {
  const busy = queue.running.filter((run) => run.state === 'running');
  const outage = useOutages().find(({ subject }) => subject === queue.project);
  return (
    <section class="project">
      <header>
        <h2>{queue.project}</h2>
        <div class="meta">
          <span>
            {busy.length} of {count(queue.slots, 'slot')} busy
          </span>
          {queue.batch > 1 && <span>batches of up to {queue.batch}</span>}
          {queue.gateSeconds !== null && <span>the gate takes about {duration(queue.gateSeconds)}</span>}
        </div>
        <ProjectButtons name={queue.project} />
      </header>
      {outage && (
        <Banner tone="bad" title="Nothing lands here">
          <Prose text={`${outage.summary}\n${outage.next}`} />
        </Banner>
      )}
      {queue.branches.map((queued) => (
        <Branch key={queued.branch} queued={queued} held={held.filter((task) => task.into === queued.branch)} />
      ))}
      {mirror && <Mirror mirror={mirror} />}
      <Tags project={queue.project} />
      <div class="columns even">
        {busy.map((run) => (
          <section key={run.run} class="card">
            <header>
              <h3>
                <IdLink id={run.run} />
              </h3>
              <div class="meta">
                <RunMeta run={run} />
              </div>
            </header>
            <LiveLog of="gate" run={run.run} size="short" />
          </section>
        ))}
      </div>
    </section>
  );
}

export function QueuePage({ query }: { query: URLSearchParams }): VNode {
  const project = query.get('project') ?? undefined;
  const queues = useQuery('show_queue', { project });
  const mirrors = useQuery('show_mirror', { project }).data?.mirrors;
  const held = useQuery('list_tasks', { project, limit: 500 }).data?.tasks.filter((task) => task.held) ?? [];
  return (
    <>
      <PageHead title="Queue" actions={<ProjectFilter />} />
      {!queues.data && <Pending query={queues} />}
      {queues.data?.projects.length === 0 && <FirstSteps />}
      {queues.data?.projects.map((queue) => (
        <Project
          key={queue.project}
          queue={queue}
          held={held.filter((task) => task.project === queue.project)}
          mirror={mirrors?.find((mirror) => mirror.project === queue.project)}
        />
      ))}
    </>
  );
}
