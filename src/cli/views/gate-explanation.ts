import type { Output } from '../../protocol/client.js';
import { oneLine } from '../../protocol/plain-text.js';
import { namePaths } from '../../protocol/some-paths.js';
import { indent, type Lines, listing } from '../output.js';
import { duration } from './time.js';

type Explanation = Output<'explain_gate'>;

function why({ needed, inputs, matched, changed }: Explanation['jobs'][number]): string {
  if (!needed) return `it changes nothing in ${inputs.join(', ')}`;
  return `it changes ${namePaths(changed)}, ${matched.length > 0 ? `in ${matched.join(', ')}` : 'above the inputs'}`;
}

export function explanationLines({ candidate, project, branch, jobs, untested }: Explanation): Lines {
  const rows = jobs.map((each) => [
    each.job === null ? `step ${each.step}` : `job ${each.job}`,
    each.needed ? 'needed' : 'not needed',
    each.run && `${each.run.run} ${each.run.state}`,
    each.needed && each.job !== null && each.usualSeconds !== null && duration(each.usualSeconds),
    why(each),
  ]);
  return [
    `${candidate} on ${project}:${branch}`,
    indent(listing(['PART', '', 'RUN', 'TAKES', 'WHY'], rows, 'The gate has no steps.')),
    untested.count > 0 && oneLine(`Untested: ${namePaths(untested)}`),
  ];
}
