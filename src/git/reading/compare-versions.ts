import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { GITLINK_MODE } from '../gitlinks.js';
import { gitLines, runGit } from '../start-git.js';
import type { Version } from './file-changes.js';

export interface Pair {
  before?: Version;
  after?: Version;
}

export interface Comparison {
  binary: boolean;
  /** In Latin-1, which keeps every byte. */
  hunks: string;
}

/** Input for mktree: one side of each pair, named by the pair's number. */
function numberedTree(pairs: Pair[], side: keyof Pair): string {
  const entries = pairs.map(({ [side]: version }, number) =>
    version
      ? `${version.mode} ${version.mode === GITLINK_MODE ? 'commit' : 'blob'} ${version.object}\t${number}\n`
      : '',
  );
  return `${entries.join('')}\n`;
}

async function diffNumberedTrees(gitDir: string, pairs: Pair[], asText: boolean): Promise<Buffer> {
  const objects = await mkdtemp(join(tmpdir(), 'landgate-diff-'));
  try {
    await mkdir(join(objects, 'info'));
    await writeFile(join(objects, 'info', 'alternates'), resolve(gitDir, 'objects'));
    const options = { env: { GIT_OBJECT_DIRECTORY: objects }, config: { 'core.fsync': 'none' } };
    const input = numberedTree(pairs, 'before') + numberedTree(pairs, 'after');
    const trees = await gitLines(gitDir, ['mktree', '--batch', '--missing'], { ...options, input });
    const args = ['diff-tree', '--patch', '--no-renames', '--ignore-submodules=none', ...(asText ? ['--text'] : [])];
    return (await runGit(gitDir, [...args, ...trees], options)).stdout;
  } finally {
    await rm(objects, { recursive: true });
  }
}

/**
 * Compares any pairs of versions with one diff, of two throwaway trees that hold them under numbers. Git never sees a
 * real name, so no attribute applies, and a page costs the same wherever it lies in the change.
 */
export async function compareVersions(gitDir: string, pairs: Pair[], asText: boolean): Promise<Map<Pair, Comparison>> {
  const comparisons = new Map<Pair, Comparison>();
  const patch = (await diffNumberedTrees(gitDir, pairs, asText)).toString('latin1');
  // Every line of content starts with a space, plus or minus, so none can pass for a header.
  for (const section of `\n${patch.slice(0, -1)}`.split('\ndiff --git a/').slice(1)) {
    const start = section.indexOf('\n@@ ');
    comparisons.set(pairs[Number.parseInt(section, 10)] as Pair, {
      binary: start < 0 && section.includes('\nBinary files '),
      hunks: start < 0 ? '' : `${section.slice(start + 1)}\n`,
    });
  }
  return comparisons;
}
