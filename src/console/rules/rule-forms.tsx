import type { VNode } from 'preact';
import type { Output } from '../../protocol/operations/operations.js';
import type { RuleView } from '../../protocol/operations/rules.js';
import { oneLine } from '../../protocol/plain-text.js';
import { boundsOf } from '../../protocol/rule-bounds.js';
import type { AutoLandRule } from '../../protocol/settings/rule-settings.js';
import { Mark } from '../parts/badge.js';
import { ChoiceField, type Form, LineField, NumberField, openForm, reasonForm, TextField } from '../parts/dialog.js';
import { Prose } from '../parts/inline.js';
import { call } from '../service/call.js';
import { count } from '../wording.js';

/** A rule and its place, before it is set. */
type Draft = Pick<RuleView, 'project' | 'branch' | 'rule'>;

const SECRETS: [string, string][] = [
  ['no', 'Get no secrets, and go to no outside CI'],
  ['yes', 'May get secrets, or go to an outside CI'],
];

function listFrom(text: string, separator: RegExp): string[] | undefined {
  const items = text.split(separator).flatMap((item) => item.trim() || []);
  return items.length > 0 ? items : undefined;
}

function ruleFrom(name: string, values: Record<string, string>): AutoLandRule {
  const bound = (field: string): number | undefined => (values[field] ? Number(values[field]) : undefined);
  return {
    name,
    paths: listFrom(values.paths ?? '', /\n/),
    maxLines: bound('maxLines'),
    maxFiles: bound('maxFiles'),
    authors: listFrom(values.authors ?? '', /[\s,]/),
    perDay: bound('perDay'),
    secrets: values.secrets === 'yes' || undefined,
  };
}

function Trial({ trial: { taken, tasks } }: { trial: Output<'try_rule'> }): VNode {
  if (tasks.length === 0) return <p>There is no past work to try it on.</p>;
  const regretted = tasks.filter((one) => one.taken && one.rejected).map(({ task }) => task);
  return (
    <details>
      <summary>
        It would have taken {taken} of the latest {count(tasks.length, 'task')}
        {regretted.length > 0 && `. Of those, someone refused, sent back or reverted: ${regretted.join(', ')}`}
      </summary>
      <ul class="checks">
        {tasks.map(({ task, title, misses: [miss], unchecked }) => (
          <li key={task}>
            <Mark tone={miss ? 'plain' : 'good'} />
            <div class="grow">
              <strong>{task}</strong> {oneLine(title)}
              <p class="soft">{miss?.message ?? (unchecked ? 'Taken, if its checks had passed.' : 'Taken.')}</p>
            </div>
          </li>
        ))}
      </ul>
    </details>
  );
}

function confirmForm({ project, branch, rule }: Draft, trial: Output<'try_rule'>, replaces: boolean): Form {
  return {
    title: `Set the rule ${rule.name} of ${project}`,
    verb: 'Set the rule',
    fields: (
      <>
        <p>It approves in your name: {oneLine(boundsOf(rule).join('; '))}.</p>
        {replaces && <p>It replaces the rule of that name.</p>}
        <Trial trial={trial} />
      </>
    ),
    send: async () => {
      const { warnings } = await call('set_rule', { project, branch: branch ?? undefined, rule });
      if (warnings.length > 0) openForm({ title: 'The rule is set', fields: <Prose text={warnings.join('\n')} /> });
    },
  };
}

/** A rule is set only after its setter has been shown what it would have taken. */
export function ruleForm(projects: string[], rules: Draft[], edited?: Draft): Form {
  const { paths, maxLines, maxFiles, authors, perDay, secrets }: Partial<AutoLandRule> = edited?.rule ?? {};
  return {
    title: edited ? `Change the rule ${edited.rule.name} of ${edited.project}` : 'Add a rule',
    verb: 'Try it on past work',
    fields: (
      <>
        {!edited && (
          <>
            <ChoiceField name="project" label="Project" options={projects.map((name) => [name, name])} />
            <LineField name="name" label="Name" />
            <LineField name="branch" label="Branch or pattern, whose rules replace the project's there" optional />
          </>
        )}
        <TextField name="paths" label="Paths, one on each line" initial={paths?.join('\n')} optional />
        <NumberField name="maxLines" label="Lines, at most" initial={maxLines?.toString()} optional />
        <NumberField name="maxFiles" label="Files, at most" initial={maxFiles?.toString()} optional />
        <NumberField name="perDay" label="Landings in 24 hours, at most" initial={perDay?.toString()} optional />
        <LineField name="authors" label="Authors: roles or instances" initial={authors?.join(' ')} optional />
        <ChoiceField name="secrets" label="Its gate runs" options={secrets ? SECRETS.toReversed() : SECRETS} />
      </>
    ),
    send: async (values) => {
      const rule = ruleFrom(edited?.rule.name ?? values.name?.trim() ?? '', values);
      const { project, branch } = edited ?? { project: values.project ?? '', branch: values.branch?.trim() || null };
      const trial = await call('try_rule', { project, branch: branch ?? undefined, rule });
      const replaces = rules.some(
        (one) => one.project === project && one.branch === branch && one.rule.name === rule.name,
      );
      openForm(confirmForm({ project, branch, rule }, trial, replaces));
    },
  };
}

export function removeForm({ project, branch, rule: { name } }: RuleView): Form {
  return {
    title: `Remove the rule ${name} of ${project}`,
    verb: 'Remove the rule',
    danger: true,
    fields: <p>What it has approved, and has not landed yet, goes to people.</p>,
    send: () => call('remove_rule', { project, name, branch: branch ?? undefined }),
  };
}

export function restoreForm({ project, state, rule: { name } }: RuleView): Form {
  const explains = state === 'lapsed' ? 'From now on it approves in your name.' : 'It approves changes again at once.';
  return reasonForm(
    { title: `Restore the rule ${name} of ${project}`, verb: 'Restore the rule', optional: true, explains },
    (reason) => call('restore_rule', { project, name, reason: reason || undefined }),
  );
}

export function switchForm(on: boolean): Form {
  const title = `Switch all rules ${on ? 'on' : 'off'}`;
  const explains = on
    ? 'Each rule that is neither suspended nor lapsed approves changes again at once.'
    : 'No rule of any project approves anything. What they have approved, and has not landed yet, goes to people.';
  return reasonForm({ title, verb: title, danger: !on, optional: true, explains }, (reason) =>
    call('switch_rules', { on, reason: reason || undefined }),
  );
}
