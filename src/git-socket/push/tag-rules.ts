import type { Decision } from '../../broker/decisions/decisions.js';
import type { RemovedTag } from '../../broker/forge/removed-tags.js';
import { type CommitId, shortCommit } from '../../protocol/ids.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';

export interface TagFacts {
  tag: string;
  /** What the ref would name. */
  object: string | null;
  /** The commit that the object is or tags. */
  commit: CommitId | null;
  /** Whether that commit has been the tip of a protected branch. */
  wasTip: boolean;
  /** The decision that stands in for the pusher's grant. */
  decision: Pick<Decision, 'id' | 'commit'> | undefined;
  removed: RemovedTag[];
}

/** A tag is what releases are built from, so a decision for one covers only a commit that its resolver could know. */
export function judgeTag({ tag, object, commit, wasTip, decision, removed }: TagFacts): Refusal | undefined {
  const removal = removed.find((other) => other.tag === tag && other.object === object);
  if (removal) {
    return new Refusal('tag-immutable', `${removal.removedBy} removed the tag ${tag}: ${oneLine(removal.reason)}`, {
      next: 'Delete your copy with git tag --delete. The name is free for a new tag.',
    });
  }
  if (!decision || (decision.commit ? decision.commit === commit : wasTip)) return undefined;
  const covered = decision.commit ? shortCommit(decision.commit) : 'a commit that has been a protected tip';
  const found = commit ? `is on ${shortCommit(commit)}` : 'names no commit';
  return new Refusal('decision-mismatch', `${decision.id} is for a tag on ${covered}, and ${tag} ${found}.`, {
    next: 'Tag that commit, or raise git.push.tag again with --commit.',
  });
}
