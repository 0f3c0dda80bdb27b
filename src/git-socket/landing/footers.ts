/** A message in three parts. Each footer is one entry, with the lines that continue it. */
export interface Parted {
  /** The subject too. */
  body: string;
  /** Footers that git does not take for trailers, as `Closes #7`. One of them among the trailers would hide them all. */
  notes: string[];
  trailers: string[];
}

const TRAILER = /^[a-z\d][a-z\d-]*[ \t]*:(?!\/\/)/i;
const REFERENCE = /^[a-z][a-z-]* #\S/i;
const BREAKING = /^BREAKING[ -]CHANGES?:/;
/** With such a line, git allows other text among the trailers. */
const FROM_GIT = /^(Signed-off-by: |\(cherry picked from commit )/;
/** Git ignores case in a trailer's name. */
const OWN_TRAILER = /^(?=landgate-[a-z\d-]*[ \t]*:)/i;
/** To git, either line ends the message, and hides the trailers after it. */
const ENDING = /^(?=---(\s|$)|# -{24} >8)/;

const startsFooter = (line: string): boolean => TRAILER.test(line) || REFERENCE.test(line) || BREAKING.test(line);
const isIndented = (line: string): boolean => /^[ \t]/.test(line);
const eachLine = (text: string, edit: (line: string) => string): string => text.split('\n').map(edit).join('\n');

/** Renames trailers that look like Landgate's own, as those of a cherry-picked landing do. */
export function disown(message: string): string {
  return eachLine(message, (line) => line.replace(OWN_TRAILER, 'Original-'));
}

/** Indents the lines after which git would read no trailer. */
export function keepOpen(message: string): string {
  return eachLine(message, (line) => line.replace(ENDING, ' '));
}

/** The footers are the last paragraphs that hold nothing else, and all that follows a breaking change. */
function footersStart(lines: string[]): number {
  const breaking = lines.findIndex((line, index) => index > 0 && BREAKING.test(line));
  let start = breaking < 0 ? lines.length : breaking;
  for (;;) {
    const gap = lines.lastIndexOf('', start - 1);
    const paragraph = lines.slice(gap + 1, start);
    const onlyFooters = paragraph.every((line, index) => startsFooter(line) || (index > 0 && isIndented(line)));
    if (gap <= 0 || !(onlyFooters || paragraph.some((line) => FROM_GIT.test(line)))) return start;
    start = gap;
  }
}

/** Parts a trimmed message as git and Conventional Commits read it. What looks like Landgate's own stays in the body. */
export function partMessage(message: string): Parted {
  const lines = message.split('\n').map((line) => (line.trim() ? line : ''));
  const start = footersStart(lines);
  const [strays, footers]: [string[], string[][]] = [[], []];
  let open: string[] | undefined;
  for (const line of lines.slice(start)) {
    const own = OWN_TRAILER.test(line);
    if (startsFooter(line) && !own) {
      open = [line];
      footers.push(open);
    } else if (open && !own && (isIndented(line) || BREAKING.test(open[0] ?? ''))) open.push(line);
    else {
      open = undefined;
      if (line) strays.push(line);
    }
  }
  const texts = footers.map((footer) => keepOpen(footer.join('\n').trimEnd()));
  const isTrailer = (text: string): boolean => TRAILER.test(text) && text.split('\n').slice(1).every(isIndented);
  return {
    body: [lines.slice(0, start).join('\n').trimEnd(), strays.join('\n')].filter(Boolean).join('\n\n'),
    notes: texts.filter((text) => !isTrailer(text)),
    trailers: texts.filter(isTrailer),
  };
}

/** A parser takes whatever follows a breaking change for more of its text, so those come last. */
export function noteParagraphs(notes: string[]): string[] {
  const references = notes.filter((note) => !BREAKING.test(note)).join('\n');
  return [references, ...notes.filter((note) => BREAKING.test(note))].filter(Boolean);
}
