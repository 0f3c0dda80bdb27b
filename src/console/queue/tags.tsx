import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { printable } from '../../protocol/plain-text.js';
import { type Form, FormButton, reasonForm } from '../parts/dialog.js';
import { Commit } from '../parts/inline.js';
import { Pending } from '../parts/layout.js';
import { call } from '../service/call.js';
import { useQuery } from '../service/use-query.js';
import { useViewer } from '../viewer.js';

const LISTED = 20;
const byVersion = new Intl.Collator('en', { numeric: true });

function removeForm(project: string, tag: string): Form {
  return reasonForm(
    {
      title: `Remove the tag ${printable(tag)} of ${project}`,
      verb: 'Remove the tag',
      danger: true,
      explains: 'It also leaves the mirror, and cannot be pushed again as it was. Clones that have it keep their copy.',
    },
    (reason) => call('remove_tag', { project, tag, reason }),
  );
}

function TagList({ project }: { project: string }): VNode {
  const query = useQuery('list_tags', { project });
  const { admin } = useViewer();
  const [filter, setFilter] = useState('');
  if (!query.data) return <Pending query={query} />;
  const { tags } = query.data;
  if (tags.length === 0) return <p class="soft">{project} has no tags.</p>;
  const matching = tags
    .filter(({ tag }) => tag.toLowerCase().includes(filter.toLowerCase()))
    .toSorted((one, other) => byVersion.compare(other.tag, one.tag));
  return (
    <>
      {(tags.length > LISTED || filter) && (
        <input
          type="search"
          aria-label="Find a tag"
          placeholder="Find a tag"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      )}
      <ul class="checks">
        {matching.slice(0, LISTED).map(({ tag, commit }) => (
          <li key={tag}>
            <div class="grow">
              <strong>{printable(tag)}</strong>{' '}
              {commit ? <Commit id={commit} /> : <span class="soft">on no commit</span>}
            </div>
            {admin && (
              <FormButton class="small" form={removeForm(project, tag)}>
                Remove
              </FormButton>
            )}
          </li>
        ))}
        {matching.length === 0 && <li class="soft">No tag has that in its name.</li>}
        {matching.length > LISTED && (
          <li class="soft">and {(matching.length - LISTED).toLocaleString('en')} more; type to find one</li>
        )}
      </ul>
    </>
  );
}

/** Tags are read from git, so only while they are shown. */
export function Tags({ project }: { project: string }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details class="tags" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Tags of {project}</summary>
      {open && (
        <div class="card">
          <TagList project={project} />
        </div>
      )}
    </details>
  );
}
