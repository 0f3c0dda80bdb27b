import { checkAuthority, exercise, type Use } from '../../broker/authority/authority.js';
import type { Decision } from '../../broker/decisions/decisions.js';
import { removedTags } from '../../broker/forge/removed-tags.js';
import { protectedBranches } from '../../broker/landing/protected-branches.js';
import { hasBeenTip } from '../../broker/landing/recorded-tips.js';
import type { Instance } from '../../broker/settings/business.js';
import { projectNamed } from '../../broker/settings/projects.js';
import type { Broker } from '../../broker/store/broker.js';
import { checkSubmission } from '../../broker/tasks/submit-round.js';
import { ownerOf, recordPushers, setOwner } from '../../broker/tasks/working-branches.js';
import { commitsNamedBy } from '../../git/peel.js';
import { LIMITS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository/repository.js';
import { existingRefs } from './existing-refs.js';
import type { HookCall } from './hook-channel.js';
import { parsePushOptions, submissionOf } from './push-options.js';
import { actionOfPush, judgeNames, judgeOwner, type Named, nameOf } from './push-rules.js';
import { checkObjects } from './pushed-objects.js';
import { judgeTag } from './tag-rules.js';

function checkPushAuthority(broker: Broker, pusher: Instance, use: Use): void {
  try {
    checkAuthority(broker, pusher, use);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'decision-required') throw error;
    throw Refusal.from({ ...error.toJSON(), next: `${error.next} (then push with -o decision=ID)` });
  }
}

/** The answer to pre-receive: refuses the push, or records its pusher and lets it through. */
export async function admitPush(repository: Repository, caller: () => Instance, call: HookCall): Promise<void> {
  const { broker, project, gitDir } = repository;
  const { updates } = call;
  if (updates.length > LIMITS.refsPerPush) {
    throw new Refusal(
      'limit-exceeded',
      `The push has ${updates.length} refs, and the limit is ${LIMITS.refsPerPush}.`,
      { next: 'Push the refs in parts.' },
    );
  }
  const { decision } = parsePushOptions(call.options);
  const submission = submissionOf(project, call);
  const tips = protectedBranches(broker, projectNamed(broker, project)).flatMap(({ tip }) => tip ?? []);
  const objects = checkObjects(gitDir, updates, tips, { env: call.quarantine });
  objects.catch(() => {});
  const existing = await existingRefs(
    gitDir,
    updates.map(({ ref }) => ref),
  );
  const checkRules = (): Named[] => {
    const pusher = caller();
    const wrongName = judgeNames(updates, { project, protect: projectNamed(broker, project).protect, existing });
    if (wrongName) throw wrongName;
    const refs = updates.flatMap(({ ref }) => nameOf(ref) ?? []);
    for (const named of refs) {
      checkPushAuthority(broker, pusher, { ...actionOfPush(project, named), decision });
      if (named.kind !== 'branch') continue;
      const branch = named.name;
      const wrongOwner = judgeOwner({ project, branch, owner: ownerOf(broker, project, branch), pusher: pusher.name });
      if (wrongOwner) throw wrongOwner;
    }
    // Git exits with 0 whatever post-receive says, so what can be known of a submit now refuses the push.
    if (submission) checkSubmission(broker, pusher, submission);
    return refs;
  };

  // The rules do not wait for the objects, which are costly to read. They run again under the lock, where their answer holds.
  checkRules();
  const commits = await objects;
  const tagged = updates.flatMap(({ ref, to }) => (nameOf(ref)?.kind === 'tag' && to) || []);
  const peeled = await commitsNamedBy(gitDir, tagged, { env: call.quarantine });
  const checkTag = (tag: string, object: string | null, used: Decision | undefined): void => {
    const commit = peeled[tagged.indexOf(String(object))] ?? null;
    const wasTip = commit !== null && hasBeenTip(broker, project, commit);
    const wrongTag = judgeTag({ tag, object, commit, wasTip, decision: used, removed: removedTags(broker, project) });
    if (wrongTag) throw wrongTag;
  };
  await repository.withLock((lock) =>
    broker.atomically(() => {
      const pusher = caller();
      for (const [index, named] of checkRules().entries()) {
        const update = updates[index];
        const authority = exercise(
          broker,
          pusher,
          { ...actionOfPush(project, named), decision },
          { project, ...update },
        );
        if (named.kind === 'branch') setOwner(lock, named.name, pusher.name);
        else checkTag(named.name, update?.to ?? null, authority.decision);
      }
      recordPushers(lock, pusher.name, commits);
    }),
  );
}
