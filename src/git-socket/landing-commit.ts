import type { Candidate } from '../broker/candidates.js';
import { changedPaths } from '../git/changed-paths.js';
import { submoduleRefusal } from '../git/gitlinks.js';
import { mergeChange } from '../git/merge.js';
import { gitFields } from '../git/start-git.js';
import { type Identity, writeCommit } from '../git/write-commit.js';
import type { CommitId, DecisionId, TreeId } from '../protocol/ids.js';
import { oneLine, printable } from '../protocol/plain-text.js';
import type { ProjectSettings } from '../protocol/project-settings.js';
import { Refusal } from '../protocol/refusal.js';

const LISTED_COMMITS = 100;
const NAMED_PATHS = 20;

export interface Work {
  candidate: Candidate;
  title: string;
  into: string;
  strategy: ProjectSettings['strategy'];
  /** None for a commit that is only tested. */
  decision?: DecisionId;
}

export interface LandingCommit {
  parent: CommitId;
  commit: CommitId;
  tree: TreeId;
  /** What really changes, which a rename on the tip can make differ from what the candidate changed. */
  paths: string[];
}

interface Description {
  paragraphs: string[];
  coAuthors: string[];
  author?: Identity;
}

export function namePaths(paths: string[]): string {
  const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : '';
  return paths.slice(0, NAMED_PATHS).join(', ') + more;
}

/** Users' text goes only where git reads no trailer: in the subject, or indented. */
async function describeSquash(gitDir: string, { candidate, title }: Work, parent: CommitId): Promise<Description> {
  const args = ['log', '-z', '--reverse', '--no-merges', '--date=raw', '--format=%an%n%ae%n%ad%n%B'];
  const commits = (await gitFields(gitDir, [...args, candidate.commit, `^${candidate.base}`, `^${parent}`])).map(
    (entry) => {
      const [name = '', email = '', date = '', ...lines] = entry.split('\n');
      return { name, email, date, message: printable(lines.join('\n')).trim() };
    },
  );
  // Git refuses to write a name that is empty once it has stripped the punctuation around it.
  const named = commits.filter(({ name }) => /[^\s.,:;<>"'\\]/.test(name));
  const [author] = named;
  const others = named
    .filter(({ email }) => email !== author?.email)
    .map(({ name, email }) => oneLine(`${name} <${email}>`));
  const subject = `${oneLine(title).replace(/^landgate-.*/i, '"$&"')} (${candidate.task})`;
  const messages = commits.slice(0, LISTED_COMMITS).map(({ message }) => message);
  return {
    paragraphs: [
      subject,
      ...messages
        .filter((message) => message && message !== title)
        .map((message) => message.replace(/^(?=.)/gm, '    ')),
    ],
    coAuthors: [...new Set(others)],
    author: author && { ...author, date: /^\d+ [+-]\d{4}$/.test(author.date) ? author.date : undefined },
  };
}

/** Merges the candidate's change onto `parent`, with no work tree, and writes the commit that would land. */
export async function buildLandingCommit(
  gitDir: string,
  work: Work,
  parent: CommitId,
): Promise<LandingCommit | Refusal> {
  const { candidate, into, decision } = work;
  const { tree, clean, conflicts } = await mergeChange(gitDir, candidate, parent);
  if (!clean) {
    return new Refusal('merge-conflict', `${candidate.id} conflicts with ${into} in ${namePaths(conflicts)}.`, {
      next: 'Run landgate sync, mend the conflicts and submit again.',
      paths: conflicts,
    });
  }
  const squash = work.strategy === 'squash';
  const { paragraphs, coAuthors, author }: Description = squash
    ? await describeSquash(gitDir, work, parent)
    : { paragraphs: [`Merge ${candidate.task}: ${oneLine(work.title)}`], coAuthors: [] };
  const trailers = [
    ...coAuthors.map((coAuthor) => `Co-authored-by: ${coAuthor}`),
    `Landgate-Task: ${candidate.task}`,
    `Landgate-Candidate: ${candidate.id}`,
    ...(decision ? [`Landgate-Decision: ${decision}`] : []),
  ];
  const message = `${[...paragraphs, trailers.join('\n')].join('\n\n')}\n`;
  const [{ paths, gitlink }, commit] = await Promise.all([
    changedPaths(gitDir, parent, tree),
    writeCommit(gitDir, { tree, parents: squash ? [parent] : [parent, candidate.commit], message, author }),
  ]);
  if (paths.length === 0) return new Refusal('nothing-to-land', `${into} already has everything in ${candidate.id}.`);
  if (gitlink !== undefined) return submoduleRefusal({ commit: candidate.commit, path: gitlink });
  return { parent, commit, tree, paths };
}
