import type { FlagFields } from '../../protocol/flags.js';
import { openCheckSentences } from '../../protocol/open-checks.js';
import { oneLine } from '../../protocol/plain-text.js';
import { indent, type Lines } from '../output.js';

/** A list of many candidates leaves out the evidence, and the checks that are still to come. */
export function flagLines(
  { flags = [], openChecks = [] }: Partial<FlagFields>,
  form: 'whole' | 'brief' = 'whole',
): Lines {
  const open = openChecks.filter(({ state }) => form === 'whole' || state === 'unanswered');
  return [
    flags.map(({ kind, message, evidence, run }) => [
      `Flag ${kind}: ${oneLine(message)}`,
      form === 'whole' && indent([evidence.map(oneLine), run && `Read the log: landgate gate log ${run}`]),
    ]),
    openCheckSentences(open).map(oneLine),
  ];
}
