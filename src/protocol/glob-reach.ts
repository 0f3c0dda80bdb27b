import { touches } from './globs.js';

/** A part of a glob that stands for exactly one name. */
const ONE_NAME = /^(?!\.{1,2}$|.*\*\*)[\p{L}\d_.*?@ -]+$/u;

/** False only where it is certain that the glob matches nothing in the folder. */
function mayMatchIn(glob: string, folder: string[]): boolean {
  const parts = glob.replace(/^\.?\/+|\/+$/g, '').split('/');
  if (glob.includes('|')) return true;
  for (const [depth, name] of folder.entries()) {
    const part = parts[depth];
    if (part === undefined || !ONE_NAME.test(part)) return true;
    if (part !== name && !(/[*?]/.test(part) && touches([name], [part]))) return false;
  }
  return true;
}

/** How much of a folder a list of globs takes, as far as its path tells. With `some`, each file must be asked. */
export function reachIn(globs: readonly string[], folder: string): 'none' | 'some' | 'all' {
  const names = folder.split('/');
  const excludes = (glob: string): boolean => /^!(?!\()/.test(glob);
  const taking = globs.filter((glob) => !excludes(glob));
  if (taking.length > 0 && !taking.some((glob) => mayMatchIn(glob, names))) return 'none';
  const mayExclude = globs.some((glob) => excludes(glob) && mayMatchIn(glob.slice(1), names));
  return !mayExclude && touches([folder], taking) ? 'all' : 'some';
}
