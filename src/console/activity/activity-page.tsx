import type { VNode } from 'preact';
import { ProjectFilter, setFilter } from '../parts/filters.js';
import { PageHead, Select, Tabs } from '../parts/layout.js';
import { href } from '../route.js';
import { useQuery } from '../service/use-query.js';
import { KIND_FILTERS } from './describe-event.js';
import { Figures } from './figures.js';
import { Timeline } from './timeline.js';

const PERIODS = ['1', '7', '14', '30', '90'].map((days): [string, string] => [
  days,
  days === '1' ? 'Today' : `${days} days`,
]);

function Trail({ query }: { query: URLSearchParams }): VNode {
  const [project, subject, actor, kind] = ['project', 'subject', 'actor', 'kind'].map(
    (name) => query.get(name) ?? undefined,
  );
  const instances = useQuery('list_instances', {}).data?.instances.map(({ name }) => name) ?? [];
  const actors = ['landgate', ...instances].map((name): [string, string] => [name, name]);
  return (
    <>
      <div class="filters">
        <Select label="What" value={kind ?? ''} options={KIND_FILTERS} onPick={(value) => setFilter('kind', value)} />
        <Select
          label="Who"
          value={actor ?? ''}
          options={[['', 'Anyone'], ...actors]}
          onPick={(value) => setFilter('actor', value)}
        />
        <label class="select">
          About
          <input
            type="search"
            placeholder="T-1, a project, an instance"
            defaultValue={subject}
            onChange={(event) => setFilter('subject', event.currentTarget.value.trim())}
          />
        </label>
      </div>
      <Timeline filter={{ inProject: project, subject, actor, kind }} />
    </>
  );
}

export function ActivityPage({ tab, query }: { tab: string; query: URLSearchParams }): VNode {
  const onTrail = tab === 'trail';
  const project = query.get('project') ?? undefined;
  const days = query.get('days') ?? '14';
  const period = <Select label="Period" value={days} options={PERIODS} onPick={(value) => setFilter('days', value)} />;
  const tabs = [
    { name: 'Figures', to: href('activity', { project }), current: !onTrail },
    { name: 'Trail', to: href('activity/trail', { project }), current: onTrail },
  ];
  return (
    <>
      <PageHead title="Activity" actions={[<ProjectFilter />, !onTrail && period]} />
      <Tabs label="Views of activity" tabs={tabs} />
      {onTrail ? <Trail query={query} /> : <Figures project={project} days={Number(days)} />}
    </>
  );
}
