import { type CONTENT_FLAGS, FLAG_LIMITS } from '../../protocol/flags.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';

import { type ChangedFile, changedFiles, type FileVersion } from '../changed-paths.js';
import { GITLINK_MODE } from '../gitlinks.js';
import { addedCollisions } from '../path-collisions.js';
import { treeOf } from '../refs.js';
import { EMPTY_TREE, gitLines } from '../start-git.js';
import { type Match, secretsIn } from './secrets.js';
import { objectBytes, readObject } from './small-objects.js';

export type ContentKind = (typeof CONTENT_FLAGS)[number];

export interface Finding {
  /** `unread` is something too large to be searched. */
  kind: ContentKind | 'unread';
  /** Empty for a commit's message. */
  paths: string[];
  what: string;
  line?: number;
  commit?: CommitId;
}

/** A row of `=` is also how Markdown underlines a heading, so only the outer markers count. */
const MARKER = /^(?:<{7,}|>{7,}) [^\r\n]*/gm;
const MATCHES_PER_FILE = 20;

type KindedMatch = Match & { kind: ContentKind };

const isFile = (version: FileVersion | undefined): version is FileVersion => !!version && version.mode !== GITLINK_MODE;

/** Without its NULs, the ASCII in a UTF-16 file reads like any other. */
const textOf = (bytes: Buffer): string =>
  bytes.toString('latin1').replace(/^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)|\0/g, '');

async function matchesIn(text: string, path: string, isBinary: boolean): Promise<KindedMatch[]> {
  const markers = isBinary ? [] : [...text.matchAll(MARKER)];
  return [
    ...(await secretsIn(text, path)).map((match) => ({ ...match, kind: 'secret' as const })),
    ...markers.map(({ index, 0: line }) => ({
      kind: 'conflict-markers' as const,
      what: 'a conflict marker',
      index,
      text: line,
    })),
  ];
}

/** What one step of history writes, given what each of its parents had. */
class Step {
  readonly #gitDir: string;
  readonly #diffs: ChangedFile[][];
  /** The files that the step replaces or removes, by id. Whatever they held is not new, wherever it has moved. */
  readonly #old = new Map<string, string>();
  #known: Map<string, number> | undefined;

  constructor(gitDir: string, diffs: ChangedFile[][]) {
    this.#gitDir = gitDir;
    this.#diffs = diffs;
    for (const { path, before } of diffs.flat()) if (isFile(before)) this.#old.set(before.object, path);
  }

  /** A merge writes only the files that differ from every parent's. */
  async *findings(signal: AbortSignal): AsyncGenerator<Finding> {
    const [first = [], ...others] = this.#diffs;
    const differing = others.map((diff) => new Set(diff.map(({ path }) => path)));
    for (const { path, before, after } of first) {
      signal.throwIfAborted();
      if (!isFile(after) || this.#old.has(after.object) || !differing.every((paths) => paths.has(path))) continue;
      const bytes = await objectBytes(this.#gitDir, after.object);
      if (bytes <= FLAG_LIMITS.fileBytes) {
        yield* this.#search(path, after.object, signal);
        continue;
      }
      const what = `${(bytes / 2 ** 20).toFixed(1)} MiB`;
      yield { kind: 'unread', paths: [path], what };
      const wasLarge = isFile(before) && (await objectBytes(this.#gitDir, before.object)) > FLAG_LIMITS.fileBytes;
      if (!wasLarge) yield { kind: 'large-file', paths: [path], what };
    }
  }

  async #read(path: string, id: string): Promise<{ text: string; matches: KindedMatch[] }> {
    const bytes = await readObject(this.#gitDir, id);
    const text = textOf(bytes);
    return { text, matches: await matchesIn(text, path, bytes.includes(0)) };
  }

  async *#search(path: string, id: string, signal: AbortSignal): AsyncGenerator<Finding> {
    const { text, matches } = await this.#read(path, id);
    if (matches.length === 0) return;
    const known = (this.#known ??= await this.#countOld(signal));
    const added = matches.filter((match) => {
      const left = known.get(match.text) ?? 0;
      known.set(match.text, left - 1);
      return left <= 0;
    });
    for (const kind of ['secret', 'conflict-markers'] as const) {
      for (const { what, index } of added.filter((match) => match.kind === kind).slice(0, MATCHES_PER_FILE))
        yield { kind, paths: [path], what, line: text.slice(0, index).split('\n').length };
    }
  }

  async #countOld(signal: AbortSignal): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for (const [id, path] of this.#old) {
      signal.throwIfAborted();
      if ((await objectBytes(this.#gitDir, id)) > FLAG_LIMITS.fileBytes) continue;
      for (const { text } of (await this.#read(path, id)).matches) counts.set(text, (counts.get(text) ?? 0) + 1);
    }
    return counts;
  }
}

/** What a tree holds that none of its parents did. */
export async function* newInTree(
  gitDir: string,
  tree: TreeId,
  parents: TreeId[],
  signal: AbortSignal,
): AsyncGenerator<Finding> {
  const diffs = await Promise.all(parents.map((parent) => changedFiles(gitDir, parent, tree)));
  yield* new Step(gitDir, diffs).findings(signal);
  if (!diffs.every((diff) => diff.some(({ before }) => !before))) return;
  const [groups = [], ...others] = await Promise.all(parents.map((parent) => addedCollisions(gitDir, parent, tree)));
  for (const paths of groups) {
    if (others.every((theirs) => theirs.some((group) => group.join() === paths.join())))
      yield { kind: 'path-collision', paths, what: 'names that differ only in case or Unicode form' };
  }
}

async function* newInMessage(gitDir: string, commit: CommitId): AsyncGenerator<Finding> {
  if ((await objectBytes(gitDir, commit)) > FLAG_LIMITS.fileBytes)
    yield { kind: 'unread', paths: [], what: 'too long' };
  else {
    const secrets = await secretsIn(textOf(await readObject(gitDir, commit)), '');
    for (const { what } of secrets.slice(0, MATCHES_PER_FILE)) yield { kind: 'secret', paths: [], what };
  }
}

/** What each commit after `base` adds, oldest first. History lands too, so it counts even if a later commit removes it. */
export async function* newInCommits(
  gitDir: string,
  { base, commit: top }: { base: CommitId; commit: CommitId },
  signal: AbortSignal,
): AsyncGenerator<Finding> {
  for (const line of await gitLines(gitDir, ['rev-list', '--reverse', '--parents', top, `^${base}`], { signal })) {
    signal.throwIfAborted();
    const [commit, ...parents] = line.split(' ') as [CommitId, ...CommitId[]];
    const trees =
      parents.length > 0 ? await Promise.all(parents.map((parent) => treeOf(gitDir, parent))) : [EMPTY_TREE];
    for await (const finding of newInTree(gitDir, await treeOf(gitDir, commit), trees, signal))
      yield { ...finding, commit };
    for await (const finding of newInMessage(gitDir, commit)) yield { ...finding, commit };
  }
}
