import type { EventBody } from '../../protocol/events/events.js';
import { ruleOf } from '../../protocol/ids.js';
import type { Output } from '../../protocol/operations/operations.js';
import type { Decision } from '../decisions/decisions.js';
import { latestMergeDecision } from '../decisions/live-decisions.js';
import type { Broker } from '../store/broker.js';
import type { Task } from '../tasks/tasks.js';
import { outlooksOf, type RuleOutlook, whyNoRule } from './rule-outlook.js';

type Explanation = Output<'explain_task'>;

const AWAITED = { size: 'git to count its lines', gate: 'a green gate run', flags: 'the checks for flags' };

function approvalOf(broker: Broker, { id }: Decision): Explanation['approval'] {
  const sql = `SELECT at, body FROM event_subjects CROSS JOIN events USING (seq)
    WHERE event_subjects.subject = ? AND kind = 'decision.resolved'`;
  const event = broker.one<{ at: string; body: string }>(sql, id);
  const { rule, facts }: Partial<EventBody<'decision.resolved'>> = JSON.parse(event?.body ?? '{}');
  return event && rule && facts ? { rule, facts, at: event.at } : null;
}

function standing(
  task: Task,
  decision: Decision | undefined,
  outlooks: RuleOutlook[],
): Pick<Explanation, 'outcome' | 'summary'> {
  const notTaken = (summary: string) => ({ outcome: 'not-taken', summary }) as const;
  if (!task.candidate) return notTaken(`Nothing has been submitted for ${task.id}.`);
  if (decision && ['approved', 'consumed'].includes(decision.state))
    return notTaken(`${decision.resolvedBy} approved ${task.candidate} in ${decision.id}, and no rule did.`);
  if (task.state !== 'open') return notTaken(`${task.id} was closed.`);
  const likely = outlooks.find(({ misses }) => misses.length === 0);
  if (!likely) return notTaken(whyNoRule(outlooks));
  const awaited = [
    ...(decision?.state === 'open' ? [] : ['its merge to be raised']),
    ...likely.awaits.map((what) => AWAITED[what]),
  ];
  const waiting = awaited.length > 0 ? `waits for ${awaited.join(', and for ')}` : 'is about to approve it';
  return { outcome: 'waiting', summary: `The rule ${likely.rule.name} ${waiting}.` };
}

/** Asks the same functions that approve, and changes nothing. */
export function explainTask(broker: Broker, task: Task): Explanation {
  const about = { task: task.id, candidate: task.candidate };
  const decision = latestMergeDecision(broker, task.id, task.candidate);
  if (decision && ruleOf(decision.resolvedBy) && ['approved', 'consumed'].includes(decision.state)) {
    const summary = `${decision.resolvedBy} approved ${task.candidate} in ${decision.id}. ${decision.reason}`;
    return { ...about, outcome: 'taken', summary, approval: approvalOf(broker, decision), rules: [] };
  }
  const outlooks = outlooksOf(broker, task);
  const rules = outlooks.map(({ rule, misses, awaits }) => ({
    name: rule.name,
    misses,
    awaits: misses.length === 0 && task.state === 'open' ? awaits.map((what) => AWAITED[what]) : [],
  }));
  return { ...about, ...standing(task, decision, outlooks), approval: null, rules };
}
