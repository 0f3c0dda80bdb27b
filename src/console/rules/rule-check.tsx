import type { VNode } from 'preact';
import { oneLine } from '../../protocol/plain-text.js';
import { boundsOf } from '../../protocol/rule-bounds.js';
import { Mark } from '../parts/badge.js';
import { href } from '../route.js';
import { useQuery } from '../service/use-query.js';
import { count } from '../wording.js';

/** Why a rule did or did not take the task. Where no rule applies there is nothing to say. */
export function RuleCheck({ task }: { task: string }): VNode | null {
  const explained = useQuery('explain_task', { task }).data;
  if (!explained) return null;
  const { outcome, summary, approval, rules } = explained;
  if (approval) {
    const { paths, lines, authors } = approval.facts;
    return (
      <li>
        <Mark tone="good" />
        <div class="grow">
          <a href={href('team/rules')}>The rule {approval.rule.name}</a> then allowed{' '}
          {oneLine(boundsOf(approval.rule).join('; '))}
          <p class="soft">
            The change had {count(paths.length, 'file')}, {lines === null ? 'some binary' : count(lines, 'line')} and no
            flag, and is by {authors.map(({ name }) => name).join(' and ')}.
          </p>
        </div>
      </li>
    );
  }
  if (rules.length === 0) return null;
  const misses = rules.flatMap(({ name, misses: own }) => own.map(({ message }) => `${name}: ${message}`));
  return (
    <li>
      <Mark tone={outcome === 'waiting' ? 'busy' : 'plain'} />
      <div class="grow">
        {oneLine(summary)}
        {misses.length > 1 && (
          <details>
            <summary>All that keeps a rule from it</summary>
            {misses.map((miss) => (
              <p>{oneLine(miss)}</p>
            ))}
          </details>
        )}
      </div>
    </li>
  );
}
