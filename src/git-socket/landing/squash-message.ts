import type { Candidate } from '../../broker/tasks/candidates.js';
import { type CommitMessage, readMessages } from '../../git/commit-messages.js';
import { landedBetween } from '../../git/landed-part.js';
import { gitLines } from '../../git/start-git.js';
import type { Identity } from '../../git/write-commit.js';
import { firstBytes } from '../../protocol/first-bytes.js';
import { type CommitId, candidateRef } from '../../protocol/ids.js';
import { CUTS } from '../../protocol/limits.js';
import { oneLine, printable } from '../../protocol/plain-text.js';

const LISTED_COMMITS = 100;
const MOST_PEOPLE = 1000;
const CO_AUTHOR_BYTES = CUTS.squashMessageBytes / 4;
/** For the note on a cut, and for Landgate's own trailers, with those that signing adds. */
const RESERVED_BYTES = 2048;

export interface Description {
  paragraphs: string[];
  /** As trailers. */
  coAuthors: string[];
  author?: Identity;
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
  return [...range, ...(await landedBetween(gitDir, oldest, base)).map((id) => `^${candidateRef(id)}`)];
}

/** What is kept of the commits. Each part stops growing once it is past what a message has room for. */
interface Gathered {
  authors: Map<string, Identity>;
  credited: Map<string, Identity>;
  body: string;
  cut: boolean;
}

const trailerFor = ({ name, email }: Identity): string => `Co-authored-by: ${oneLine(`${name} <${email}>`)}`;

function paragraphOf(message: string, title: string): string {
  const text = printable(message).trim();
  const rest = `${text}\n`.startsWith(`${title}\n`) ? text.slice(title.length).trim() : text;
  return rest.replace(/^(?=.)/gm, '    ');
}

async function gather(commits: AsyncIterable<CommitMessage>, title: string): Promise<Gathered> {
  const all: Gathered = { authors: new Map(), credited: new Map(), body: '', cut: false };
  const note = (people: Gathered['authors'], person: Identity): void => {
    const trailer = trailerFor(person);
    if (people.has(trailer)) return;
    if (people.size < MOST_PEOPLE) people.set(trailer, person);
    else all.cut = true;
  };
  let count = 0;
  for await (const { author, coAuthors, message, cut } of commits) {
    // Git refuses to write a name that is empty once it has stripped the punctuation around it.
    if (/[^\s\p{Cc}.,:;<>"'\\]/u.test(author.name)) note(all.authors, author);
    for (const person of coAuthors) note(all.credited, person);
    const listed = ++count <= LISTED_COMMITS && all.body.length < CUTS.squashMessageBytes;
    const paragraph = listed ? paragraphOf(message, title) : '';
    if (paragraph) all.body += all.body ? `\n\n${paragraph}` : paragraph;
    all.cut ||= cut || !listed;
  }
  return all;
}

/** Users' text goes only where git reads no trailer: in the subject, or indented. */
export async function describeSquash(
  gitDir: string,
  candidate: Candidate,
  title: string,
  parent: CommitId,
): Promise<Description> {
  const revisions = await ownCommits(gitDir, candidate, parent);
  const { authors, credited, body, cut } = await readMessages(gitDir, revisions, (commits) => gather(commits, title));
  const [author] = authors.values();
  const others = [...new Map([...authors, ...credited])].filter(([, { email }]) => email !== author?.email);
  const credits = others.map(([trailer]) => `${trailer}\n`).join('');
  // To `git interpret-trailers`, a line that starts with three dashes ends the message.
  const subject = `${oneLine(title).replace(/^(landgate-|---).*/i, '"$&"')} (${candidate.task})`;

  const keptCredits = firstBytes(credits, CO_AUTHOR_BYTES);
  const keptBody = firstBytes(
    body,
    CUTS.squashMessageBytes - RESERVED_BYTES - Buffer.byteLength(subject + keptCredits),
  );
  const whole = !cut && keptCredits === credits && keptBody === body;
  const note = whole ? '' : `This message is cut short. All commits and authors are in ${candidateRef(candidate.id)}.`;
  return {
    paragraphs: [subject, keptBody.trimEnd(), note].filter(Boolean),
    // What follows the last line end is a trailer cut in two, or nothing.
    coAuthors: keptCredits.split('\n').slice(0, -1),
    author,
  };
}
