import picomatch from 'picomatch';

const matchers = new Map<string, RegExp>();

const escaped = (text: string): string => text.replace(/(?<!\\)[()[\].]/g, '\\$&');

/**
 * Web frameworks name folders `(admin)` or `[...slug]`, which a glob takes for a group or a set of characters. So a
 * pattern is also read with its groups as plain text, then with its folders' brackets too, then with all its brackets.
 */
function gaugesOf(glob: string): Set<string> {
  const groups = glob.replace(/(?<![\\?*+@!])\([^()|/]*\)/g, escaped);
  const folders = groups.replace(/(?<!\\)\[[^/]*\](?=.*\/)/g, escaped);
  return new Set([glob, groups, folders, groups.replace(/(?<!\\)\[[^/]*\]/g, escaped)]);
}

function matcherFor(glob: string): RegExp {
  let matcher = matchers.get(glob);
  if (!matcher) {
    const rooted = glob.replace(/^\.?\/+|\/+$/g, '') || '**';
    const sources = [...gaugesOf(rooted)].map(
      (reading) => picomatch.makeRe(reading, { dot: true, nonegate: true }).source,
    );
    // Git allows a newline in a name, which `.` matches only with the s flag.
    matcher = new RegExp(sources.join('|'), 's');
    matchers.set(glob, matcher);
  }
  return matcher;
}

/** Whether a glob matches the path, or one of the folders that hold it. */
function covers(glob: string, path: string): boolean {
  const matcher = matcherFor(glob);
  for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1)) {
    const prefix = path.slice(0, end);
    if (prefix === glob || matcher.test(prefix)) return true;
  }
  return false;
}

/** A leading `!` leaves paths out, wherever it stands in a list. `!(a|b)` is a glob: any name but those. */
export function splitGlobs(globs: readonly string[]): { taken: string[]; leftOut: string[] } {
  const excludes = (glob: string): boolean => glob.startsWith('!') && !glob.startsWith('!(');
  const taken = globs.filter((glob) => !excludes(glob));
  const leftOut = globs.filter(excludes).map((glob) => glob.slice(1));
  return { taken: taken.length === 0 && leftOut.length > 0 ? ['**'] : taken, leftOut };
}

/** Whether the list holds any of the paths. A list that only leaves paths out holds all the others. */
export function touches(paths: readonly string[], globs: readonly string[]): boolean {
  const { taken, leftOut } = splitGlobs(globs);
  return paths.some((path) => taken.some((glob) => covers(glob, path)) && !leftOut.some((glob) => covers(glob, path)));
}
