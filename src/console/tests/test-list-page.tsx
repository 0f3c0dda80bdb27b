import type { VNode } from 'preact';
import type { TestView } from '../../protocol/operations/tests.js';
import { oneLine } from '../../protocol/plain-text.js';
import { ProjectFilter, setFilter } from '../parts/filters.js';
import { Ago } from '../parts/inline.js';
import { Empty, PageHead, Pending, Tabs } from '../parts/layout.js';
import { href } from '../route.js';
import { call } from '../service/call.js';
import { usePaged } from '../service/use-query.js';
import { count } from '../wording.js';
import { placeText, QuarantineButton, TestBadges, testHref } from './test-parts.js';

const KINDS = [
  [undefined, 'All'],
  ['flaky', 'Flaky'],
  ['quarantined', 'In quarantine'],
  ['failed', 'Have failed'],
] as const;

function TestRow({ test }: { test: TestView }): VNode {
  return (
    <li>
      <div class="grow">
        <a class="row-link" href={testHref(test)}>
          {oneLine(test.test)}
        </a>
        <div class="meta">
          <span>{placeText(test)}</span>
          <TestBadges test={test} />
          {test.lastFailure && (
            <span>
              {count(test.failures, 'failure')}, the last <Ago at={test.lastFailure.at} />
            </span>
          )}
        </div>
      </div>
      <div class="actions">{(test.failures > 0 || test.quarantine) && <QuarantineButton test={test} />}</div>
    </li>
  );
}

export function TestListPage({ query }: { query: URLSearchParams }): VNode {
  const [project, search] = ['project', 'search'].map((name) => query.get(name) ?? undefined);
  const only = KINDS.find(([kind]) => kind === query.get('only'))?.[0];
  const tests = usePaged(`tests ${query}`, async (cursor, signal) => {
    const page = await call('list_tests', { project, only, search, cursor }, signal);
    return { items: page.tests, cursor: page.cursor };
  });
  const tabs = KINDS.map(([kind, name]) => ({
    name,
    to: href('tests', { only: kind, project, search }),
    current: kind === only,
  }));
  const find = (
    <input
      type="search"
      aria-label="Find a test"
      placeholder="Find a test"
      maxLength={500}
      defaultValue={search}
      onChange={(event) => setFilter('search', event.currentTarget.value.trim())}
    />
  );
  return (
    <div class="narrow">
      <PageHead title="Tests" actions={[<ProjectFilter />, find]} />
      <Tabs label="Kind" tabs={tabs} />
      {!tests.data && <Pending query={tests} />}
      {tests.data?.length === 0 && (
        <Empty icon="tests" title={only || search ? 'No test fits' : 'No gate run has reported a test'}>
          {!only && !search && (
            <p>
              Name a step's report in its settings: <code>"junit": "reports/junit.xml"</code>
            </p>
          )}
        </Empty>
      )}
      <ul class="rows">
        {tests.data?.map((test) => (
          <TestRow key={testHref(test)} test={test} />
        ))}
      </ul>
      {tests.more && (
        <button type="button" class="more" onClick={tests.more}>
          Show more
        </button>
      )}
    </div>
  );
}
