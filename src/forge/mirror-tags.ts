import { recordTags, wasPushedHere } from '../broker/forge/mirror-record.js';
import { removedTags } from '../broker/forge/removed-tags.js';
import type { Forge } from '../git/forge/reach-forge.js';
import { pushUpstream, type RefPush } from '../git/forge/upstream-refs.js';
import { listRefs } from '../git/refs.js';
import type { Repository } from '../git-socket/repository/repository.js';
import { type CommitId, tagName, tagRef } from '../protocol/ids.js';

const namesOf = (refs: RefPush[]): string[] => refs.map(({ ref }) => tagName(ref));

/** Deletes upstream's copies of removed tags, and pushes the tags that it lacks. Returns why it did not take them all. */
export async function mirrorTags(
  { broker, project, gitDir }: Repository,
  upstream: Forge,
  theirs: Map<string, CommitId>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const removed = removedTags(broker, project);
  const unwanted = removed
    .filter(({ tag, object }) => theirs.get(tagRef(tag)) === object)
    .map(({ tag }) => ({ ref: tagRef(tag), object: null }));
  const deletion = await pushUpstream(gitDir, upstream, unwanted, signal);
  const isThere = ({ ref }: RefPush): boolean => theirs.has(ref) && !deletion.pushed.some((gone) => gone.ref === ref);

  const tags = (await listRefs(gitDir, 'refs/tags'))
    .map(({ name, object }) => ({ ref: name, object }))
    .filter(({ ref, object }) => theirs.get(ref) !== object)
    .filter(({ ref, object }) => !removed.some((gone) => tagRef(gone.tag) === ref && gone.object === object));
  const lacking = tags.filter((tag) => !isThere(tag));
  // GitHub starts no workflow for a push of more than three tags. That suits the tags of an import, and no new one.
  const isNew = ({ ref }: RefPush): boolean => wasPushedHere(broker, project, tagName(ref));
  const imported = await pushUpstream(
    gitDir,
    upstream,
    lacking.filter((tag) => !isNew(tag)),
    signal,
  );
  const made = await pushUpstream(gitDir, upstream, lacking.filter(isNew), signal, 1);
  recordTags(broker, project, namesOf([...imported.pushed, ...made.pushed]), namesOf(tags.filter(isThere)));
  return deletion.failure ?? imported.failure ?? made.failure;
}
