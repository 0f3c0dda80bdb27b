import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { listCommits } from '../../../src/git/reading/list-commits.js';
import { listFiles } from '../../../src/git/reading/list-files.js';
import { readDiff } from '../../../src/git/reading/read-diff.js';
import { readFile } from '../../../src/git/reading/read-file.js';
import { searchFiles } from '../../../src/git/reading/search-files.js';
import { operations } from '../../../src/protocol/operations/operations.js';

const READERS = {
  read_diff: readDiff,
  read_file: readFile,
  list_files: listFiles,
  search_files: searchFiles,
  list_commits: listCommits,
};

export const executable = (content) => ({ mode: '100755', content });
export const symlink = (content) => ({ mode: '120000', content });
export const gitlink = (commit) => ({ mode: '160000', commit });
export const numberedLines = (count, word = 'line') =>
  Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('');

const data = (content) => [`data ${Buffer.byteLength(content)}\n`, content, '\n'];

function fileCommand([name, file]) {
  const path = `"${[...Buffer.from(name)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')}"`;
  if (file === null) return [`D ${path}\n`];
  if (file.commit) return [`M ${file.mode} ${file.commit} ${path}\n`];
  return [`M ${file.mode ?? '100644'} inline ${path}\n`, ...data(file.content ?? file)];
}

/** A bare repository. Files are an object, or pairs where a name needs raw bytes; null deletes one. */
export function newHistory() {
  const gitDir = mkdtempSync(join(tmpdir(), 'landgate-reading-'));
  onTestFinished(() => rmSync(gitDir, { recursive: true }));
  const git = (args, input?) => execFileSync('git', ['--git-dir', gitDir, ...args], { input }).toString();
  git(['init', '--quiet', '--bare']);
  let count = 0;

  function commit(parents, files, message = 'A change') {
    const branch = `refs/heads/b${++count}`;
    const stream = [
      `commit ${branch}\ncommitter Ada <ada@example.com> ${1_700_000_000 + count} +0000\n`,
      ...data(message),
      ...parents.map((parent, index) => `${index === 0 ? 'from' : 'merge'} ${parent}\n`),
      ...(Array.isArray(files) ? files : Object.entries(files)).flatMap(fileCommand),
    ];
    git(['fast-import', '--quiet'], Buffer.concat(stream.map((piece) => Buffer.from(piece))));
    return git(['rev-parse', branch]).trim();
  }

  function round(base, commit, candidate = 'T-1/1') {
    const self = { candidate, base, commit };
    async function ask(name, { since, ...request }: any = {}) {
      const input = operations[name].input.parse({ candidate, ...request });
      return operations[name].output.parse(await READERS[name](gitDir, self, input, since));
    }
    /** Every page, each checked against its size. */
    async function pages(name, request) {
      const all: any[] = [];
      do {
        all.push(await ask(name, { ...request, cursor: all.at(-1)?.cursor }));
        expect(Buffer.byteLength(JSON.stringify(all.at(-1)))).toBeLessThanOrEqual(request.pageBytes);
      } while (all.at(-1).cursor !== null);
      return all;
    }
    return { ...self, ask, pages, git, gitDir };
  }

  return { commit, round };
}

export function roundOf(before, after) {
  const history = newHistory();
  const base = history.commit([], before);
  return history.round(base, history.commit([base], after));
}
