import type { Candidate } from '../../broker/tasks/candidates.js';
import { type CommitMessage, hasUsableName, readMessages } from '../../git/commit-messages.js';
import type { Identity } from '../../git/write-commit.js';
import { firstBytes } from '../../protocol/first-bytes.js';
import { type CommitId, candidateRef } from '../../protocol/ids.js';
import { CUTS } from '../../protocol/limits.js';
import { oneLine, printable } from '../../protocol/plain-text.js';
import { noteParagraphs, partMessage } from './footers.js';
import { ownCommits } from './own-commits.js';

const LISTED_COMMITS = 100;
const MOST_PEOPLE = 1000;
const CO_AUTHOR_BYTES = CUTS.squashMessageBytes / 4;
const FOOTER_BYTES = CUTS.squashMessageBytes / 4;
const CO_AUTHOR = /^co-authored-by: [^<>\n]+ <[^<>\n]+>$/i;
/** For the note on a cut, and for Landgate's own trailers, with those that signing adds. */
const RESERVED_BYTES = 2048;

export interface Description {
  paragraphs: string[];
  /** Landgate's own follow them. */
  trailers: string[];
  author?: Identity;
}

/** What is kept of the commits. Each part stops growing once it is past what a message has room for. */
interface Gathered {
  authors: Map<string, Identity>;
  credited: Map<string, Identity>;
  notes: Set<string>;
  trailers: Set<string>;
  footerBytes: { notes: number; trailers: number };
  body: string;
  cut: boolean;
}

const trailerFor = ({ name, email }: Identity): string => `Co-authored-by: ${oneLine(`${name} <${email}>`)}`;

function paragraphOf(text: string, title: string): string {
  const rest = `${text}\n`.startsWith(`${title}\n`) ? text.slice(title.length).trim() : text;
  return rest.replace(/^(?=.)/gm, '    ');
}

/** A footer is kept whole or not at all. Co-authors are gathered as people. */
function keepFooters(all: Gathered, kind: 'notes' | 'trailers', footers: string[]): void {
  for (const footer of footers.filter((text) => !all[kind].has(text) && !CO_AUTHOR.test(text))) {
    const bytes = all.footerBytes[kind] + Buffer.byteLength(footer) + 2;
    all.cut ||= bytes > FOOTER_BYTES;
    if (bytes > FOOTER_BYTES) continue;
    all.footerBytes[kind] = bytes;
    all[kind].add(footer);
  }
}

async function gather(commits: AsyncIterable<CommitMessage>, title: string): Promise<Gathered> {
  const all: Gathered = {
    authors: new Map(),
    credited: new Map(),
    notes: new Set(),
    trailers: new Set(),
    footerBytes: { notes: 0, trailers: 0 },
    body: '',
    cut: false,
  };
  const note = (people: Gathered['authors'], person: Identity): void => {
    const trailer = trailerFor(person);
    if (people.has(trailer)) return;
    if (people.size < MOST_PEOPLE) people.set(trailer, person);
    else all.cut = true;
  };
  let count = 0;
  for await (const { author, coAuthors, message, hasEnd, cut } of commits) {
    if (hasUsableName(author)) note(all.authors, author);
    for (const person of coAuthors) note(all.credited, person);
    const text = printable(message).trim();
    const { body, notes, trailers } = hasEnd ? partMessage(text) : { body: text, notes: [], trailers: [] };
    keepFooters(all, 'notes', notes);
    keepFooters(all, 'trailers', trailers);
    const listed = ++count <= LISTED_COMMITS && all.body.length < CUTS.squashMessageBytes;
    const paragraph = listed ? paragraphOf(body, title) : '';
    if (paragraph) all.body += all.body ? `\n\n${paragraph}` : paragraph;
    all.cut ||= cut || !listed;
  }
  return all;
}

/** The commits' footers stay footers. All their other text goes where git reads no trailer: it is indented. */
export async function describeSquash(
  gitDir: string,
  candidate: Candidate,
  title: string,
  parent: CommitId,
): Promise<Description> {
  const revisions = await ownCommits(gitDir, candidate, parent);
  const { authors, credited, notes, trailers, body, cut } = await readMessages(gitDir, revisions, (commits) =>
    gather(commits, title),
  );
  const [author] = authors.values();
  const others = [...new Map([...authors, ...credited])].filter(([, { email }]) => email !== author?.email);
  const credits = others.map(([trailer]) => `${trailer}\n`).join('');
  // To `git interpret-trailers`, a line that starts with three dashes ends the message.
  const subject = `${oneLine(title).replace(/^(landgate-|---).*/i, '"$&"')} (${candidate.task})`;

  const keptCredits = firstBytes(credits, CO_AUTHOR_BYTES);
  const keptBody = firstBytes(
    body,
    CUTS.squashMessageBytes -
      RESERVED_BYTES -
      Buffer.byteLength([subject, keptCredits, ...notes, ...trailers].join('\n\n')),
  );
  const whole = !cut && keptCredits === credits && keptBody === body;
  const note = whole ? '' : `This message is cut short. All commits and authors are in ${candidateRef(candidate.id)}.`;
  return {
    paragraphs: [subject, keptBody.trimEnd(), note, ...noteParagraphs([...notes])].filter(Boolean),
    // What follows the last line end is a trailer cut in two, or nothing.
    trailers: [...trailers, ...keptCredits.split('\n').slice(0, -1)],
    author,
  };
}
