import type { VNode } from 'preact';
import type { PastResult } from '../../protocol/operations/tests.js';
import { oneLine } from '../../protocol/plain-text.js';
import { countsText } from '../../protocol/test-counts.js';
import { Badge, Mark, toneOf } from '../parts/badge.js';
import { Ago, Commit, IdLink, Prose } from '../parts/inline.js';
import { Banner, PageHead, Pending } from '../parts/layout.js';
import { FailureLines } from '../parts/log.js';
import { useQuery } from '../service/use-query.js';
import { placeText, QuarantineButton, TestBadges } from './test-parts.js';

function ResultRow({ result }: { result: PastResult }): VNode {
  const { run, at, state, flaky, candidate, branch, commit, message } = result;
  return (
    <li>
      <Mark tone={toneOf(state)} />
      <div class="grow">
        <div class="meta">
          <strong>{state}</strong>
          {flaky && <Badge tone="warn">flaky</Badge>}
          <IdLink id={run} />
          {candidate ? <IdLink id={candidate} /> : <span>the tip of {oneLine(branch)}</span>}
          <Commit id={commit} />
          <Ago at={at} />
        </div>
        {message && <FailureLines text={message} label={`What failed in ${run}`} />}
      </div>
    </li>
  );
}

export function TestPage({ query }: { query: URLSearchParams }): VNode {
  const [project = '', name = '', job, step] = ['project', 'test', 'job', 'step'].map(
    (key) => query.get(key) ?? undefined,
  );
  const asked = useQuery('show_test', { project, test: name, job: job ?? '', step, limit: 250 });
  const test = asked.data;
  if (!test) return <Pending query={asked} />;
  return (
    <div class="narrow">
      <PageHead title={oneLine(test.test)} actions={<QuarantineButton test={test} />}>
        <span>{placeText(test)}</span>
        <span>{countsText(test.counts)}</span>
        <TestBadges test={test} />
      </PageHead>
      {test.quarantine && (
        <Banner tone="warn" title={`${test.quarantine.by} put it in quarantine, so its failure alone blocks nothing`}>
          <Prose text={test.quarantine.reason} />
        </Banner>
      )}
      <ul class="rows" aria-label="Results">
        {test.history.map((result) => (
          <ResultRow key={result.run} result={result} />
        ))}
      </ul>
    </div>
  );
}
