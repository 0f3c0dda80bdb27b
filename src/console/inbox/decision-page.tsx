import type { VNode } from 'preact';
import { ACTIONS, GATED_ONLY, isAmong } from '../../protocol/actions.js';
import { taskOf } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { DecisionView } from '../../protocol/views.js';
import { Badge, toneOf } from '../parts/badge.js';
import { FormButton } from '../parts/dialog.js';
import { IdLink } from '../parts/inline.js';
import { Banner, Card, PageHead, Pending } from '../parts/layout.js';
import { ActionBar, ApproveButton } from '../review/action-bar.js';
import { Checks } from '../review/checks.js';
import { DecisionCard, Spec } from '../review/decision-card.js';
import { refuseForm, revokeForm } from '../review/decision-forms.js';
import { Flags } from '../review/flags.js';
import { MergeBar } from '../review/merge-bar.js';
import { NewerRound, RoundDiff } from '../review/round-diff.js';
import { StandingRefusal } from '../review/standing-refusal.js';
import { TaskMeta } from '../review/task-meta.js';
import { Verdict } from '../review/verdicts.js';
import { call } from '../service/call.js';
import { useMay } from '../service/use-may.js';
import { useQuery } from '../service/use-query.js';

function RaisedAgain({ past, live }: { past: DecisionView; live: string }): VNode {
  return (
    <Banner tone="plain" title={`The merge was raised again, as ${live}`}>
      <details>
        <summary>Read {past.id}</summary>
        <DecisionCard decision={past} />
      </details>
    </Banner>
  );
}

/** `asked` is the decision in the address. The page follows the latest one for its round. */
function MergeDecision({ asked, candidate }: { asked: DecisionView; candidate: `T-${number}/${number}` }): VNode {
  const query = useQuery('show_task', { task: taskOf(candidate) });
  const task = query.data;
  const later = task?.candidate === candidate && task.decision !== asked.id ? task.decision : null;
  const live = useQuery('show_decision', later ? { decision: later } : null);
  const decision = live.data ?? asked;
  if (!task) return <Pending query={query} />;
  return (
    <>
      <PageHead title={oneLine(task.title)}>
        <TaskMeta task={task} candidate={candidate} />
      </PageHead>
      <Flags {...(task.candidate === candidate ? task : decision)} />
      <NewerRound task={task} candidate={candidate} />
      <StandingRefusal task={task} candidate={candidate} />
      {later && <RaisedAgain past={asked} live={later} />}
      <div class="columns">
        <DecisionCard decision={decision} />
        <Card title="Reviews and gate">
          {task.candidate === candidate ? (
            <Checks task={task} />
          ) : (
            <ul class="checks">
              {decision.verdicts.map((verdict) => (
                <Verdict verdict={verdict} />
              ))}
            </ul>
          )}
        </Card>
      </div>
      <RoundDiff task={task} candidate={candidate} />
      <MergeBar task={task} candidate={candidate} decision={decision} />
    </>
  );
}

function standing({ id, state, raisedBy, resolvedBy, revokedBy, action }: DecisionView): string {
  return {
    open: `May ${raisedBy} use ${action}, once?`,
    approved: `${resolvedBy} approved ${id}. ${raisedBy} has not used it yet.`,
    refused: `${resolvedBy} refused ${id}.`,
    revoked: `${revokedBy} revoked ${id}.`,
    void: `${id} is void.`,
    consumed: `${raisedBy} has used ${id}.`,
  }[state];
}

function OtherDecision({ decision }: { decision: DecisionView }): VNode {
  const { id, action, target, state } = decision;
  const mayApprove = useMay(action, state === 'open' ? target : null);
  return (
    <div class="narrow">
      <PageHead title={`${ACTIONS[action].does}: ${oneLine(target)}`}>
        {isAmong(GATED_ONLY, action) && <Badge tone="warn">only a person may allow this</Badge>}
        {/^T-\d+(\/\d+)?$/.test(target) && <IdLink id={target} />}
      </PageHead>
      <DecisionCard decision={decision} />
      {action === 'prd.approve' && (
        <Card title="The spec as it stands">
          <Spec project={target} open />
        </Card>
      )}
      <ActionBar tone={state === 'open' ? 'plain' : toneOf(state)} says={standing(decision)} about={[id]}>
        {state === 'approved' && <FormButton form={revokeForm(decision)}>Revoke</FormButton>}
        {state === 'open' && (
          <>
            <FormButton shortcut="r" form={refuseForm(decision)}>
              Refuse
            </FormButton>
            {mayApprove && (
              <ApproveButton act={() => call('resolve_decision', { decision: id, choice: decision.approvalChoice })}>
                Approve {id}
              </ApproveButton>
            )}
          </>
        )}
      </ActionBar>
    </div>
  );
}

export function DecisionPage({ id }: { id: string }): VNode {
  const query = useQuery('show_decision', { decision: id });
  const decision = query.data;
  if (!decision) return <Pending query={query} />;
  const { candidate } = decision;
  return candidate ? <MergeDecision asked={decision} candidate={candidate} /> : <OtherDecision decision={decision} />;
}
