import { protectedBranch, tipOf } from '../../broker/landing/protected-branches.js';
import { projectNamed } from '../../broker/settings/projects.js';
import { latestRound } from '../../broker/tasks/candidates.js';
import type { Origin } from '../../broker/tasks/origins.js';
import { type Task, taskById } from '../../broker/tasks/tasks.js';
import { landedChange } from '../../git/landed-change.js';
import type { Change } from '../../git/merge.js';
import { isAncestor } from '../../git/refs.js';
import { shortCommit } from '../../protocol/ids.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Input } from '../../protocol/operations/operations.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { describeSquash } from '../landing/squash-message.js';
import type { Repository } from '../repository/repository.js';

function titled(before: string, text: string, after = ''): string {
  return before + oneLine(text).slice(0, LIMITS.titleLength - before.length - after.length) + after;
}

function tipOfBranch({ broker, project }: Repository, branch: string): Change['commit'] {
  return tipOf(protectedBranch(broker, projectNamed(broker, project), branch));
}

/** What the task's landing did to its branch. */
async function landingOf(repository: Repository, { id, state, into, commit }: Task): Promise<Change> {
  if (!commit) {
    throw new Refusal('invalid-request', `${id} has not landed: it is ${state}.`, {
      next: `Name a task that has: landgate task list --state landed`,
    });
  }
  if (await isAncestor(repository.gitDir, commit, tipOfBranch(repository, into)))
    return landedChange(repository.gitDir, commit);
  throw new Refusal('nothing-to-land', `${id} landed as ${shortCommit(commit)}, which ${into} no longer has.`, {
    next: 'A person has moved the branch since. Make the change by hand, and submit it.',
  });
}

export async function planRevert(repository: Repository, input: Input<'revert_task'>): Promise<Origin> {
  const task = taskById(repository.broker, input.task);
  const { base, commit } = await landingOf(repository, task);
  const title = titled('Revert "', task.title, '"');
  // On one line, and behind other words, no part of the reason can be read as a trailer.
  const message = `${title}\n\nThis reverts commit ${commit}.\nIt undoes ${task.id}, because: ${oneLine(input.reason)}\n`;
  const undoing = { branch: task.into, base: commit, commit: base };
  return {
    kind: 'revert',
    source: task.id,
    ...undoing,
    into: task.into,
    title,
    message,
    author: null,
    reason: input.reason,
  };
}

export async function planBackport(repository: Repository, input: Input<'backport_task'>): Promise<Origin> {
  const { broker, gitDir } = repository;
  const task = taskById(broker, input.task);
  const change = await landingOf(repository, task);
  const told = await describeSquash(gitDir, latestRound(broker, task), task.title, change.base);
  const {
    paragraphs: [, ...body],
    trailers,
    author = null,
  } = told;
  const title = titled('', task.title, ` (backport of ${task.id})`);
  const paragraphs = [title, `(cherry picked from commit ${change.commit})`, ...body, trailers.join('\n')];
  const message = `${paragraphs.join('\n\n').trimEnd()}\n`;
  return { kind: 'backport', source: task.id, branch: task.into, ...change, into: input.into, title, message, author };
}

export function planMerge(repository: Repository, { from, into }: Input<'propose_merge'>): Origin {
  if (from === into)
    throw new Refusal('invalid-request', `from and into are both ${into}.`, { next: 'Name two branches.' });
  const title = titled('Merge ', `${from} into ${into}`);
  const merged = { branch: from, base: null, commit: tipOfBranch(repository, from) };
  return { kind: 'merge', source: null, ...merged, into, title, message: `${title}\n`, author: null };
}
