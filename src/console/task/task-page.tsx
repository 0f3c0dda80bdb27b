import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { oneLine } from '../../protocol/plain-text.js';
import type { TaskView } from '../../protocol/views.js';
import { Timeline } from '../activity/timeline.js';
import { Ago, Commit, Prose } from '../parts/inline.js';
import { Banner, Card, Empty, PageHead, Pending, Tabs } from '../parts/layout.js';
import { Checks } from '../review/checks.js';
import { DecisionCard } from '../review/decision-card.js';
import { Flags } from '../review/flags.js';
import { MergeBar } from '../review/merge-bar.js';
import { MergeNotes } from '../review/merge-notes.js';
import { NewerRound, RoundDiff } from '../review/round-diff.js';
import { StandingRefusal } from '../review/standing-refusal.js';
import { TaskMeta } from '../review/task-meta.js';
import { Verdict } from '../review/verdicts.js';
import { href, hrefOf, route } from '../route.js';
import { useQuery } from '../service/use-query.js';
import { count, party } from '../wording.js';
import { TaskControls } from './task-controls.js';
import { LandedControls } from './written-forms.js';

function Commits({ candidate }: { candidate: string }): VNode {
  const query = useQuery('list_commits', { candidate });
  const page = query.data;
  if (!page) return <Pending query={query} />;
  return (
    <ul class="checks quoted">
      {page.commits.map(({ commit, subject, body }) => (
        <li>
          <Commit id={commit} />
          <div class="grow">
            {oneLine(subject)}
            {body && <Prose text={body.trim()} />}
          </div>
        </li>
      ))}
      {page.cursor && <li class="soft">Later commits are left out.</li>}
    </ul>
  );
}

function About({ task, candidate }: { task: TaskView; candidate: string | null }): VNode {
  const [withCommits, setWithCommits] = useState(false);
  const waitsOn = task.state === 'open' && task.waitingOn.map(party).join(', ');
  return (
    <Card title={count(task.rounds.length, 'round')} actions={waitsOn && <span class="soft">Waits on {waitsOn}</span>}>
      <ol class="rounds">
        {task.rounds.toReversed().map((round) => (
          <li>
            <a href={hrefOf(round.candidate)} aria-current={round.candidate === candidate ? 'true' : undefined}>
              <strong>{round.candidate}</strong>
              <Commit id={round.commit} />
              <span class="grow">{round.submittedBy}</span>
              <Ago at={round.at} />
            </a>
          </li>
        ))}
      </ol>
      {candidate && (
        <details onToggle={(event) => setWithCommits(event.currentTarget.open)}>
          <summary>Commits of {candidate}</summary>
          {withCommits && <Commits candidate={candidate} />}
        </details>
      )}
      <dl class="facts">
        {Object.entries({ Scope: task.scope, Progress: task.note }).map(
          ([name, text]) =>
            text && (
              <>
                <dt>{name}</dt>
                <dd>
                  <Prose text={text} />
                </dd>
              </>
            ),
        )}
      </dl>
    </Card>
  );
}

function PastVerdicts({ task, candidate }: { task: TaskView; candidate: string }): VNode {
  const verdicts = [...task.pastVerdicts, ...task.verdicts].filter((verdict) => verdict.candidate === candidate);
  if (verdicts.length === 0) return <p class="soft">Nobody gave a verdict on this round.</p>;
  return (
    <ul class="checks">
      {verdicts.map((verdict) => (
        <Verdict verdict={verdict} />
      ))}
    </ul>
  );
}

/** `id` is a task or one of its rounds. */
export function TaskPage({ id }: { id: string }): VNode {
  const [taskId = '', round] = id.split('/');
  const query = useQuery('show_task', { task: taskId });
  const task = query.data;
  // The page stays on the round that it first showed: a diff must never change under its reader.
  const shown = useRef<string | null>(round ? id : null);
  shown.current ??= task?.candidate ?? null;
  const candidate = shown.current;
  const latest = task?.candidate === candidate;
  const decision = useQuery('show_decision', latest && task?.decision ? { decision: task.decision } : null).data;
  const onTimeline = route.use().query.has('timeline');
  if (!task) return <Pending query={query} />;
  const tabs = [
    { name: 'Change', to: href(`tasks/${id}`), current: !onTimeline },
    { name: 'Timeline', to: href(`tasks/${id}`, { timeline: '1' }), current: onTimeline },
  ];
  return (
    <>
      <PageHead
        title={oneLine(task.title)}
        actions={task.state === 'open' ? <TaskControls task={task} /> : task.commit && <LandedControls task={task} />}
      >
        <TaskMeta task={task} candidate={candidate} />
      </PageHead>
      {latest && <Flags {...task} />}
      {candidate && <NewerRound task={task} candidate={candidate} />}
      {candidate && <StandingRefusal task={task} candidate={candidate} />}
      {candidate && <MergeNotes task={task} candidate={candidate} />}
      {latest && task.reason && !task.standingRefusal && (
        <Banner
          tone={task.stage === 'refused' ? 'bad' : 'plain'}
          title={`Waits on ${task.waitingOn.map(party).join(', ')}`}
        >
          <Prose text={task.reason} />
        </Banner>
      )}
      {task.closeReason && (
        <Banner tone="plain" title="Closed without landing">
          <Prose text={task.closeReason} />
        </Banner>
      )}
      <div class="columns">
        {decision?.state === 'open' && <DecisionCard decision={decision} />}
        {candidate && (
          <Card title="Reviews and gate">
            {latest ? <Checks task={task} decision={decision} /> : <PastVerdicts task={task} candidate={candidate} />}
          </Card>
        )}
        <About task={task} candidate={candidate} />
      </div>
      <Tabs label="Views of the task" tabs={tabs} />
      {onTimeline && <Timeline filter={{ subject: task.task }} />}
      {!onTimeline && candidate && <RoundDiff task={task} candidate={candidate} />}
      {!onTimeline && !candidate && (
        <Empty icon="tasks" title="Nothing was submitted yet">
          <p>The change appears here once its author runs this.</p>
          <pre class="command">landgate submit --task {task.task}</pre>
        </Empty>
      )}
      {candidate && <MergeBar task={task} candidate={candidate} decision={decision} />}
    </>
  );
}
