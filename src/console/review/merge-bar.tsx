import type { VNode } from 'preact';
import type { Request } from '../../protocol/operations/operations.js';
import { failedPart } from '../../protocol/failed-part.js';
import { oneLine, printable } from '../../protocol/plain-text.js';
import type { DecisionView, TaskView } from '../../protocol/views.js';
import { shownDiff } from '../diff/diff-view.js';
import { ActButton, showFailure } from '../parts/act.js';
import { Mark, type Tone } from '../parts/badge.js';
import { type Form, FormButton, reasonForm } from '../parts/dialog.js';
import { Commit } from '../parts/inline.js';
import { call } from '../service/call.js';
import { useDrafts } from '../threads/drafts.js';
import { useViewer } from '../viewer.js';
import { count, party } from '../wording.js';
import { ActionBar, ApproveButton } from './action-bar.js';
import { refuseForm, revokeForm } from './decision-forms.js';
import { overrideForm, refusalShown } from './standing-refusal.js';

interface MergeBarProps {
  task: TaskView;
  /** The round whose diff is on the page. Every answer names it, so none can apply to a round that was not shown. */
  candidate: string;
  decision?: DecisionView;
}

function standing({ task, candidate, decision }: MergeBarProps, viewer: string): [Tone, VNode | string] {
  const mine = task.verdicts.find((verdict) => verdict.instance === viewer && verdict.candidate === candidate);
  const waits = task.waitingOn.map(party).join(', ');
  if (candidate !== task.candidate)
    return ['warn', `This is ${candidate}. The task has moved on to ${task.candidate}.`];
  if (task.commit) {
    return [
      'good',
      <>
        Landed on {printable(task.into)} as <Commit id={task.commit} />
      </>,
    ];
  }
  if (task.state !== 'open') return ['bad', `${task.task} was closed without landing.`];
  const no = refusalShown(task, viewer);
  if (no && decision?.id !== no.decision) return ['bad', `${no.by} said no to ${no.decision}.`];
  if (no && decision?.state === 'refused') return ['bad', `${no.by} refused ${no.decision}.`];
  if (no && decision?.state === 'revoked') return ['bad', `${no.by} revoked ${no.decision}.`];
  if (task.stage === 'queue' && task.reason) return ['warn', `Approved. It waits on ${waits}.`];
  if (task.stage === 'queue')
    return [
      'busy',
      task.landing?.state === 'gating' ? 'Approved. The gate is running.' : 'Approved. It is in the queue.',
    ];
  if (task.stage === 'held') return ['warn', `${task.task} is on hold.`];
  if (task.stage === 'refused') {
    if (task.lastRefusal) return ['bad', `The landing was refused: ${task.lastRefusal.code}.`];
    if ((!decision || decision.state === 'open') && task.gate?.failedStep)
      return ['bad', `The gate failed at ${printable(failedPart(task.gate))}. It waits on ${waits}.`];
    return ['bad', oneLine(task.next)];
  }
  if (mine?.verdict === 'changes') return ['warn', `You asked for changes. It waits on ${waits}.`];
  const objectors = task.verdicts.filter(({ verdict }) => verdict === 'changes').map(({ instance }) => instance);
  if (task.stage === 'changes') return ['warn', `${objectors.join(', ')} asked for changes. It waits on ${waits}.`];
  if (decision?.state === 'open' || !mine) return ['plain', `Land ${candidate} on ${printable(task.into)}?`];
  return ['good', `You approved ${candidate}. It waits on ${waits}.`];
}

export function MergeBar(props: MergeBarProps): VNode {
  const { task, candidate, decision } = props;
  const { instance: viewer, admin } = useViewer();
  const drafts = useDrafts(task.task);
  const unsent = drafts.written.length;
  const seen = shownDiff.use() === candidate;
  const [tone, says] = standing(props, viewer);
  const current = task.state === 'open' && candidate === task.candidate;
  const undecided = decision?.state === 'open';
  const refused = current && task.stage === 'refused';
  const opposed = current && task.standingRefusal?.by !== viewer ? task.standingRefusal : null;
  const canWaive =
    undecided || (refused && decision?.state === 'approved' && task.lastRefusal?.code.startsWith('gate-'));
  const approved = task.verdicts.some((verdict) => verdict.instance === viewer && verdict.verdict === 'approve');
  const needsNothing = decision?.state === 'approved' && !['review', 'changes'].includes(task.stage);
  const canApprove =
    current &&
    (undecided || !!task.standingRefusal || !(approved || needsNothing) || (task.gate?.state === 'red' && !decision));

  const approve = (more?: Pick<Request<'approve_task'>, 'waiveGate' | 'override' | 'reason'>): Promise<void> =>
    drafts.sendWith(candidate, (comments) =>
      call('approve_task', { candidate, decision: undecided ? decision.id : undefined, comments, ...more }),
    );
  const withDrafts = (form: Form): Form => ({
    ...form,
    fields: [form.fields, unsent > 0 && <p>It is sent with your {count(unsent, 'comment')}.</p>],
    async send(values) {
      const cause = await drafts.trySend();
      await form.send?.(values);
      if (cause)
        showFailure(new Error(`Your answer was given, but not all of your comments were sent: ${cause.message}`));
    },
  });
  const changesForm: Form = reasonForm(
    {
      title: `Ask for changes to ${candidate}`,
      keptAs: `Ask for changes to ${task.task}`,
      verb: 'Ask for changes',
      explains: `The authors are told${unsent ? `, with your ${count(unsent, 'comment')}` : ''}. No round lands until you approve it.`,
    },
    (reason) =>
      drafts.sendWith(candidate, (comments) =>
        call('give_verdict', { candidate, verdict: 'changes', reason, comments }),
      ),
  );
  const waiveForm = reasonForm(
    {
      title: `Land ${candidate} without the gate`,
      verb: 'Approve and waive the gate',
      danger: true,
      explains: `The change will reach ${printable(task.into)} untested. Your name and reason go into the trail.`,
    },
    (waiveGate) => approve({ waiveGate }),
  );

  return (
    <ActionBar tone={tone} says={says} about={[task.task, candidate, decision?.id]}>
      {unsent > 0 && (
        <ActButton class="quiet" act={() => drafts.send()}>
          <Mark tone="busy" icon="message" />
          Send {count(unsent, 'unsent comment')}
        </ActButton>
      )}
      {seen && current && !opposed && admin && canWaive && (
        <FormButton class="quiet" form={waiveForm}>
          Waive the gate…
        </FormButton>
      )}
      {current && undecided && (
        <FormButton shortcut="r" form={withDrafts(refuseForm(decision))}>
          Refuse
        </FormButton>
      )}
      {refused && !undecided && task.missingReviews.length === 0 && (
        <ActButton act={() => call('retry_landing', { task: task.task })}>Retry</ActButton>
      )}
      {current && decision?.state === 'approved' && (
        <FormButton form={withDrafts(revokeForm(decision))}>Revoke</FormButton>
      )}
      {current && (
        <FormButton shortcut="c" form={changesForm}>
          Ask for changes
        </FormButton>
      )}
      {!seen && canApprove && <span class="soft">Approve needs the change in view.</span>}
      {seen && opposed && (
        <FormButton form={overrideForm(candidate, opposed, approve)}>Override the refusal…</FormButton>
      )}
      {seen && !opposed && canApprove && (
        <ApproveButton key={task.decision} act={() => approve()}>
          Approve {candidate}
        </ApproveButton>
      )}
    </ActionBar>
  );
}
