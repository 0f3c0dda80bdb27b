import type { AimedAction } from '../../broker/authority/classify.js';
import { branchName } from '../../protocol/fields.js';
import { foldName } from '../../protocol/fold-name.js';
import { branchRef } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import { isProtected } from '../../protocol/protected-branch.js';
import { Refusal } from '../../protocol/refusal.js';

/** One line of a push. A ref that does not exist, before or after, is null. */
export interface RefUpdate {
  ref: string;
  from: string | null;
  to: string | null;
}

export interface Named {
  kind: 'branch' | 'tag';
  name: string;
}

export interface NameFacts {
  project: string;
  protect: string[];
  /** Every branch and tag that exists, and whether it is a symbolic ref. */
  existing: Map<string, boolean>;
}

/** Names that git would read as something else: another namespace, a clone's view of a branch, a pseudo-ref or an object id. */
const MISLEADING = /^(refs|heads|tags|remotes|origin|candidates)(\/|$)|^(FETCH_|ORIG_|MERGE_)?HEAD$|^[0-9a-f]{40}$/i;

export function nameOf(ref: string): Named | undefined {
  const [, space, name] = /^refs\/(heads|tags)\/(.+)/s.exec(ref) ?? [];
  return name === undefined ? undefined : { kind: space === 'heads' ? 'branch' : 'tag', name };
}

export function actionOfPush(project: string, { kind, name }: Named): AimedAction {
  return { action: kind === 'branch' ? 'git.push.working' : 'git.push.tag', target: `${project}:${name}` };
}

function foldersOf(name: string): string[] {
  const parts = name.split('/');
  return parts.slice(0, -1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

function passesForProtected(name: string, protect: string[]): boolean {
  return isProtected({ protect: protect.map(foldName) }, foldName(name));
}

/** A ref is a file, so one name cannot be the folder of another. */
function blocksProtected(name: string, protect: string[]): boolean {
  return (
    protect.some((pattern) => foldName(pattern).startsWith(`${foldName(name)}/`)) ||
    foldersOf(name).some((folder) => passesForProtected(folder, protect))
  );
}

/** File systems count a name in bytes. U+FFFD is what is left of bytes that are not UTF-8. */
function isWritable(name: string): boolean {
  return (
    branchName.safeParse(name).success && Buffer.byteLength(name) <= LIMITS.branchNameLength && !name.includes('\uFFFD')
  );
}

/** The names in use, against which each new one is tried and to which it is then added. */
class Namespace {
  readonly #refs = new Map<string, string>();
  readonly #folders = new Map<string, string>();

  constructor(refs: Iterable<string>) {
    for (const ref of refs) this.add(ref);
  }

  add(ref: string): void {
    this.#refs.set(foldName(ref), ref);
    for (const folder of foldersOf(foldName(ref))) this.#folders.set(folder, ref);
  }

  clashOf(ref: string, { kind, name }: Named): string | undefined {
    const twin = `refs/${kind === 'branch' ? 'tags' : 'heads'}/${name}`;
    const rivals = [ref, twin, ...foldersOf(ref)].map((other) => this.#refs.get(foldName(other)));
    return rivals.find(Boolean) ?? this.#folders.get(foldName(ref));
  }
}

/** A branch name may hold `;`, `$` and quotes, and a next step gets pasted into a shell. */
function shellWord(name: string): string {
  return /[^\w./-]/.test(name) ? `'${name.replaceAll("'", "'\\''")}'` : name;
}

function reserved(ref: string, why: string): Refusal {
  return new Refusal('reserved-ref', `${ref} ${why}.`, { ref });
}

function judgeNewName(ref: string, named: Named, protect: string[], names: Namespace): Refusal | undefined {
  if (!isWritable(named.name)) return reserved(ref, 'is too long, or is not a valid name');
  if (MISLEADING.test(named.name)) return reserved(ref, 'has a name that git could read as another ref');
  if (blocksProtected(named.name, protect)) return reserved(ref, 'would stand in the way of a protected branch');
  const clash = names.clashOf(ref, named);
  names.add(ref);
  return clash ? reserved(ref, `clashes with ${clash}`) : undefined;
}

function protectedRefusal(ref: string, branch: string, { project, existing }: NameFacts): Refusal {
  if (existing.has(ref))
    return new Refusal('protected-branch', `${branch} of ${project} moves only by a landing.`, { ref });
  return new Refusal('protected-branch', `${branch} of ${project} is protected, so a push cannot start it.`, {
    next: `Push under another name. A person starts it with: landgate branch create ${project} ${shellWord(branch)} COMMIT`,
    ref,
  });
}

function judgeName({ ref, from }: RefUpdate, facts: NameFacts, names: Namespace): Refusal | undefined {
  const { protect, existing } = facts;
  const named = nameOf(ref);
  if (!named) return reserved(ref, 'is neither a branch nor a tag');
  const { kind, name } = named;
  if (kind === 'branch' && isProtected(facts, name)) return protectedRefusal(ref, name, facts);
  if (existing.get(ref)) return reserved(ref, 'is a symbolic ref');
  // Git writes a tag whose `from` is null only if there is none, so one made since `existing` was read is safe too.
  if (kind === 'tag' && (existing.has(ref) || from))
    return new Refusal('tag-immutable', `The tag ${name} cannot be moved or deleted.`, { ref });
  if (passesForProtected(name, protect)) return reserved(ref, 'could be taken for a protected branch');
  // A deletion is judged too: where case is ignored, deleting a name that does not exist removes the one that does.
  return existing.has(ref) ? undefined : judgeNewName(ref, named, protect, names);
}

/** The rules that need only the names in a push. One refused ref refuses it all. */
export function judgeNames(updates: RefUpdate[], facts: NameFacts): Refusal | undefined {
  const names = new Namespace(facts.existing.keys());
  for (const update of updates) {
    const refusal = judgeName(update, facts, names);
    if (refusal) return refusal;
  }
  return undefined;
}

/** A person starts a protected branch under the rules for any new name. */
export function judgeStart(name: string, existing: NameFacts['existing']): Refusal | undefined {
  return judgeNewName(branchRef(name), { kind: 'branch', name }, [], new Namespace(existing.keys()));
}

export interface Claim {
  project: string;
  branch: string;
  owner: string | undefined;
  pusher: string;
}

/** The first pusher of a branch owns it. */
export function judgeOwner({ project, branch, owner, pusher }: Claim): Refusal | undefined {
  if (owner === undefined || owner === pusher) return undefined;
  return new Refusal('not-owner', `${branch} belongs to ${owner}.`, {
    next: `Push to a branch of your own, or have a person run: landgate branch transfer ${project} ${shellWord(branch)} ${pusher}`,
    owner,
  });
}
