import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { type Checkout, scratchFolder, type Team } from '../../support/team.js';

/** Contents by path. Null deletes the file, and `{ link }` makes a symbolic link. */
export type Entries = Record<string, string | null | { link: string }>;

export interface Details {
  message?: string;
  author?: string;
}

/** Writes commits with no work tree, so they may hold what no file system takes. Returns the last. */
export async function commitsOn(repository: Checkout, parent: string, ...commits: [Entries, Details?][]) {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const change = ([path, entry]: [string, Entries[string]]) => {
    if (entry === null) return `D ${path}\n`;
    return typeof entry === 'string'
      ? `M 100644 inline ${path}\n${data(entry)}`
      : `M 120000 inline ${path}\n${data(entry.link)}`;
  };
  const from = await repository.git('rev-parse', parent);
  const stream = commits.map(
    ([entries, { message = 'Change', author = 'Author <author@example.test>' } = {}], index) => {
      const head = `commit refs/heads/written\ncommitter ${author} 1700000000 +0000\n${data(message)}`;
      return [head, index === 0 ? `from ${from}\n` : '', ...Object.entries(entries).map(change)].join('');
    },
  );
  execFileSync('git', ['fast-import', '--quiet', '--force'], { cwd: repository.folder, input: stream.join('') });
  return repository.git('rev-parse', 'written');
}

/** Pushes a commit of the team's source repository to the branch, as coder, and submits it. */
export async function submitCommit(team: Team, branch: string, commit: string) {
  await team.source.git('push', '--quiet', '--force', await team.remote('coder'), `${commit}:refs/heads/${branch}`);
  return { ...(await team.coder.request_review({ project: 'app', branch })), branch };
}

/** Submits one commit on the project's first. */
export async function submitEntries(team: Team, branch: string, entries: Entries, details?: Details) {
  return submitCommit(team, branch, await commitsOn(team.source, 'main', [entries, details]));
}

export async function filesOn(team: Team) {
  return (await team.bare.git('ls-tree', '-r', '-z', '--name-only', 'main')).split('\0').filter(Boolean);
}

/** Puts a `git` on PATH that runs these lines of shell, and then the real one. */
export function beforeEachGit(lines: string) {
  const folder = scratchFolder();
  const real = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  writeFileSync(join(folder, 'git'), `#!/bin/sh\n${lines}\nexec '${real}' "$@"\n`, { mode: 0o755 });
  vi.stubEnv('PATH', `${folder}${delimiter}${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
}

/** When a kept process is started depends on the clock, so those are left out. */
const KEPT = ['cat-file', 'diff-tree', 'hash-object', 'merge-tree', 'update-ref'];

/** Gives a function that lists the git commands that were started during some work. */
export function watchGit(leftOut = KEPT) {
  const log = join(scratchFolder(), 'commands');
  beforeEachGit(`(while [ "$1" = -c ]; do shift 2; done; echo "$1" >> '${log}')`);
  return async (work: () => Promise<unknown>) => {
    writeFileSync(log, '');
    await work();
    const commands = readFileSync(log, 'utf8').split('\n');
    return commands.filter((command) => command && !leftOut.includes(command)).sort();
  };
}
