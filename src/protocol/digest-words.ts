import { ruleOf } from './ids.js';
import type { Digest } from './operations/digest.js';

export function approverText(resolvedBy: string | null): string {
  const rule = ruleOf(resolvedBy);
  return rule ? `the rule ${rule}` : (resolvedBy ?? 'nobody');
}

/** What sets a landing apart from an ordinary one. */
export function remarksOn({ flags, waiveGate, excusedTests, reverts, revertedBy }: Digest['landed'][number]): string[] {
  return [
    flags.length > 0 && `flagged ${flags.join(', ')}`,
    waiveGate !== null && `gate waived: ${waiveGate}`,
    excusedTests.length > 0 && `failed in quarantine: ${excusedTests.join(', ')}`,
    reverts && `reverts ${reverts}`,
    revertedBy && `has the revert ${revertedBy}`,
  ].filter((remark) => typeof remark === 'string');
}

export const TEST_NEWS: Record<Digest['tests'][number]['news'], string> = {
  flaky: 'was flaky',
  quarantined: 'was put in quarantine',
  'quarantine-ended': 'is out of quarantine',
};
