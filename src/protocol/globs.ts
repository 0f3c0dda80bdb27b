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
function matchesAny(globs: readonly string[], path: string): boolean {
  const parts = path.split('/');
  const prefixes = parts.map((_, index) => parts.slice(0, index + 1).join('/'));
  return globs.some((glob) => prefixes.some((prefix) => prefix === glob || matcherFor(glob).test(prefix)));
}

export function touches(paths: readonly string[], globs: readonly string[]): boolean {
  return paths.some((path) => matchesAny(globs, path));
}
