import { execFile } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** File contents by path; null deletes the file. */
export type Files = Record<string, string | Buffer | null>;

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_AUTHOR_NAME: 'Author',
  GIT_AUTHOR_EMAIL: 'author@example.test',
  GIT_COMMITTER_NAME: 'Author',
  GIT_COMMITTER_EMAIL: 'author@example.test',
  // Otherwise each commit and fetch starts one more git.
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'maintenance.auto',
  GIT_CONFIG_VALUE_0: 'false',
};

function run(cwd: string, program: string, args: string[]): Promise<{ ok: boolean; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...GIT_ENV }, maxBuffer: 2 ** 28 };
    execFile(program, args, options, (error, stdout, stderr) => resolve({ ok: !error, stdout, stderr })).stdin?.end();
  });
}

export const COMMIT_ALL = 'git add --all && git commit --quiet --allow-empty -m "$1"';

/** The real git client, in one folder. It is asynchronous because the service runs in the same process. */
export class Checkout {
  constructor(readonly folder: string) {}

  attempt(...args: string[]) {
    return run(this.folder, 'git', args);
  }

  /** Several commands for one fork of this process, which costs more than a short git does. `args` are $1 and up. */
  async script(script: string, ...args: string[]) {
    const { ok, stdout, stderr } = await run(this.folder, '/bin/sh', ['-c', script, 'sh', ...args]);
    if (!ok) throw new Error(`${script} (${args.join(', ')}): ${stderr}`);
    return stdout.trim();
  }

  async git(...args: string[]) {
    const { ok, stdout, stderr } = await this.attempt(...args);
    if (!ok) throw new Error(`git ${args.join(' ')}: ${stderr}`);
    return stdout.trim();
  }

  write(files: Files) {
    for (const [path, content] of Object.entries(files)) {
      const file = join(this.folder, path);
      mkdirSync(dirname(file), { recursive: true });
      if (content === null) rmSync(file);
      else writeFileSync(file, content);
    }
  }

  async commit(files: Files, message = messageFor(files)) {
    this.write(files);
    return this.script(`${COMMIT_ALL} && git rev-parse HEAD`, message);
  }
}

export function messageFor(files: Files) {
  return `Change ${Object.keys(files).slice(0, 3).join(', ')}`;
}

export async function makeSource(folder: string, files: Files = { 'README.md': 'app\n' }, branch = 'main') {
  mkdirSync(folder, { recursive: true });
  const source = new Checkout(folder);
  source.write(files);
  await source.script(`git init --quiet --initial-branch "$2" && ${COMMIT_ALL}`, 'Start', branch);
  return source;
}
