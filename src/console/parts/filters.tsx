import type { VNode } from 'preact';
import { href, replaceRoute, route } from '../route.js';
import { useQuery } from '../service/use-query.js';
import { Select } from './layout.js';

/** Keeps a filter in the address, so that the view can be bookmarked. */
export function setFilter(name: string, value: string): void {
  const { page, rest, query } = route.value;
  replaceRoute(href(rest ? `${page}/${rest}` : page, { ...Object.fromEntries(query), [name]: value }));
}

export function ProjectFilter(): VNode | null {
  const names = useQuery('list_projects', {}).data?.projects.map((project) => project.name) ?? [];
  const value = route.use().query.get('project') ?? '';
  if (names.length < 2) return null;
  const options = names.map((name): [string, string] => [name, name]);
  return (
    <Select
      label="Project"
      value={value}
      options={[['', 'All'], ...options]}
      onPick={(name) => setFilter('project', name)}
    />
  );
}
