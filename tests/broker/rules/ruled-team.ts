import { expect } from 'vitest';
import type { AutoLandRule } from '../../../src/protocol/settings/rule-settings.js';
import { until } from '../../git-socket/queue/steered-gate.js';
import { untilRecorded } from '../../support/events.js';
import type { Team, TeamOptions } from '../../support/team.js';

export const APP = { project: 'app' };

/** A solo home, whose built-in merge-gate raises and lands. */
export function withRules(autoLand: AutoLandRule[], { project, ...options }: TeamOptions = {}): TeamOptions {
  return { solo: true, gate: 'true', project: { autoLand, ...project }, ...options };
}

/** Waits for the task to land, and gives who approved it. */
export async function landedBy({ human }: Team, { task }: { task: string }) {
  const { decision } = await untilRecorded({ human }, async () => {
    const shown = await human.show_task({ task });
    expect(shown.state, `${task}: ${shown.stage}: ${shown.reason}`).toBe('landed');
    return shown;
  });
  return (await human.show_decision({ decision: String(decision) })).resolvedBy;
}

/** Waits until every rule has declined the task and its route has been told, and gives the bounds that it misses. */
export function missedBy({ human }: Team, { task }: { task: string }) {
  return until(async () => {
    const { stage, waitingOn } = await human.show_task({ task });
    const { outcome, rules } = await human.explain_task({ task });
    expect({ task, outcome, stage, waitingOn }).toEqual({
      task,
      outcome: 'not-taken',
      stage: 'decision',
      waitingOn: ['human'],
    });
    return rules.flatMap(({ misses }) => misses.map(({ bound }) => bound));
  });
}
