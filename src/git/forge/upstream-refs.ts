import type { CommitId, RefName } from '../../protocol/ids.js';
import { type Forge, forgeFailed, reachForge } from './reach-forge.js';

/** With no object, the ref is deleted. */
export interface RefPush {
  ref: RefName;
  object: CommitId | null;
}

export interface PushOutcome {
  pushed: RefPush[];
  /** Why the rest were not taken. */
  failure?: string;
}

/** Keeps a command line well under the system's limit. */
const REFS_PER_PUSH = 200;

/** Upstream's branches and tags, or with `only` that one ref. */
export async function listUpstream(
  gitDir: string,
  forge: Forge,
  signal: AbortSignal,
  only?: RefName,
): Promise<Map<string, CommitId>> {
  const scope = only ? ['--', forge.url, only] : ['--heads', '--tags', '--', forge.url];
  const { ok, stdout, said } = await reachForge(gitDir, forge, ['ls-remote', '--refs', ...scope], { signal });
  if (!ok) throw forgeFailed(forge, said);
  return new Map([...stdout.matchAll(/^([0-9a-f]{40})\t(.+)$/gm)].map(([, id, ref = '']) => [ref, id as CommitId]));
}

/** Never forces: git sends only what creates a ref, moves a branch forward or deletes a ref that is named here. */
export async function pushUpstream(
  gitDir: string,
  forge: Forge,
  refs: RefPush[],
  signal: AbortSignal,
  atOnce = REFS_PER_PUSH,
): Promise<PushOutcome> {
  const outcome: PushOutcome = { pushed: [] };
  for (let start = 0; start < refs.length; start += atOnce) {
    const some = refs.slice(start, start + atOnce);
    const specs = some.map(({ ref, object }) => `${object ?? ''}:${ref}`);
    const { ok, stdout, said } = await reachForge(gitDir, forge, ['push', '--porcelain', '--', forge.url, ...specs], {
      signal,
    });
    const lines = [...stdout.matchAll(/^(.)\t\S*:(\S+)\t(.*)$/gm)];
    const taken = new Set(lines.flatMap(([, flag, ref]) => (flag === '!' ? [] : ref)));
    outcome.pushed.push(...some.filter(({ ref }) => taken.has(ref)));
    const [, , ref, reason] = lines.find(([, flag]) => flag === '!') ?? [];
    if (!ok) outcome.failure ??= ref ? `${ref} ${reason?.slice(0, 200)}. ${said}` : said;
  }
  return outcome;
}
