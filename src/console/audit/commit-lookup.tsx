import type { VNode } from 'preact';
import {
  arrivalFacts,
  arrivalTitle,
  commitFacts,
  type LabelledLines,
  neverLanded,
} from '../../protocol/commit-wording.js';
import { oneLine } from '../../protocol/plain-text.js';
import { setFilter } from '../parts/filters.js';
import { Commit, Prose } from '../parts/inline.js';
import { Banner, Card, Pending, Select } from '../parts/layout.js';
import { useQuery } from '../service/use-query.js';

function Facts({ facts }: { facts: LabelledLines }): VNode {
  const given = Object.entries(facts).filter(([, lines]) => lines.length > 0);
  return (
    <dl class="facts">
      {given.map(([label, lines]) => (
        <>
          <dt>{label}</dt>
          <dd>
            <Prose text={lines.join('\n')} />
          </dd>
        </>
      ))}
    </dl>
  );
}

function CommitAccount(asked: { project: string; commit: string }): VNode {
  const query = useQuery('show_commit', { project: asked.project, commit: asked.commit });
  const shown = query.data;
  if (!shown) return <Pending query={query} />;
  const title = (
    <>
      <Commit id={shown.commit} /> {oneLine(shown.subject)}
    </>
  );
  return (
    <>
      <Card title={title}>
        <Facts facts={commitFacts(shown)} />
      </Card>
      {shown.arrivals.map((arrival) => (
        <Card key={arrival.seq} title={arrivalTitle(arrival)}>
          <Facts facts={arrivalFacts(arrival)} />
        </Card>
      ))}
      {shown.arrivals.length === 0 && <Banner tone="warn" title={neverLanded(shown)} />}
    </>
  );
}

/** The question is kept in the address, so that the answer can be linked to. */
export function CommitLookup({ projects, query }: { projects: string[]; query: URLSearchParams }): VNode {
  const [project, commit] = [query.get('project') ?? projects[0] ?? '', query.get('commit') ?? ''];
  const lookUp = (event: SubmitEvent): void => {
    event.preventDefault();
    const field = (event.currentTarget as HTMLFormElement).elements.namedItem('commit') as HTMLInputElement;
    setFilter('project', project);
    setFilter('commit', field.value.trim());
  };
  return (
    <>
      <Card title="Look up a commit">
        <form class="filters" onSubmit={lookUp}>
          <Select
            label="In project"
            value={project}
            options={projects.map((name) => [name, name])}
            onPick={(name) => setFilter('project', name)}
          />
          <label class="select">
            Commit id
            <input name="commit" required defaultValue={commit} autocomplete="off" />
          </label>
          <button type="submit">Look up</button>
        </form>
      </Card>
      {commit && <CommitAccount project={project} commit={commit} />}
    </>
  );
}
