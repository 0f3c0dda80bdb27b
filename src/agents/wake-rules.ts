import type { AgentRun } from '../broker/agents/agent-runs.js';

export const HOUR_MS = 3_600_000;
/** A program that leaves a message waiting, or cannot start at all, must not use up its wakes at once. */
export const PAUSE_MS = 60_000;

interface WakeFacts {
  newestWaitingMessage: number;
  lastRun: Pick<AgentRun, 'state' | 'messageSeq' | 'endedAt'> | undefined;
  /** When the wakes of the past hour began, newest first. */
  wakes: number[];
  wakesPerHour: number;
}

/** The earliest time at which an idle instance with a waiting message is woken, and the rule that says so. */
export function wakeTime(facts: WakeFacts): { at: number; rule: 'news' | 'pause' | 'limit' } {
  const { newestWaitingMessage, lastRun, wakes, wakesPerHour } = facts;
  const isNews = !lastRun || lastRun.state === 'interrupted' || newestWaitingMessage > lastRun.messageSeq;
  const rested = isNews ? 0 : Date.parse(lastRun.endedAt ?? '') + PAUSE_MS;
  const oldestCounted = wakes[wakesPerHour - 1];
  if (oldestCounted !== undefined) return { at: Math.max(oldestCounted + HOUR_MS, rested), rule: 'limit' };
  return { at: rested, rule: isNews ? 'news' : 'pause' };
}
