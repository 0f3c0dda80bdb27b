import type { FlagFields } from '../../protocol/flags.js';
import { openCheckSentences } from '../../protocol/open-checks.js';
import { oneLine } from '../../protocol/plain-text.js';
import { indent, type Lines } from '../output.js';

const BRIEF_EVIDENCE = 4;

function firstLines(evidence: string[]): Lines {
  const more = evidence.length - BRIEF_EVIDENCE;
  return [evidence.slice(0, BRIEF_EVIDENCE).map(oneLine), more > 0 && `and ${more} more in landgate task show`];
}

/** A list of many candidates cuts the evidence short, and leaves out the checks that are still to come. */
export function flagLines(
  { flags = [], openChecks = [] }: Partial<FlagFields>,
  form: 'whole' | 'brief' = 'whole',
): Lines {
  const open = openChecks.filter(({ state }) => form === 'whole' || state === 'unanswered');
  return [
    flags.map(({ kind, message, evidence, run }) => [
      `Flag ${kind}: ${oneLine(message)}`,
      indent(
        form === 'whole'
          ? [evidence.map(oneLine), run && `Read the log: landgate gate log ${run}`]
          : firstLines(evidence),
      ),
    ]),
    openCheckSentences(open).map(oneLine),
  ];
}
