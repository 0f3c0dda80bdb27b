import type { VNode } from 'preact';
import type { MirrorView } from '../../protocol/operations/forge.js';
import type { Output } from '../../protocol/operations/operations.js';
import { printable } from '../../protocol/plain-text.js';
import { FirstSteps } from '../inbox/inbox-page.js';
import { ReconcileButton } from '../inbox/reconcile-button.js';
import { Badge } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import { ProjectFilter } from '../parts/filters.js';
import { IdLink, Prose } from '../parts/inline.js';
import { Banner, PageHead, Pending } from '../parts/layout.js';
import { LiveLog } from '../parts/log.js';
import { useQuery } from '../service/use-query.js';
import { MergeButton } from '../task/written-forms.js';
import { useOutages } from '../viewer.js';
import { count, duration } from '../wording.js';
import { Held, JustLeft } from './beside-the-chain.js';
import { BranchSettingsButton } from './branch-settings.js';
import { Chain, type QueuedBranch } from './chain.js';
import { RunMeta } from './gate-run-page.js';
import { Mirror } from './mirror.js';
import { Pauses, pauseForm } from './pauses.js';
import { ProjectButtons } from './project-forms.js';
import { Tags } from './tags.js';

function Branch({ queued }: { queued: QueuedBranch }): VNode {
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
      <Held held={queued.held} />
      <JustLeft left={queued.left} />
    </section>
  );
}

interface ProjectProps {
  queue: Output<'show_queue'>['projects'][number];
  mirror?: MirrorView;
}

function Project({ queue, mirror }: ProjectProps): VNode {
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
        <Branch key={queued.branch} queued={queued} />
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
  return (
    <>
      <PageHead title="Queue" actions={<ProjectFilter />} />
      {!queues.data && <Pending query={queues} />}
      {queues.data?.projects.length === 0 && <FirstSteps />}
      {queues.data?.projects.map((queue) => (
        <Project
          key={queue.project}
          queue={queue}
          mirror={mirrors?.find((mirror) => mirror.project === queue.project)}
        />
      ))}
    </>
  );
}
