import type { VNode } from 'preact';
import { ruleResolver } from '../../protocol/ids.js';
import type { RuleView } from '../../protocol/operations/rules.js';
import { oneLine } from '../../protocol/plain-text.js';
import { boundsOf } from '../../protocol/rule-bounds.js';
import { Badge } from '../parts/badge.js';
import { type Form, FormButton } from '../parts/dialog.js';
import { Ago, Prose } from '../parts/inline.js';
import { Banner, Empty, Pending, Table } from '../parts/layout.js';
import { href } from '../route.js';
import { useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';
import { removeForm, restoreForm, ruleForm, switchForm } from './rule-forms.js';

function RuleRow({ view, change }: { view: RuleView; change: Form }): VNode {
  const { project, branch, rule, state, reason, setBy, setAt, landedToday, landed } = view;
  const { admin } = useViewer();
  const isStopped = state === 'suspended' || state === 'lapsed';
  return (
    <tr>
      <th scope="row">
        <a href={href('activity/trail', { actor: ruleResolver(rule.name) })}>{rule.name}</a>
      </th>
      <td>{oneLine(branch ? `${project}:${branch}` : project)}</td>
      <td>{oneLine(boundsOf(rule).join('; '))}</td>
      <td>
        <Badge tone={state === 'on' ? 'good' : 'warn'}>{state}</Badge>
        {isStopped && reason && <Prose text={reason} />}
      </td>
      <td>
        {setBy}, <Ago at={setAt} />
      </td>
      <td>
        {landed} <span class="soft">({landedToday} in 24 h)</span>
      </td>
      <td>
        {admin && (
          <div class="actions">
            {isStopped && (
              <FormButton class="small" form={restoreForm(view)}>
                Restore
              </FormButton>
            )}
            <FormButton class="small" form={change}>
              Change
            </FormButton>
            <FormButton class="small" form={removeForm(view)}>
              Remove
            </FormButton>
          </div>
        )}
      </td>
    </tr>
  );
}

export function Rules(): VNode {
  const query = useQuery('list_rules', {});
  const projects = useQuery('list_projects', {}).data?.projects.map(({ name }) => name) ?? [];
  const { admin } = useViewer();
  if (!query.data) return <Pending query={query} />;
  const { on, rules } = query.data;
  const whyOff = rules.find(({ state }) => state === 'off')?.reason;
  return (
    <>
      {!on && (
        <Banner
          tone="warn"
          title="All rules are off"
          actions={admin && <FormButton form={switchForm(true)}>Switch all on</FormButton>}
        >
          {whyOff && <Prose text={whyOff} />}
        </Banner>
      )}
      {rules.length === 0 ? (
        <Empty icon="dot" title="No rule approves changes">
          <p>A rule approves in your place when a change is within its bounds, passes the gate and has no flag.</p>
        </Empty>
      ) : (
        <div class="card flush">
          <Table label="Rules" columns={['Rule', 'Project', 'Bounds', 'State', 'Set by', 'Landed', '']}>
            {rules.map((view) => (
              <RuleRow
                key={`${view.project} ${view.branch} ${view.rule.name}`}
                view={view}
                change={ruleForm(projects, rules, view)}
              />
            ))}
          </Table>
        </div>
      )}
      <div class="actions">
        {admin && projects.length > 0 && <FormButton form={ruleForm(projects, rules)}>Add a rule</FormButton>}
        {admin && on && rules.length > 0 && <FormButton form={switchForm(false)}>Switch all off</FormButton>}
      </div>
    </>
  );
}
