import type { ComponentChildren, VNode } from 'preact';
import type { TaskSummary } from '../../protocol/views.js';
import { Icon, type IconName } from './icon.js';

export type Tone = 'good' | 'bad' | 'warn' | 'busy' | 'plain';

const STATES: Record<Exclude<Tone, 'plain'>, string[]> = {
  good: ['landed', 'approved', 'approve', 'green', 'passed', 'consumed', 'done'],
  bad: ['refused', 'red', 'failed', 'timeout', 'unavailable', 'revoked'],
  warn: ['changes', 'flaky', 'quarantined', 'held', 'waived', 'parked', 'paused', 'open', 'interrupted'],
  busy: ['running', 'gating'],
};

const ICONS: Record<Tone, IconName> = { good: 'check', bad: 'cross', warn: 'alert', busy: 'spinner', plain: 'dot' };

export function toneOf(state: string): Tone {
  return (Object.entries(STATES).find(([, states]) => states.includes(state))?.[0] as Tone | undefined) ?? 'plain';
}

export function Badge({ tone = 'plain', children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function StateBadge({ state }: { state: string }): VNode {
  return <Badge tone={toneOf(state)}>{state}</Badge>;
}

/** A round sign, whose shape tells the tone apart without its colour. */
export function Mark({ tone, icon = ICONS[tone] }: { tone: Tone; icon?: IconName }): VNode {
  return (
    <span class={`mark ${tone}`}>
      <Icon name={icon} />
    </span>
  );
}

const STAGES: Record<TaskSummary['stage'], [string, Tone]> = {
  work: ['in progress', 'plain'],
  review: ['in review', 'busy'],
  changes: ['changes asked', 'warn'],
  raise: ['reviewed', 'busy'],
  decision: ['to decide', 'warn'],
  land: ['approved', 'good'],
  queue: ['in the queue', 'busy'],
  refused: ['refused', 'bad'],
  held: ['on hold', 'warn'],
  done: ['done', 'plain'],
};

export function TaskBadge({ task }: { task: TaskSummary }): VNode {
  if (task.state !== 'open') return <StateBadge state={task.state} />;
  const [label, tone] = STAGES[task.stage];
  return <Badge tone={tone}>{label}</Badge>;
}
