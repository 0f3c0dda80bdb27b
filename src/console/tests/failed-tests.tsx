import type { VNode } from 'preact';
import { oneLine } from '../../protocol/plain-text.js';
import type { GateRunView } from '../../protocol/views.js';
import { Badge, Mark } from '../parts/badge.js';
import { Card } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';
import { testHref } from './test-parts.js';

/** A gate run's failed tests, each of which leads to its history. */
export function FailedTests({ run }: { run: GateRunView }): VNode | null {
  const failed = run.steps.reduce((sum, { tests }) => sum + (tests?.failed ?? 0), 0);
  const report = useQuery('show_test_report', failed > 0 ? { run: run.run, state: 'failed', limit: 100 } : null).data;
  if (!report?.tests.length) return null;
  return (
    <Card title="Failed tests">
      <ul class="checks">
        {report.tests.map((test) => (
          <li>
            <Mark tone={test.excused ? 'warn' : 'bad'} />
            <div class="grow">
              <a href={testHref({ ...report, ...test })}>{oneLine(test.test)}</a>{' '}
              {test.flaky && <Badge tone="warn">flaky</Badge>}{' '}
              {test.excused && <Badge tone="warn">in quarantine</Badge>}
            </div>
          </li>
        ))}
        {failed > report.tests.length && <li class="soft">and {failed - report.tests.length} more</li>}
      </ul>
    </Card>
  );
}
