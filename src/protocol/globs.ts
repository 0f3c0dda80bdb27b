import picomatch from 'picomatch';

const matchers = new Map<string, RegExp>();

function matcherFor(glob: string): RegExp {
  let matcher = matchers.get(glob);
  if (!matcher) {
    const rooted = glob.replace(/^\.?\/+|\/+$/g, '') || '**';
    const { source } = picomatch.makeRe(rooted, { dot: true, nonegate: true });
    // Git allows a newline in a name, which `.` matches only with the s flag.
    matcher = new RegExp(source, 's');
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
