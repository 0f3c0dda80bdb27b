import type { VNode } from 'preact';
import { ACTIONS } from '../../protocol/actions.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { DecisionView } from '../../protocol/views.js';
import { Badge, StateBadge } from '../parts/badge.js';
import { Ago, Commit, Prose } from '../parts/inline.js';
import { Card } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';
import { party } from '../wording.js';

/** The spec as it is now. It is shown only if that is still the version that matters here. */
export function Spec({ project, cited, open }: { project: string; cited?: string; open?: boolean }): VNode | null {
  const spec = useQuery('read_spec', { project }).data;
  if (!spec?.text) return null;
  if (cited && spec.spec_commit !== cited) return <Badge tone="warn">the spec has changed since</Badge>;
  return (
    <details open={open}>
      <summary>Read the spec</summary>
      <div class="quoted">
        <Prose text={spec.text} />
      </div>
    </details>
  );
}

function Fact({ name, children }: { name: string; children: VNode | VNode[] | string }): VNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}

export function DecisionCard({ decision }: { decision: DecisionView }): VNode {
  const { id, action, project, spec_path, spec_commit } = decision;
  const role = decision.raised_by_role === decision.raisedBy ? '' : ` (${decision.raised_by_role})`;
  return (
    <Card
      title={`${decision.raisedBy}${role} asks`}
      actions={
        <>
          <span class="soft">
            {id} · <Ago at={decision.raisedAt} />
          </span>
          <StateBadge state={decision.state} />
        </>
      }
    >
      {decision.caution && (
        <p>
          <Badge tone="bad">Caution</Badge> {oneLine(decision.caution)}
        </p>
      )}
      <div class="question">
        <Prose text={decision.question} />
      </div>
      <ul class="options">
        {decision.options.map(({ key, label, authorizes }) => (
          <li class={authorizes ? 'authorizes' : undefined}>
            <code>{oneLine(key)}</code>
            <span class="grow">{oneLine(label)}</span>
            <span class="badges">
              {key === decision.recommendation && !decision.caution && <Badge tone="busy">recommended</Badge>}
              {authorizes && <Badge tone="good">authorizes</Badge>}
              {key === decision.choice && <Badge>chosen by {decision.resolvedBy}</Badge>}
            </span>
          </li>
        ))}
      </ul>
      <dl class="facts">
        <Fact name="Allows">
          <>
            {ACTIONS[action].does}, once: <code>{action}</code>{' '}
            <code>{oneLine(decision.candidate ?? decision.target)}</code>
          </>
        </Fact>
        {action === 'git.push.tag' && (
          <Fact name="On commit">
            {decision.commit ? <code>{decision.commit}</code> : 'Any that has been the tip of a protected branch'}
          </Fact>
        )}
        <Fact name={decision.route === 'human' ? 'Why you' : `Why ${party(decision.route)}`}>
          <Prose text={decision.routeReason} />
        </Fact>
        <Fact name="Citation">
          {project && spec_path && spec_commit ? (
            <>
              <code>{oneLine(spec_path)}</code> of {project} at <Commit id={spec_commit} />{' '}
              <Spec project={project} cited={spec_commit} />
            </>
          ) : (
            'None'
          )}
        </Fact>
        {decision.reason && (
          <Fact name="Reason">
            <Prose text={decision.reason} />
          </Fact>
        )}
        {decision.waiveGate && (
          <Fact name="Gate waived">
            <Prose text={decision.waiveGate} />
          </Fact>
        )}
      </dl>
    </Card>
  );
}
