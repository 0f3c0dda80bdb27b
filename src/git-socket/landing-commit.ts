import type { Candidate } from '../broker/candidates.js';
import { changedInTrees } from '../git/changed-paths.js';
import { submoduleRefusal } from '../git/gitlinks.js';
import { mergeChange } from '../git/merge.js';
import { gitFields, gitLines } from '../git/start-git.js';
import { type Identity, writeCommit } from '../git/write-commit.js';
import { type CandidateId, type CommitId, candidateRef, type DecisionId, type TreeId } from '../protocol/ids.js';
import { oneLine, printable } from '../protocol/plain-text.js';
import type { ProjectSettings } from '../protocol/project-settings.js';
import { Refusal } from '../protocol/refusal.js';

const LISTED_COMMITS = 100;
const NAMED_PATHS = 20;
const CO_AUTHOR = /^co-authored-by: ([^<>\n]+) <([^<>\n]+)>$/gim;

export interface Work {
  candidate: Candidate;
  title: string;
  into: string;
  strategy: ProjectSettings['strategy'];
  /** It brings the forge's own commits into the history, which is worth a landing even if no file changes. */
  joinsUpstream?: boolean;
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

/**
 * The revisions that select the candidate's own commits. A branch that goes on after a squash, and merges the tip,
 * still has the commits that were squashed; the trailers since its fork name their candidates.
 */
async function ownCommits(gitDir: string, { base, commit }: Candidate, parent: CommitId): Promise<string[]> {
  const range = [commit, `^${base}`, `^${parent}`];
  const lines = await gitLines(gitDir, ['rev-list', '--boundary', commit, `^${base}`]);
  const forks = lines.filter((line) => line.startsWith('-') && line !== `-${base}`).map((line) => line.slice(1));
  if (forks.length === 0) return range;
  const [oldest] = await gitLines(gitDir, ['merge-base', '--octopus', ...forks], { answers: [1] });
  const format = '--format=%(trailers:key=Landgate-Candidate,valueonly)';
  const landed = await gitLines(gitDir, ['log', '--first-parent', format, base, ...(oldest ? [`^${oldest}`] : [])]);
  const ids = landed.filter((id): id is CandidateId => /^T-\d+\/\d+$/.test(id));
  return [...range, ...ids.map((id) => `^${candidateRef(id)}`)];
}

/** Users' text goes only where git reads no trailer: in the subject, or indented. */
async function describeSquash(gitDir: string, { candidate, title }: Work, parent: CommitId): Promise<Description> {
  const format = ['--date=raw', '--format=%an%n%ae%n%ad%n%B'];
  const args = ['log', '-z', '--reverse', '--no-merges', ...format, '--ignore-missing', '--stdin'];
  const input = `${(await ownCommits(gitDir, candidate, parent)).join('\n')}\n`;
  const commits = (await gitFields(gitDir, args, { input })).map((entry) => {
    const [name = '', email = '', date = '', ...lines] = entry.split('\n');
    return { name, email, date, message: printable(lines.join('\n')).trim() };
  });
  // Git refuses to write a name that is empty once it has stripped the punctuation around it.
  const named = commits.filter(({ name }) => /[^\s\p{Cc}.,:;<>"'\\]/u.test(name));
  const [author] = named;
  const credited = commits.flatMap(({ message }) =>
    [...message.matchAll(CO_AUTHOR)].map(([, name, email]) => ({ name, email })),
  );
  const others = [...named, ...credited]
    .filter(({ email }) => email !== author?.email)
    .map(({ name, email }) => oneLine(`${name} <${email}>`));
  // To `git interpret-trailers`, a line that starts with three dashes ends the message.
  const subject = `${oneLine(title).replace(/^(landgate-|---).*/i, '"$&"')} (${candidate.task})`;
  const messages = commits
    .slice(0, LISTED_COMMITS)
    .map(({ message }) => (`${message}\n`.startsWith(`${title}\n`) ? message.slice(title.length).trim() : message));
  return {
    paragraphs: [subject, ...messages.filter(Boolean).map((message) => message.replace(/^(?=.)/gm, '    '))],
    coAuthors: [...new Set(others)],
    author: author && { ...author, date: /^\d{1,10} [+-]\d{4}$/.test(author.date) ? author.date : undefined },
  };
}

/** Merges the candidate's change onto `parent`, with no work tree, and writes the commit that would land. */
export async function buildLandingCommit(
  gitDir: string,
  work: Work,
  parent: CommitId,
): Promise<LandingCommit | Refusal> {
  const { candidate, into, decision } = work;
  const { before, tree, clean, conflicts } = await mergeChange(gitDir, candidate, parent);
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
    changedInTrees(gitDir, before, tree),
    writeCommit(gitDir, { tree, parents: squash ? [parent] : [parent, candidate.commit], message, author }),
  ]);
  if (paths.length === 0 && !work.joinsUpstream)
    return new Refusal('nothing-to-land', `${into} already has everything in ${candidate.id}.`);
  if (gitlink !== undefined) return submoduleRefusal({ commit: candidate.commit, path: gitlink });
  return { parent, commit, tree, paths };
}
