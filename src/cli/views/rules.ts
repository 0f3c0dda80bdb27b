import type { Output } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { boundsOf } from '../../protocol/rule-bounds.js';
import { facts, indent, type Lines, listing, table } from '../output.js';

const TITLE_LENGTH = 40;
const NAMED_PATHS = 10;

export function ruleLines({ on, rules }: Output<'list_rules'>): Lines {
  const rows = rules.map(({ project, branch, rule, state, setBy, landedToday, landed }) => [
    branch ? `${project}:${branch}` : project,
    rule.name,
    state,
    setBy,
    landedToday,
    landed,
    boundsOf(rule).join('; '),
  ]);
  const stopped = rules.filter(({ state }) => state === 'suspended' || state === 'lapsed');
  const switchedOff = rules.find(({ state }) => state === 'off')?.reason ?? 'All rules are off.';
  return [
    listing(
      ['PROJECT', 'RULE', 'STATE', 'SET BY', 'IN 24 H', 'LANDED', 'BOUNDS'],
      rows,
      'There is no rule. To see what one would take: landgate rules try PROJECT --path docs',
    ),
    stopped.map(({ project, rule: { name }, state, reason }) =>
      oneLine(`${name} is ${state}: ${reason} To end that: landgate rules restore ${project} ${name}`),
    ),
    !on && oneLine(`${switchedOff} To end that: landgate rules on`),
  ];
}

export function trialLines({ taken, tasks }: Output<'try_rule'>): Lines {
  if (tasks.length === 0) return 'There is no past work to try it on.';
  const rows = tasks.map(({ task, title, state, misses: [first, ...others], unchecked }) => [
    task,
    state,
    title.slice(0, TITLE_LENGTH),
    first
      ? `no: ${first.message}${others.length > 0 ? ` (and ${others.length} more)` : ''}`
      : `yes${unchecked ? ' *' : ''}`,
  ]);
  const regretted = tasks.filter((one) => one.taken && one.rejected).map(({ task }) => task);
  return [
    table([['TASK', 'STATE', 'TITLE', 'TAKEN'], ...rows]),
    `It would have taken ${taken} of ${tasks.length}.`,
    regretted.length > 0 && `Of those, someone refused, sent back or reverted: ${regretted.join(', ')}`,
    tasks.some(({ unchecked }) => unchecked) &&
      '* if its gate and its checks for flags, which never answered, had passed.',
  ];
}

export function explainedTaskLines({ summary, approval, rules }: Output<'explain_task'>): Lines {
  const paths = approval?.facts.paths ?? [];
  const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : '';
  return [
    oneLine(summary),
    approval &&
      facts({
        'the rule then': boundsOf(approval.rule).join('; '),
        paths: paths.slice(0, NAMED_PATHS).join(', ') + more,
        lines: approval.facts.lines ?? 'a binary file',
        authors: approval.facts.authors.map(({ name }) => name).join(', '),
        'earlier that day': approval.facts.landedToday,
        flags: 'none',
      }),
    rules.map(({ name, misses, awaits }) => [
      `${name}, as it stands now:`,
      indent([
        misses.map(({ bound, message }) => oneLine(`${message} (${bound})`)),
        misses.length === 0 && 'Its bounds hold.',
        awaits.map((what) => `It waits for ${what}.`),
      ]),
    ]),
  ];
}
