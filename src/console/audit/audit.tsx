import type { VNode } from 'preact';
import { Pending } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';
import { CommitLookup } from './commit-lookup.js';
import { TrailDownload } from './trail-download.js';

export function Audit({ query }: { query: URLSearchParams }): VNode {
  const listed = useQuery('list_projects', {});
  if (!listed.data) return <Pending query={listed} />;
  const projects = listed.data.projects.map(({ name }) => name);
  return (
    <>
      <TrailDownload projects={projects} />
      {projects.length > 0 && <CommitLookup projects={projects} query={query} />}
    </>
  );
}
