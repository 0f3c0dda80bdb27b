import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { LIMITS } from '../../protocol/limits.js';
import type { Request } from '../../protocol/operations/operations.js';
import { useKeys } from '../keys.js';
import { setFilter } from '../parts/filters.js';
import { Select } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';

type Search = Pick<Request<'list_tasks'>, 'query' | 'author' | 'since' | 'until'>;

/** The service would count a day in UTC. What is no day, such as `3d`, is left for it to read. */
function inOwnZone(given: string | undefined, timeOfDay: string): string | undefined {
  return given && (new Date(`${given}T${timeOfDay}`).toJSON() ?? given);
}

/** What the address asks for, as `list_tasks` takes it. */
export function searchIn(address: URLSearchParams): Search {
  const [query, author, since, until] = ['query', 'author', 'since', 'until'].map(
    (name) => address.get(name) || undefined,
  );
  return { query, author, since: inOwnZone(since, '00:00:00.000'), until: inOwnZone(until, '23:59:59.999') };
}

function DayFilter({ name, label, address }: { name: string; label: string; address: URLSearchParams }): VNode {
  return (
    <label class="select">
      {label}
      <input
        type="date"
        max="9999-12-31"
        value={address.get(name) ?? ''}
        onInput={(event) => setFilter(name, event.currentTarget.value)}
      />
    </label>
  );
}

export function TaskFilters({ address }: { address: URLSearchParams }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useKeys({ '/': () => field.current?.focus() });
  const author = address.get('author') ?? '';
  const instances = useQuery('list_instances', {}).data?.instances.map(({ name }) => name) ?? [];
  // The address may name an author who is no longer an instance.
  const authors = [...new Set(['', ...instances, author])];
  return (
    <search class="filters">
      <input
        ref={field}
        class="words"
        type="search"
        aria-label="Search"
        placeholder="Words of a title, or an id"
        maxLength={LIMITS.titleLength}
        value={address.get('query') ?? ''}
        onInput={(event) => setFilter('query', event.currentTarget.value)}
        onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
      />
      <Select
        label="Author"
        value={author}
        options={authors.map((name) => [name, name || 'Anyone'])}
        onPick={(name) => setFilter('author', name)}
      />
      <DayFilter name="since" label="From" address={address} />
      <DayFilter name="until" label="To" address={address} />
    </search>
  );
}
