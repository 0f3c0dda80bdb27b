import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { runGit } from '../../src/git/start-git.js';

const FILES_PER_FOLDER = 50;

function pathOf(file: number): string {
  const folder = Math.floor(file / FILES_PER_FOLDER);
  return `src/${Math.floor(folder / FILES_PER_FOLDER)}/${folder}/${file}.txt`;
}

function fileEntry(file: number, edition: string): string {
  const text = Array.from({ length: 40 }, (_, line) => `line ${line} of file ${file}\n`).join('');
  return `M 644 inline ${pathOf(file)}\ndata <<END\n${text}${edition}\nEND\n`;
}

function commitHeader(branch: string, message: string): string {
  const who = 'Coder <coder@example.com> 1700000000 +0000';
  return `commit refs/heads/${branch}\ncommitter ${who}\ndata <<END\n${message}\nEND\n`;
}

/** A bare repository that stands for an author's clone: `main` has the files, and each branch changes one of them. */
export class Sample {
  private constructor(
    readonly gitDir: string,
    readonly files: number,
  ) {}

  static async make(folder: string, files: number): Promise<Sample> {
    const gitDir = join(mkdtempSync(join(folder, 'sample-')), 'app.git');
    mkdirSync(gitDir);
    await runGit(gitDir, ['init', '--bare', '--initial-branch=main']);
    const entries = Array.from({ length: files }, (_, file) => fileEntry(file, 'first'));
    await runGit(gitDir, ['fast-import'], { input: commitHeader('main', 'Start') + entries.join('') });
    return new Sample(gitDir, files);
  }

  /** Makes `PREFIX/N` for each N from `first`. Numbers that differ by less than `files` change different files. */
  async addBranches(prefix: string, count: number, first = 0): Promise<string[]> {
    const branches = Array.from({ length: count }, (_, index) => `${prefix}/${first + index}`);
    const commits = branches.map((branch, index) => {
      const file = this.#fileOf(first + index);
      return `${commitHeader(branch, `Edit for ${branch}`)}from refs/heads/main^0\n${fileEntry(file, branch)}\n`;
    });
    await runGit(this.gitDir, ['fast-import'], { input: commits.join('') });
    return branches;
  }

  /** The path that the branch with this number changes. */
  changedBy(number: number): string {
    return pathOf(this.#fileOf(number));
  }

  async deleteBranches(branches: string[]): Promise<void> {
    await runGit(this.gitDir, ['branch', '--quiet', '-D', ...branches]);
  }

  async push(remote: string, ...refspecs: string[]): Promise<void> {
    await runGit(this.gitDir, ['push', '--quiet', remote, ...refspecs]);
  }

  /** A bare copy, made as a server would get it. */
  async copyTo(gitDir: string): Promise<string> {
    mkdirSync(gitDir, { recursive: true });
    await runGit(gitDir, ['init', '--bare', '--initial-branch=main']);
    await this.push(gitDir, 'refs/heads/*');
    return gitDir;
  }

  /** A stride that shares no factor with the file count spreads the changes over the folders. */
  #fileOf(number: number): number {
    return (number * 37) % this.files;
  }
}
