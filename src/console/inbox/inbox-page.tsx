import type { VNode } from 'preact';
import type { InboxItem, MessageView } from '../../protocol/operations/messages.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { TaskSummary } from '../../protocol/views.js';
import { stepFocus, useKeys } from '../keys.js';
import { ActButton } from '../parts/act.js';
import { Mark, TaskBadge, type Tone } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import type { IconName } from '../parts/icon.js';
import { Ago, Prose } from '../parts/inline.js';
import { Empty, PageHead } from '../parts/layout.js';
import { BringInButton, SyncButton } from '../queue/mirror.js';
import { pageOf } from '../review/action-bar.js';
import { FlagRows } from '../review/flags.js';
import { go, href, hrefOf } from '../route.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { replyForm } from '../team/message-forms.js';
import { UnsentDrafts } from '../threads/unsent-drafts.js';
import { useViewer } from '../viewer.js';
import { count } from '../wording.js';
import { CandidateFacts, CandidateNotes } from './candidate-facts.js';
import { ReconcileButton } from './reconcile-button.js';

const KINDS: Record<InboxItem['kind'], { group: string; tone: Tone; icon: IconName }> = {
  'out-of-service': { group: 'Mend first', tone: 'bad', icon: 'alert' },
  drift: { group: 'Mend first', tone: 'bad', icon: 'alert' },
  'red-tip': { group: 'Mend first', tone: 'bad', icon: 'cross' },
  business: { group: 'Mend first', tone: 'bad', icon: 'alert' },
  mirror: { group: 'Mend first', tone: 'warn', icon: 'alert' },
  decision: { group: 'To decide', tone: 'warn', icon: 'question' },
  review: { group: 'To review', tone: 'busy', icon: 'eye' },
  task: { group: 'Tasks', tone: 'plain', icon: 'tasks' },
  message: { group: 'Messages', tone: 'plain', icon: 'message' },
};

const GROUPS = [...new Set(Object.values(KINDS).map(({ group }) => group))];

function RedTipActions({ project, branch }: { project: string; branch: string }): VNode {
  const marking = { subject: `${project}:${branch}`, kind: 'branch.red', newestFirst: true, limit: 1 };
  const run = useQuery('read_trail', marking).data?.events[0]?.body.run;
  const tryTip = async (): Promise<void> => go(hrefOf((await call('try_gate', { project, branch })).run));
  return (
    <>
      {typeof run === 'string' && (
        <a class="button" href={hrefOf(run)}>
          Read the log
        </a>
      )}
      <ActButton act={tryTip}>Run the gate again</ActButton>
    </>
  );
}

function Actions({ item, message }: { item: InboxItem; message?: MessageView }): VNode | null {
  const [project = '', branch = ''] = item.subject.split(':');
  if (item.kind === 'drift') return <ReconcileButton project={project} branch={branch} />;
  if (item.kind === 'mirror')
    return branch ? <BringInButton project={project} branch={branch} /> : <SyncButton project={project} />;
  if (item.kind === 'red-tip') return <RedTipActions project={project} branch={branch} />;
  if (item.kind !== 'message') return null;
  const answerable = message && (message.thread || message.from !== 'landgate');
  return (
    <>
      {answerable && <FormButton form={replyForm(message)}>Reply</FormButton>}
      <ActButton act={() => call('receive_messages', { ack: [item.subject] })}>Done</ActButton>
    </>
  );
}

function Item({ item, message, task }: { item: InboxItem; message?: MessageView; task?: TaskSummary }): VNode {
  const page = pageOf(item);
  const { tone, icon } = KINDS[item.kind];
  return (
    <li>
      <Mark tone={message?.class === 'BLOCK' ? 'warn' : tone} icon={icon} />
      <div class="grow">
        {page ? (
          <a class="row-link" href={page}>
            {oneLine(item.summary)}
          </a>
        ) : (
          <Prose text={message?.body ?? item.summary.replace(/^branch-drifted: /, '')} />
        )}
        <FlagRows {...item} />
        <div class="meta">
          <span>{oneLine(item.subject)}</span>
          {task && <span>{task.project}</span>}
          {task && item.kind === 'task' && <TaskBadge task={task} />}
          <CandidateFacts item={item} />
          {message && (
            <span>
              {message.class} from {message.from}
            </span>
          )}
          {item.at && <Ago at={item.at} />}
          {['out-of-service', 'business', 'task'].includes(item.kind) && <span>{oneLine(item.next)}</span>}
          {item.kind !== 'task' && task?.reason && <span>{oneLine(task.reason)}</span>}
        </div>
        <CandidateNotes item={item} />
      </div>
      <div class="actions">
        <Actions item={item} message={message} />
      </div>
    </li>
  );
}

export function FirstSteps(): VNode {
  if (!useViewer().admin) {
    return (
      <Empty icon="queue" title="You have been given no project yet">
        <p>An administrator adds projects, and says who sees them.</p>
      </Empty>
    );
  }
  return (
    <Empty icon="queue" title="No project is guarded yet">
      <p>Add a repository with the command that tests it, then attach an agent's checkout.</p>
      <pre class="command">
        {"landgate project add app --from ~/src/app --gate 'npm ci && npm test'\nlandgate attach app --as coder-1"}
      </pre>
    </Empty>
  );
}

function NothingWaits(): VNode | null {
  const projects = useQuery('list_projects', {}).data?.projects;
  if (!projects) return null;
  if (projects.length === 0) return <FirstSteps />;
  return (
    <Empty icon="check" title="Nothing waits on you">
      <p>
        Decisions, reviews and messages appear here as agents raise them. Meanwhile, see{' '}
        <a href={href('tasks')}>the open tasks</a> or <a href={href('queue')}>the queue</a>.
      </p>
    </Empty>
  );
}

export function InboxPage(): VNode {
  const { inbox } = useViewer();
  // By id, since a person's mailbox also holds every request that was answered and never acknowledged.
  const ids = inbox.filter(({ kind }) => kind === 'message').map(({ subject }) => subject);
  const wanted = ids.length > 0 ? { ids, notices: true, limit: ids.length } : null;
  const messages = useQuery('list_messages', wanted).data?.messages;
  const tasks = useQuery(
    'list_tasks',
    inbox.some(({ kind, candidate }) => kind === 'task' || candidate) ? { limit: 500 } : null,
  ).data?.tasks;
  const stops = (): NodeListOf<HTMLElement> =>
    document.querySelectorAll('.rows .row-link, .rows .actions > :first-child');
  useKeys({ j: () => stepFocus(stops(), 1), k: () => stepFocus(stops(), -1) });
  const groups = GROUPS.map((name) => ({ name, items: inbox.filter((item) => KINDS[item.kind].group === name) }));
  return (
    <div class="narrow">
      <PageHead title="Inbox">
        {inbox.length > 0 && `${count(inbox.length, 'thing')} ${inbox.length === 1 ? 'waits' : 'wait'} on you`}
      </PageHead>
      <UnsentDrafts />
      {inbox.length === 0 && <NothingWaits />}
      {groups
        .filter(({ items }) => items.length > 0)
        .map(({ name, items }) => (
          <section key={name} class="group">
            <h2>{name}</h2>
            <ul class="rows">
              {items.map((item) => (
                <Item
                  key={item.kind + item.subject}
                  item={item}
                  message={messages?.find(({ id }) => id === item.subject)}
                  task={tasks?.find(
                    ({ task, candidate }) => item.subject === task || (item.candidate ?? item.subject) === candidate,
                  )}
                />
              ))}
            </ul>
          </section>
        ))}
    </div>
  );
}
