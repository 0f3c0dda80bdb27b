/** Where GitHub looks, in its order. The first file that is there is the only one that counts. */
export const CODE_OWNERS_PLACES = ['.github/CODEOWNERS', 'CODEOWNERS', 'docs/CODEOWNERS'];

interface OwnersLine {
  number: number;
  pattern: string;
  /** As written. None means that the matching files have no owner. */
  owners: string[];
}

const WILDCARDS: Record<string, string> = { '**/': '(?:.*/)?', '/**': '/.+', '*': '[^/]*', '?': '[^/]' };
const PIECE = /(?<=^|\/)\*\*\/|\/\*\*$|\\.|./gs;

/** As in .gitignore, but brackets stand for themselves, and a pattern that ends in `/*` does not reach into subfolders. */
function matcherOf(pattern: string): RegExp {
  const glob = pattern.replace(/^\/|\/$/g, '');
  const pieces = glob.replace(PIECE, (piece) => WILDCARDS[piece] ?? piece.slice(-1).replace(/[^\w/]/, '\\$&'));
  const start = /\/./.test(pattern) ? '^' : '(?:^|/)';
  const end = pattern.endsWith('/') ? '/' : pattern.endsWith('/*') ? '$' : '(?:$|/)';
  return new RegExp(start + pieces + end, 's');
}

/** A CODEOWNERS file in GitHub's syntax. */
export class CodeOwners {
  readonly lines: OwnersLine[];
  readonly #matchers: RegExp[];
  /** Real files have thousands of lines, and each open task's paths are asked about again and again. */
  readonly #found = new Map<string, OwnersLine | undefined>();

  constructor(text: string) {
    this.lines = text.split(/\r\n?|\n/).flatMap((line, index) => {
      const [pattern, ...owners] = line.replace(/(^|\s)#.*/, '').match(/(?:\\.|\S)+/g) ?? [];
      return pattern && !pattern.startsWith('!') ? { number: index + 1, pattern, owners } : [];
    });
    this.#matchers = this.lines.map(({ pattern }) => matcherOf(pattern));
  }

  /** The last line that matches the path. */
  lineFor(path: string): OwnersLine | undefined {
    if (!this.#found.has(path))
      this.#found.set(path, this.lines[this.#matchers.findLastIndex((matcher) => matcher.test(path))]);
    return this.#found.get(path);
  }
}
