import { placeName } from '../../protocol/place-name.js';
import { oneLine } from '../../protocol/plain-text.js';
import type { LineComment, VerdictView } from '../../protocol/views.js';
import { indent, type Lines, quoted } from '../output.js';

function commentLines(comment: LineComment): Lines {
  return indent([oneLine(placeName(comment)), quoted(comment.body)]);
}

export function verdictLines(verdict: VerdictView): Lines {
  const says = verdict.verdict === 'approve' ? 'approves' : 'asks for changes to';
  const carried = verdict.carriedFrom ? ` (carried from ${verdict.carriedFrom})` : '';
  const dismissed = verdict.dismissedBy ? ` (dismissed by ${verdict.dismissedBy})` : '';
  const lapsed = verdict.lapsed ? ' (lapsed, since its giver was revoked)' : '';
  return [
    `${verdict.instance} ${says} ${verdict.candidate}${carried}${dismissed}${lapsed}`,
    quoted(verdict.reason),
    verdict.comments.map(commentLines),
  ];
}
