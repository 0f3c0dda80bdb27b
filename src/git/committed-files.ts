import type { CommitId } from '../protocol/ids.js';
import { gitFields, gitLines, runGit } from './start-git.js';

/** No settings file is this large, and a candidate chooses the size of its own. */
const LARGEST_TEXT = 256 * 1024;

/** The files of a commit, for those who look for a few small ones among them. */
export interface CommittedFiles {
  paths: string[];
  /** The text of each of these, less those that are missing or too large. */
  read: (paths: string[]) => Promise<Map<string, string>>;
}

export async function committedFiles(gitDir: string, commit: CommitId): Promise<CommittedFiles> {
  const entries = await gitFields(gitDir, ['ls-tree', '-r', '-z', '--full-tree', commit]);
  const ids = new Map<string, string>();
  for (const entry of entries) {
    const tab = entry.indexOf('\t');
    ids.set(entry.slice(tab + 1), entry.slice(tab - 40, tab));
  }
  const asking = (paths: string[]): { input: string } => ({
    input: paths.map((path) => `${ids.get(path)}\n`).join(''),
  });

  async function read(wanted: string[]): Promise<Map<string, string>> {
    const present = wanted.filter((path) => ids.has(path));
    const sizes = await gitLines(gitDir, ['cat-file', '--buffer', '--batch-check=%(objectsize)'], asking(present));
    const small = present.filter((_, index) => Number(sizes[index]) <= LARGEST_TEXT);
    const { stdout } = await runGit(gitDir, ['cat-file', '--buffer', '--batch=%(objectsize)'], asking(small));
    let at = 0;
    return new Map(
      small.map((path) => {
        const start = stdout.indexOf('\n', at) + 1;
        const end = start + Number(stdout.toString('latin1', at, start));
        at = end + 1;
        return [path, new TextDecoder().decode(stdout.subarray(start, end))];
      }),
    );
  }
  return { paths: [...ids.keys()], read };
}
