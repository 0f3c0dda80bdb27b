import type { VNode } from 'preact';
import type { TestView } from '../../protocol/operations/tests.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Badge } from '../parts/badge.js';
import { type Form, FormButton, reasonForm, TextField } from '../parts/dialog.js';
import { href } from '../route.js';
import { call } from '../service/call.js';
import { useViewer } from '../viewer.js';

const DAY_MS = 86_400_000;
const USUAL_DAYS = 14;

type Named = Pick<TestView, 'project' | 'job' | 'step' | 'test'>;

export function testHref({ project, job, step, test }: Named): string {
  return href('tests/one', { project, job: job ?? undefined, step, test });
}

export function placeText({ project, job, step }: Named): string {
  return oneLine([project, job, step].filter(Boolean).join(' / '));
}

function dayIn(days: number): string {
  return new Date(Date.now() + days * DAY_MS).toISOString().slice(0, 10);
}

function quarantineForm({ project, job, step, test }: Named): Form {
  return {
    title: `Quarantine ${oneLine(test)}`,
    verb: 'Quarantine the test',
    fields: (
      <>
        <p>
          It still runs, and its failure alone no longer blocks a landing. Work that only it stopped is tried again.
        </p>
        <TextField name="reason" label="Reason" />
        <label class="field">
          Last day, in UTC
          <input name="until" type="date" required min={dayIn(0)} max={dayIn(365)} defaultValue={dayIn(USUAL_DAYS)} />
        </label>
      </>
    ),
    send: ({ reason = '', until = '' }) =>
      call('quarantine_test', { project, job: job ?? '', step, test, reason, until }),
  };
}

function liftForm({ project, job, step, test }: Named): Form {
  const explains = 'Its failure blocks again, and no gate run that passed only by the quarantine counts any longer.';
  return reasonForm(
    { title: `Lift the quarantine of ${oneLine(test)}`, verb: 'Lift the quarantine', explains, optional: true },
    (reason) => call('lift_quarantine', { project, job: job ?? '', step, test, reason: reason || undefined }),
  );
}

export function QuarantineButton({ test }: { test: TestView }): VNode | null {
  if (!useViewer().admin) return null;
  return test.quarantine ? (
    <FormButton form={liftForm(test)}>Lift</FormButton>
  ) : (
    <FormButton form={quarantineForm(test)}>Quarantine</FormButton>
  );
}

export function TestBadges({ test }: { test: TestView }): VNode {
  return (
    <>
      {test.flaky && <Badge tone="warn">flaky</Badge>}
      {test.quarantine && <Badge tone="warn">in quarantine until {test.quarantine.until.slice(0, 10)}</Badge>}
    </>
  );
}
