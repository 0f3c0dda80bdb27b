import { logLines } from './log-lines.js';

/** What a program said that it could not find. A `module` is Python's, whose search path no log shows. */
export interface Sought {
  name: string;
  kind: 'path' | 'module';
}

const MOST_NAMES = 200;
const LONGEST_LINE = 1000;

const COMPLAINT =
  /ENOENT|no such file|not found|does not exist|no rule to make|(cannot|can't|could not|couldn't|failed to|unable to) (find|open|read|resolve|load|stat)/i;

const path = (name: string): Sought[] => [{ name, kind: 'path' }];
const module = (name: string): Sought[] => [{ name: name.replace(/^\.+/, '').replaceAll('.', '/'), kind: 'module' }];

/** The first that fits a line is taken. */
const READINGS: [line: RegExp, sought: (first: string, second: string) => Sought[]][] = [
  [/No module named '?([\w.]+)/, module],
  [/cannot import name '(\w+)' from '([\w.]+)'/, (name, from) => module(`${from}.${name}`)],
  [/^npm (?:error|ERR!) +--workspace=(.+)/, path],
  [/(?:^npm (?:error|ERR!)|ERR_PNPM_FETCH).* https?:\S*\/([^\s/:]+)/, (name) => path(name.replace(/%2f/i, '/'))],
  [
    /`npm ci` command can only install with an existing/,
    () => ['package-lock.json', 'npm-shrinkwrap.json'].flatMap(path),
  ],
  [/ERR_PNPM_NO_LOCKFILE/, () => path('pnpm-lock.yaml')],
  [/no package named "([^"]+)" is present/, path],
  [/no makefile found/, () => ['Makefile', 'makefile', 'GNUmakefile'].flatMap(path)],
  [/: can't cd to (.+)/, path],
  // A shell says the same of a program that is not on the PATH, so only a name with a slash counts.
  [/: ([^:]*\/[^:]*): not found$/, path],
  [/: (?:cannot open )?([^:'"‘`]+): No such file/, path],
];

const QUOTED = /(?:^|[ (])['"‘`]([^'"’`]+)['"’`]/;

export function soughtIn(line: string): Sought[] {
  for (const [pattern, sought] of READINGS) {
    const [whole, first = '', second = ''] = pattern.exec(line) ?? [];
    if (whole) return sought(first, second);
  }
  const name = COMPLAINT.test(line) && QUOTED.exec(line)?.[1];
  return name ? path(name) : [];
}

/** What the last attempt at the last step in a log could not find, and whether it looked for a git repository. */
export async function soughtInLog(log: string): Promise<{ sought: Sought[]; wantsGit: boolean }> {
  const found = new Map<string, Sought>();
  let [wantsGit, isTeardown] = [false, false];
  for await (const lines of logLines(log)) {
    for (const line of lines) {
      if (/^landgate: step (?!.* exited with \d+$)/.test(line)) {
        found.clear();
        [wantsGit, isTeardown] = [false, false];
      }
      isTeardown ||= line.startsWith('landgate: teardown');
      if (isTeardown || line.startsWith('landgate: ') || found.size >= MOST_NAMES) continue;
      wantsGit ||= line.includes('fatal: not a git repository');
      for (const sought of soughtIn(line.slice(0, LONGEST_LINE))) found.set(sought.name, sought);
    }
  }
  return { sought: [...found.values()], wantsGit };
}
