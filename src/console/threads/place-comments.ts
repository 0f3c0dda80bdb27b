import type { ChangedFile } from '../../protocol/operations/reading.js';
import type { FollowedThread } from '../../protocol/operations/threads.js';
import type { DiffSource } from '../diff/load-diff.js';
import type { Draft, Place } from './drafts.js';

/** A thread, or the draft of one, at its place in the diff that is shown. */
export type ShownComment = Place & ({ thread: FollowedThread; draft?: never } | { draft: Draft; thread?: never });

export interface Placed {
  /** By the new path of each file. */
  inFile: Map<string, ShownComment[]>;
  /** On a file that the diff lacks, or drafted on another round. */
  elsewhere: ShownComment[];
}

export function placeComments(
  { candidate, since }: DiffSource,
  files: Pick<ChangedFile, 'path' | 'oldPath'>[],
  threads: FollowedThread[],
  drafts: Draft[],
): Placed {
  const paths = new Set(files.map(({ path }) => path));
  const renamed = new Map(files.map(({ path, oldPath }) => [oldPath, path]));
  const placed: Placed = { inFile: new Map(), elsewhere: [] };
  const comments: ShownComment[] = [
    ...threads.map((thread) => ({
      thread,
      path: thread.now.path,
      line: thread.now.line ?? undefined,
      side: thread.side,
    })),
    ...drafts
      .filter(({ thread }) => !thread)
      .map((draft) => ({ draft, path: draft.path, line: draft.line, side: draft.side })),
  ];
  for (const comment of comments) {
    const path = (comment.side === 'old' && renamed.get(comment.path)) || comment.path;
    // Between two rounds, the old side is not the base, in which a comment's old line numbers count.
    const here = since && comment.side === 'old' ? { ...comment, line: undefined } : comment;
    if (!paths.has(path) || (comment.draft && comment.draft.candidate !== candidate)) placed.elsewhere.push(comment);
    else placed.inFile.set(path, [...(placed.inFile.get(path) ?? []), here]);
  }
  return placed;
}

export function isOpen({ thread }: ShownComment): boolean {
  return !thread?.resolvedBy;
}
