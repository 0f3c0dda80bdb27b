import type { Deed } from '../../broker/classify.js';
import { branchName } from '../../protocol/fields.js';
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

/** Names that git would read as something else: another namespace, a pseudo-ref or an object id. */
const MISLEADING = /^(refs|heads|tags|remotes|candidates)(\/|$)|^(FETCH_|ORIG_|MERGE_)?HEAD$|^[0-9a-f]{40}$/i;

export function nameOf(ref: string): Named | undefined {
  const [, space, name] = /^refs\/(heads|tags)\/(.+)$/s.exec(ref) ?? [];
  return name === undefined ? undefined : { kind: space === 'heads' ? 'branch' : 'tag', name };
}

export function deedOf(project: string, { kind, name }: Named): Deed {
  return { action: kind === 'branch' ? 'git.push.working' : 'git.push.tag', target: `${project}:${name}` };
}

/** Some file systems take names that differ only in case or in Unicode form for one. */
const fold = (name: string): string => name.normalize('NFC').toLowerCase();

function foldersOf(name: string): string[] {
  const parts = name.split('/');
  return parts.slice(0, -1).map((_, index) => parts.slice(0, index + 1).join('/'));
}

/** Whether the name could be taken for a protected branch, or would stand in the way of one. */
function shadowsProtected(name: string, protect: string[]): boolean {
  const folded = protect.map(fold);
  const blocks = folded.some((pattern) => pattern.startsWith(`${fold(name)}/`));
  return blocks || [...foldersOf(name), name].some((part) => isProtected({ protect: folded }, fold(part)));
}

/** The names in use, against which each new one is tried and to which it is then added. */
class Namespace {
  readonly #refs = new Map<string, string>();
  readonly #folders = new Map<string, string>();

  add(ref: string): void {
    this.#refs.set(fold(ref), ref);
    for (const folder of foldersOf(fold(ref))) this.#folders.set(folder, ref);
  }

  clashOf(ref: string, { kind, name }: Named): string | undefined {
    const twin = `refs/${kind === 'branch' ? 'tags' : 'heads'}/${name}`;
    const rivals = [ref, twin, ...foldersOf(ref)].map((other) => this.#refs.get(fold(other)));
    return rivals.find(Boolean) ?? this.#folders.get(fold(ref));
  }
}

function reserved(ref: string, why: string): Refusal {
  return new Refusal('reserved-ref', `${ref} ${why}.`, { ref });
}

function judgeNewName(ref: string, named: Named, protect: string[], names: Namespace): Refusal | undefined {
  if (!branchName.safeParse(named.name).success) return reserved(ref, 'is too long, or is not a name that git allows');
  if (MISLEADING.test(named.name)) return reserved(ref, 'has a name that git could read as another ref');
  if (shadowsProtected(named.name, protect))
    return reserved(ref, 'could be taken for a protected branch, or block one');
  const clash = names.clashOf(ref, named);
  names.add(ref);
  return clash ? reserved(ref, `clashes with ${clash}`) : undefined;
}

/** The rules that need only the names in a push. One refused ref refuses it all. */
export function judgeNames(updates: RefUpdate[], { project, protect, existing }: NameFacts): Refusal | undefined {
  const names = new Namespace();
  for (const ref of existing.keys()) names.add(ref);
  for (const { ref, to } of updates) {
    const named = nameOf(ref);
    if (!named) return reserved(ref, 'is neither a branch nor a tag');
    if (named.kind === 'branch' && isProtected({ protect }, named.name)) {
      return new Refusal('protected-branch', `${named.name} of ${project} moves only by a landing.`, { ref });
    }
    if (existing.get(ref)) return reserved(ref, 'is a symbolic ref');
    if (named.kind === 'tag' && existing.has(ref))
      return new Refusal('tag-immutable', `The tag ${named.name} exists.`, { ref });
    const refusal = to && !existing.has(ref) ? judgeNewName(ref, named, protect, names) : undefined;
    if (refusal) return refusal;
  }
  return undefined;
}

/** The first pusher of a branch owns it. */
export function judgeOwner(branch: string, owner: string | undefined, pusher: string): Refusal | undefined {
  if (owner === undefined || owner === pusher) return undefined;
  return new Refusal('not-owner', `${branch} belongs to ${owner}.`, {
    next: 'Push to a branch of your own, or have a person run: landgate branch transfer',
    owner,
  });
}
