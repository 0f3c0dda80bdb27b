import { approverText, remarksOn, TEST_NEWS } from '../../protocol/digest-words.js';
import type { Digest } from '../../protocol/operations/digest.js';
import { oneLine } from '../../protocol/plain-text.js';
import { indent, type Lines } from '../output.js';
import { ago, since } from './time.js';

/** Each item is a line, and the lines under it. */
function section(heading: string, items: string[][], count = items.length): Lines {
  if (count === 0) return undefined;
  return [
    '',
    heading,
    indent(items.map(([first = '', ...under]) => [oneLine(first), indent(under.map(oneLine))])),
    count > items.length && `  and ${count - items.length} more`,
  ];
}

export function digestLines(digest: Digest): Lines {
  const { counts, approvers } = digest;
  const start = digest.since
    ? `Since ${digest.since.slice(0, 16).replace('T', ' ')} UTC (${ago(digest.since)})`
    : 'So far';
  const approvals = approvers.map(({ resolvedBy, landed }) => `${landed} by ${approverText(resolvedBy)}`);
  return [
    `${start}: ${counts.landed} landed, ${counts.flagged} flagged, ${counts.stuck} stuck.`,
    section(
      'Mend first',
      digest.alarms.map(({ subject, summary, next }) => [`${subject}: ${summary}`, `Next: ${next}`]),
    ),
    section(
      'Rules that approve nothing now',
      digest.stoppedRules.map(({ project, rule, state, reason }) => [
        `${rule} of ${project} is ${state}`,
        ...(reason ? [reason] : []),
      ]),
    ),
    section(
      'Flagged',
      digest.flagged.map(({ candidate, project, title, state, isLatest, flags }) => [
        `${candidate} (${project}, ${isLatest ? state : 'replaced by a later round'}): ${title}`,
        ...flags.map(({ kind, message }) => `${kind}: ${message}`),
      ]),
      counts.flagged,
    ),
    section(
      'Stuck',
      digest.stuck.map(({ task, project, title, stage, quietSince, next }) => [
        `${task} (${project}, ${stage}, no news for ${since(quietSince)}): ${title}`,
        next,
      ]),
      counts.stuck,
    ),
    section(
      'Reverts',
      digest.reverts.map(({ task, project, state, title, reverts }) => [
        `${task} (${project}, ${state}) takes back ${reverts}: ${title}`,
      ]),
    ),
    section(
      'Tests',
      digest.tests.map(({ project, test, news }) => [`${test} (${project}) ${TEST_NEWS[news]}`]),
    ),
    section(
      `Landed: ${approvals.join(', ')}`,
      digest.landed.map((landed) => {
        const { task, project, branch, title, authors, resolvedBy, approvedBy, at } = landed;
        const reviewed = approvedBy.length > 0 ? `; reviewed by ${approvedBy.join(', ')}` : '';
        return [
          `${task} (${project}:${branch}, ${ago(at)}): ${title}`,
          `by ${authors.join(', ')}${reviewed}; approved by ${approverText(resolvedBy)}`,
          ...remarksOn(landed),
        ];
      }),
      counts.landed,
    ),
  ];
}
