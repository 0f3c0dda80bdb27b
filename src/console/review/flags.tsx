import type { VNode } from 'preact';
import type { FlagFields, FlagKind } from '../../protocol/flags.js';
import { openCheckSentences } from '../../protocol/open-checks.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Badge } from '../parts/badge.js';
import { Banner } from '../parts/layout.js';
import { hrefOf } from '../route.js';

const TITLES: Record<FlagKind, string> = {
  'tests-weakened': 'Tests weakened',
  'tests-dropped': 'Tests dropped',
  secret: 'Secret',
  'conflict-markers': 'Conflict markers',
  'large-file': 'Large file',
  'path-collision': 'Path collision',
};

export function Flags({ flags, openChecks }: FlagFields): VNode {
  return (
    <>
      {flags.map(({ kind, message, evidence, run }) => (
        <Banner
          key={kind}
          tone="warn"
          title={`Flag: ${TITLES[kind].toLowerCase()}`}
          actions={
            run && (
              <a class="button" href={hrefOf(run)}>
                Read {run}
              </a>
            )
          }
        >
          <p>{oneLine(message)}</p>
          <ul class="evidence">
            {evidence.map((line) => (
              <li>{oneLine(line)}</li>
            ))}
          </ul>
        </Banner>
      ))}
      {openCheckSentences(openChecks).map((sentence) => (
        <p class="soft open-check">{oneLine(sentence)}</p>
      ))}
    </>
  );
}

/** For a row of a list. */
export function FlagRows({ flags = [], openChecks = [] }: Partial<FlagFields>): VNode {
  return (
    <>
      {flags.map(({ kind, message }) => (
        <div key={kind} class="meta">
          <Badge tone="bad">{TITLES[kind].toLowerCase()}</Badge>
          <span>{oneLine(message)}</span>
        </div>
      ))}
      {openCheckSentences(openChecks.filter(({ state }) => state === 'unanswered')).map((sentence) => (
        <div class="meta">{oneLine(sentence)}</div>
      ))}
    </>
  );
}
