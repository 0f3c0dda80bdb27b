import { shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { DecisionView } from '../../protocol/views.js';
import { facts, indent, type Lines, quoted, table } from '../output.js';
import { flagLines } from './flags.js';
import { gateSummary } from './gate-run.js';
import { ago } from './time.js';
import { verdictLines } from './verdict.js';

export function decisionLines(decision: DecisionView): Lines {
  // The effect comes first in the row, where no key or label can imitate it.
  const options = decision.options.map(({ key, label, authorizes }) => [
    authorizes ? 'AUTHORIZES' : 'refuses',
    key === decision.recommendation && !decision.caution && '(recommended)',
    key,
    label,
  ]);
  return [
    `${decision.id}  ${decision.state}: ${decision.action} on ${oneLine(decision.target)}`,
    flagLines(decision),
    decision.caution && `Caution: ${oneLine(decision.caution)}`,
    facts({
      'raised by': `${decision.raisedBy} (${decision.raised_by_role}), ${ago(decision.raisedAt)}`,
      domain: decision.domain,
      'went to': `${decision.route}: ${decision.routeReason}`,
      cites:
        decision.spec_commit && `${decision.project}:${decision.spec_path} at ${shortCommit(decision.spec_commit)}`,
      candidate: decision.candidate,
      commit: decision.action === 'git.push.tag' && (decision.commit ?? 'any that has been a protected tip'),
      gate: decision.gate && gateSummary(decision.gate),
      'resolved by': decision.resolvedBy && `${decision.resolvedBy}, with ${decision.choice}`,
      'revoked by': decision.revokedBy,
      reason: decision.reason,
      'gate waived': decision.waiveGate,
    }),
    'Question:',
    quoted(decision.question),
    'Options:',
    indent(table(options)),
    decision.verdicts.map(verdictLines),
  ];
}
