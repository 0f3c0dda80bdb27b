import { checkAuthority, exercise } from '../../broker/authority.js';
import { protectedBranches } from '../../broker/branches.js';
import type { Instance } from '../../broker/business.js';
import { projectNamed } from '../../broker/projects.js';
import { ownerOf, recordPushers, setOwner } from '../../broker/working-branches.js';
import { listRefs } from '../../git/refs.js';
import { LIMITS } from '../../protocol/limits.js';
import { Refusal } from '../../protocol/refusal.js';
import type { Repository } from '../repository.js';
import type { HookCall } from './hook-channel.js';
import { parsePushOptions } from './push-options.js';
import { deedOf, judgeNames, judgeOwner, type Named, nameOf } from './push-rules.js';
import { checkObjects } from './pushed-objects.js';

/** The answer to pre-receive: refuses the push, or records its pusher and lets it through. */
export async function admitPush(repository: Repository, caller: () => Instance, call: HookCall): Promise<void> {
  const { broker, project, gitDir } = repository;
  const { updates } = call;
  if (updates.length > LIMITS.refsPerPush) {
    throw new Refusal('limit-exceeded', `The push has ${updates.length} refs, and the limit is ${LIMITS.refsPerPush}.`);
  }
  const { decision } = parsePushOptions(call.options);
  const existing = new Map(
    (await listRefs(gitDir, 'refs/heads', 'refs/tags')).map(({ name, symbolic }) => [name, symbolic]),
  );
  const checkRules = (): Named[] => {
    const pusher = caller();
    const wrongName = judgeNames(updates, { project, protect: projectNamed(broker, project).protect, existing });
    if (wrongName) throw wrongName;
    const refs = updates.flatMap(({ ref }) => nameOf(ref) ?? []);
    for (const named of refs) {
      checkAuthority(broker, pusher, { ...deedOf(project, named), decision });
      const wrongOwner =
        named.kind === 'branch' && judgeOwner(named.name, ownerOf(broker, project, named.name), pusher.name);
      if (wrongOwner) throw wrongOwner;
    }
    return refs;
  };

  // The rules come before the objects, which are costly to read, and again under the lock, where their answer holds.
  checkRules();
  const tips = protectedBranches(broker, projectNamed(broker, project)).flatMap(({ tip }) => tip ?? []);
  const commits = await checkObjects(gitDir, updates, tips, { env: call.quarantine });
  await repository.withLock((held) =>
    broker.atomically(() => {
      const pusher = caller();
      for (const [index, named] of checkRules().entries()) {
        exercise(broker, pusher, { ...deedOf(project, named), decision }, { project, ...updates[index] });
        if (named.kind === 'branch') setOwner(held, named.name, pusher.name);
      }
      recordPushers(held, pusher.name, commits);
    }),
  );
}
