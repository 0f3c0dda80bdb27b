import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type BranchSummary, type SimpleGit, simpleGit } from 'simple-git';
import { gitlinkInTree, submoduleRefusal } from '../git/gitlinks.js';
import { GitFailure } from '../git/git-failure.js';
import { type CommitId, shortCommit } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { type Checkout, checkoutsAround } from './checkout-identity.js';

/** Whatever the user's git config says. */
export const NEVER_RECURSE = {
  'submodule.recurse': 'false',
  'fetch.recurseSubmodules': 'false',
  'push.recurseSubmodules': 'no',
};

/** The user's settings count. Variables such as GIT_DIR, which would aim git at another repository, do not. */
const KEPT_GIT_VARIABLES =
  /^GIT_(AUTHOR_|COMMITTER_|SSL_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)$|EXEC_PATH$|LFS_SKIP_SMUDGE$)/;
const SHOWN_PATHS = 10;

interface ClientGitOptions {
  config?: Record<string, string>;
  /** Settings that must not show in the list of processes. */
  secretConfig?: Record<string, string>;
  /** Exit statuses, besides 0, that are answers and not failures. */
  answers?: number[];
}

export function listPaths(paths: string[]): string {
  const more = paths.length - SHOWN_PATHS;
  return paths.slice(0, SHOWN_PATHS).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

/** Git in a caller's own checkout. */
export class WorkTree {
  readonly checkout: Checkout;
  private readonly runHooks: boolean;

  /** Hooks are off unless asked for: they may lie in the work tree, where a sandboxed agent can write them. */
  constructor(checkout: Checkout, runHooks = false) {
    this.checkout = checkout;
    this.runHooks = runHooks;
  }

  static around(folder: string, runHooks?: boolean): WorkTree {
    const [checkout] = checkoutsAround(folder);
    if (checkout) return new WorkTree(checkout, runHooks);
    throw new Refusal('invalid-request', `${folder} is not in a git checkout.`, {
      next: 'Go to your checkout, or run: landgate workspace open PROJECT',
    });
  }

  /** Has simple-git run one command, which a failure calls `command`. */
  async run<Result>(
    command: string,
    use: (git: SimpleGit) => Promise<Result>,
    { config, env: more, answers = [] }: Omit<ClientGitOptions, 'secretConfig'> & { env?: Record<string, string> } = {},
  ): Promise<Result> {
    const inherited = Object.entries(process.env).filter(
      ([name]) => !name.startsWith('GIT_') || KEPT_GIT_VARIABLES.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      ...more,
      GIT_TERMINAL_PROMPT: '0',
      // Submit uploads by itself. The pre-push hook of git-lfs would aim at the service, which has no store.
      GIT_LFS_SKIP_PUSH: '1',
      LANGUAGE: 'en',
    };
    const settings = { ...NEVER_RECURSE, ...(!this.runHooks && { 'core.hooksPath': '/dev/null' }), ...config };
    let failure: GitFailure | undefined;
    const git = simpleGit({
      baseDir: this.checkout.root,
      config: Object.entries(settings).map(([key, value]) => `${key}=${value}`),
      allowConfig: ['*'],
      allowEnvironment: Object.keys(env),
      unsafe: { allowAbbreviatedOptions: true },
      // A delay after the exit could cut the output short, and its timer would keep the command from ending.
      completion: { onClose: true, onExit: false },
      // By itself simple-git takes a failure that prints nothing for success.
      errors: (error, { exitCode, stdErr, stdOut }) => {
        if (exitCode === 0) return error;
        const said = Buffer.concat([...stdErr, ...stdOut]).toString();
        if (!answers.includes(exitCode)) failure = new GitFailure(command, said.trim(), exitCode);
        return undefined;
      },
    });
    const result = await use(git.env(env)).catch((error: unknown) => {
      throw failure ?? error;
    });
    if (failure) throw failure;
    return result;
  }

  /** Git's output without its final newline, for plumbing and for output that names paths. */
  async git(args: string[], { secretConfig = {}, ...options }: ClientGitOptions = {}): Promise<string> {
    const secrets = Object.entries(secretConfig).map(([key, value], n) => ({ key, value, name: `LANDGATE_GIT_${n}` }));
    const env = Object.fromEntries(secrets.map(({ name, value }) => [name, value]));
    const all = [...secrets.map(({ key, name }) => `--config-env=${key}=${name}`), ...args];
    return (await this.run(args[0] ?? '', (git) => git.raw(all), { ...options, env })).replace(/\n$/, '');
  }

  /** The fields of a command that was given `-z`. */
  async fields(args: string[], options?: ClientGitOptions): Promise<string[]> {
    return (await this.git(args, options)).split('\0').filter(Boolean);
  }

  async commitAt(revision: string): Promise<CommitId | undefined> {
    const commit = await this.git(['rev-parse', '--verify', '--quiet', `${revision}^{commit}`], { answers: [1] });
    return commit ? (commit as CommitId) : undefined;
  }

  /** Undefined on a detached HEAD. */
  async branch(): Promise<string | undefined> {
    const ref = await this.git(['symbolic-ref', '--quiet', 'HEAD'], { answers: [1] });
    return ref ? ref.replace(/^refs\/heads\//, '') : undefined;
  }

  localBranches(): Promise<BranchSummary> {
    return this.run('branch', (git) => git.branch(['--no-color']));
  }

  /** Whether a commit is in a revision's history. One that this checkout lacks is not. */
  async holds(revision: string, commit: string): Promise<boolean> {
    const wanted = await this.commitAt(commit);
    return !!wanted && (await this.git(['merge-base', revision, wanted], { answers: [1] })) === wanted;
  }

  /** Paths that differ from HEAD. Ignored files do not count. The status parser of simple-git would trim their names. */
  async changedPaths(untracked: 'all' | 'normal' | 'no' = 'normal'): Promise<string[]> {
    const flags = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty', `--untracked-files=${untracked}`];
    return (await this.fields(['status', ...flags])).map((entry) => entry.slice(3));
  }

  conflictedPaths(): Promise<string[]> {
    return this.fields(['diff', '--name-only', '-z', '--diff-filter=U']).then((paths) => [...new Set(paths)]);
  }

  async refuseChanges(untracked: 'normal' | 'no', next?: string): Promise<void> {
    const paths = await this.changedPaths(untracked);
    if (paths.length === 0) return;
    const message = `${this.checkout.root} has uncommitted changes: ${listPaths(paths)}.`;
    throw new Refusal('workspace-dirty', message, { paths, next });
  }

  async refuseGitlinks(commit: CommitId): Promise<void> {
    const gitlink = await gitlinkInTree(this.checkout.gitDir, commit);
    if (gitlink) throw submoduleRefusal(gitlink, 'Landgate checks out no tree that holds one. Remove it there first.');
  }

  /** Comes before HEAD is moved. */
  async refuseLosingCommits(): Promise<void> {
    const head = await this.commitAt('HEAD');
    if (!head || (await this.git(['for-each-ref', '--count=1', `--contains=${head}`]))) return;
    throw new Refusal('workspace-dirty', `Commit ${shortCommit(head)} in ${this.checkout.root} is on no branch.`, {
      next: 'Keep it first, with: git branch NAME',
    });
  }

  /** A merge or a rebase overwrites ignored files without a word, and those are often the ones with no other copy. */
  async refuseOverwritingIgnored(commit: CommitId, since?: CommitId): Promise<void> {
    const range = since ? `${since}..${commit}` : `HEAD...${commit}`;
    const [added, ignored] = await Promise.all([
      this.fields(['diff', '--name-only', '-z', '--no-renames', '--diff-filter=A', range, '--']),
      this.fields(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
    ]);
    const isIgnored = (path: string): boolean =>
      ignored.some((entry) => (entry.endsWith('/') ? path.startsWith(entry) : path === entry));
    const paths = added.filter((path) => isIgnored(path) && existsSync(join(this.checkout.root, path)));
    if (paths.length === 0) return;
    throw new Refusal('workspace-dirty', `${shortCommit(commit)} would overwrite ${listPaths(paths)}.`, { paths });
  }

  /** Runs a checkout, a merge or a rebase, which git stops before it overwrites what is not committed. */
  async changeFiles(
    command: string,
    use: (git: SimpleGit) => Promise<unknown>,
    options?: Pick<ClientGitOptions, 'config'>,
  ): Promise<void> {
    try {
      await this.run(command, use, options);
    } catch (error) {
      if (!(error instanceof GitFailure && /would be (overwritten|removed)|would lose/.test(error.stderr))) throw error;
      const paths = error.stderr.split('\n').flatMap((line) => (line.startsWith('\t') ? [line.slice(1)] : []));
      throw new Refusal('workspace-dirty', `Git would overwrite ${listPaths(paths)} in ${this.checkout.root}.`, {
        paths,
      });
    }
  }
}
