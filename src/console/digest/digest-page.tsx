import type { ComponentChildren, VNode } from 'preact';
import { approverText, remarksOn, TEST_NEWS } from '../../protocol/digest-words.js';
import type { Digest } from '../../protocol/operations/digest.js';
import { oneLine } from '../../protocol/plain-text.js';
import { stepFocus, useKeys } from '../keys.js';
import { ActButton } from '../parts/act.js';
import { Badge, Mark, StateBadge, TaskBadge, type Tone } from '../parts/badge.js';
import { ProjectFilter, setFilter } from '../parts/filters.js';
import { Ago } from '../parts/inline.js';
import { Empty, PageHead, Pending, Select } from '../parts/layout.js';
import { href, hrefOf } from '../route.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { testHref } from '../tests/test-parts.js';
import { party } from '../wording.js';

const LISTED = 500;
const STARTS: [string, string][] = [
  ['', 'I last looked'],
  ['12h', '12 hours ago'],
  ['1d', 'A day ago'],
  ['3d', '3 days ago'],
  ['1w', 'A week ago'],
];

function Section({ title, rows, count = rows.length }: { title: string; rows: VNode[]; count?: number }): VNode | null {
  if (count === 0) return null;
  return (
    <section class="group" aria-label={title}>
      <h2>
        {title} <span class="count">{count}</span>
      </h2>
      <ul class="rows">
        {rows}
        {count > rows.length && <li class="soft">and {count - rows.length} more</li>}
      </ul>
    </section>
  );
}

interface RowProps {
  tone: Tone;
  to: string;
  title: string;
  /** Lines under the facts. */
  notes?: (string | null)[];
  badge?: ComponentChildren;
  children?: ComponentChildren;
}

function Row({ tone, to, title, notes = [], badge, children }: RowProps): VNode {
  return (
    <li>
      <Mark tone={tone} />
      <div class="grow">
        <a class="row-link" href={to}>
          {oneLine(title)}
        </a>
        {children && <div class="meta">{children}</div>}
        {notes.map((note) => note && <p class="prose">{oneLine(note)}</p>)}
      </div>
      {badge && <div class="standing">{badge}</div>}
    </li>
  );
}

function FlaggedRow({ item }: { item: Digest['flagged'][number] }): VNode {
  const { candidate, project, title, state, isLatest, flags } = item;
  const notes = flags.map(({ kind, message }) => `${kind}: ${message}`);
  const badge = isLatest ? <StateBadge state={state} /> : <Badge>replaced</Badge>;
  return (
    <Row tone="warn" to={hrefOf(candidate)} title={title} notes={notes} badge={badge}>
      <span>{candidate}</span>
      <span>{project}</span>
    </Row>
  );
}

function StuckRow({ item }: { item: Digest['stuck'][number] }): VNode {
  return (
    <Row tone="warn" to={hrefOf(item.task)} title={item.title} notes={[item.reason]} badge={<TaskBadge task={item} />}>
      <span>{item.candidate ?? item.task}</span>
      <span>{item.project}</span>
      {item.waitingOn.length > 0 && <span>waits on {item.waitingOn.map(party).join(', ')}</span>}
      <span>
        last news <Ago at={item.quietSince} />
      </span>
    </Row>
  );
}

function LandedRow({ item }: { item: Digest['landed'][number] }): VNode {
  const { task, project, branch, title, authors, approvedBy, resolvedBy, at } = item;
  const remarks = remarksOn(item);
  const badge = <Badge>approved by {approverText(resolvedBy)}</Badge>;
  return (
    <Row tone={remarks.length > 0 ? 'warn' : 'good'} to={hrefOf(task)} title={title} notes={remarks} badge={badge}>
      <span>{task}</span>
      <span>{oneLine(`${project}:${branch}`)}</span>
      <span>by {authors.join(', ')}</span>
      {approvedBy.length > 0 && <span>reviewed by {approvedBy.join(', ')}</span>}
      <Ago at={at} />
    </Row>
  );
}

function Sections({ digest }: { digest: Digest }): VNode {
  const { counts, alarms, stoppedRules, flagged, stuck, reverts, tests, landed } = digest;
  if ([alarms, stoppedRules, flagged, stuck, reverts, tests, landed].every((list) => list.length === 0))
    return <Empty icon="check" title="Nothing has landed, been flagged or got stuck" />;
  const toMend = [
    ...alarms.map(({ subject, summary }) => <Row tone="bad" to={href('inbox')} title={`${subject}: ${summary}`} />),
    ...stoppedRules.map(({ project, rule, state, reason }) => (
      <Row tone="bad" to={href('team/rules')} title={`The rule ${rule} of ${project} is ${state}`} notes={[reason]} />
    )),
  ];
  const revertRows = reverts.map(({ task, project, title, state, reverts: source }) => (
    <Row tone="warn" to={hrefOf(task)} title={title} badge={<StateBadge state={state} />}>
      <span>
        {task} takes back {source}
      </span>
      <span>{project}</span>
    </Row>
  ));
  const testRows = tests.map((test) => (
    <Row tone="plain" to={testHref(test)} title={test.test}>
      <span>{test.project}</span>
      <span>{TEST_NEWS[test.news]}</span>
    </Row>
  ));
  return (
    <>
      <Section title="Mend first" rows={toMend} />
      <Section title="Flagged" count={counts.flagged} rows={flagged.map((item) => <FlaggedRow item={item} />)} />
      <Section title="Stuck" count={counts.stuck} rows={stuck.map((item) => <StuckRow item={item} />)} />
      <Section title="Reverts" rows={revertRows} />
      <Section title="Tests" rows={testRows} />
      <Section title="Landed" count={counts.landed} rows={landed.map((item) => <LandedRow item={item} />)} />
    </>
  );
}

export function DigestPage({ query }: { query: URLSearchParams }): VNode {
  const [since, project] = ['since', 'project'].map((name) => query.get(name) ?? undefined);
  const asked = useQuery('show_digest', { since, project, limit: LISTED });
  const digest = asked.data;
  const stops = (): NodeListOf<HTMLElement> => document.querySelectorAll('.row-link');
  useKeys({ j: () => stepFocus(stops(), 1), k: () => stepFocus(stops(), -1) });
  const actions = [
    <ProjectFilter />,
    <Select label="Since" value={since ?? ''} options={STARTS} onPick={(value) => setFilter('since', value)} />,
    digest && !since && !project && (
      <ActButton act={() => call('mark_digest_read', { upTo: digest.upTo })}>Mark as read</ActButton>
    ),
  ];
  return (
    <div class="narrow">
      <PageHead title="Digest" actions={actions}>
        {digest && (
          <span>
            {digest.since ? (
              <>
                Since <Ago at={digest.since} />
              </>
            ) : (
              'Everything so far'
            )}
          </span>
        )}
        {digest?.approvers.map(({ resolvedBy, landed }) => (
          <span>
            {landed} approved by {approverText(resolvedBy)}
          </span>
        ))}
      </PageHead>
      {digest ? <Sections digest={digest} /> : <Pending query={asked} />}
    </div>
  );
}
