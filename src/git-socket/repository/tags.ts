import { requireAdministrator } from '../../broker/authority/classify.js';
import { recordTagRemoval } from '../../broker/forge/removed-tags.js';
import type { Instance } from '../../broker/settings/business.js';
import { tagsOf } from '../../broker/store/topics.js';
import { commitsNamedBy } from '../../git/peel.js';
import { listRefs, readRef } from '../../git/refs.js';
import { runGit } from '../../git/start-git.js';
import { tagName, tagRef } from '../../protocol/ids.js';
import type { Input, Output } from '../../protocol/operations/operations.js';
import { notFound } from '../../protocol/refusal.js';
import type { Repository } from './repository.js';

export async function listTags({ gitDir }: Repository): Promise<Output<'list_tags'>> {
  const refs = await listRefs(gitDir, 'refs/tags');
  const commits = await commitsNamedBy(
    gitDir,
    refs.map(({ object }) => object),
  );
  return { tags: refs.map(({ name }, index) => ({ tag: tagName(name), commit: commits[index] ?? null })) };
}

/** The record comes first. A kill before the ref goes leaves a tag that is no longer mirrored, and can be removed again. */
export function removeTag(
  repository: Repository,
  caller: () => Instance,
  { tag, reason }: Input<'remove_tag'>,
): Promise<Output<'remove_tag'>> {
  const { broker, project, gitDir, writers } = repository;
  return repository.withLock(async (lock) => {
    requireAdministrator(caller(), 'Removing a tag');
    const ref = tagRef(tag);
    const object =
      (await readRef(gitDir, ref)) ??
      notFound(`tag in ${project} named`, tag, `List them with: landgate tag list ${project}`);
    recordTagRemoval(lock, { tag, object, removedBy: caller().name, reason });
    await runGit(gitDir, ['update-ref', '--no-deref', '-d', ref, object], { descriptors: [writers.descriptor] });
    broker.changes.announce([tagsOf(project)]);
    return { project, tag, object };
  });
}
