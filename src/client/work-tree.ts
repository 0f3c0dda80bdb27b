import { simpleGit } from 'simple-git';
import { gitlinkInTree, submoduleRefusal } from '../git/gitlinks.js';
import { GitFailure } from '../git/git-failure.js';
import type { CommitId } from '../protocol/ids.js';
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

export interface ClientGitOptions {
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

  /** Git's output without its final newline. */
  async git(args: string[], { config, secretConfig = {}, answers = [] }: ClientGitOptions = {}): Promise<string> {
    const secrets = Object.entries(secretConfig).map(([key, value], n) => ({ key, value, name: `LANDGATE_GIT_${n}` }));
    const inherited = Object.entries(process.env).filter(
      ([name]) => !name.startsWith('GIT_') || KEPT_GIT_VARIABLES.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      ...Object.fromEntries(secrets.map(({ name, value }) => [name, value])),
      GIT_TERMINAL_PROMPT: '0',
      // Submit uploads by itself. The pre-push hook of git-lfs would aim at the service, which has no store.
      GIT_LFS_SKIP_PUSH: '1',
      LANGUAGE: 'en',
    };
    const settings = { ...NEVER_RECURSE, ...(!this.runHooks && { 'core.hooksPath': '/dev/null' }), ...config };
    let failure: GitFailure | undefined;
    const output = await simpleGit({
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
        if (!answers.includes(exitCode)) failure = new GitFailure(args[0], said.trim(), exitCode);
        return undefined;
      },
    })
      .env(env)
      .raw([...secrets.map(({ key, name }) => `--config-env=${key}=${name}`), ...args]);
    if (failure) throw failure;
    return output.replace(/\n$/, '');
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

  /** Paths that differ from HEAD. Ignored files do not count. */
  async changedPaths(untracked: 'normal' | 'no' = 'normal'): Promise<string[]> {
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

  /** Runs a checkout or a merge, which git stops before it overwrites a file that it does not track. */
  async changeFiles(args: string[], options?: ClientGitOptions): Promise<void> {
    try {
      await this.git(args, options);
    } catch (error) {
      if (!(error instanceof GitFailure && /would be (overwritten|removed)|would lose/.test(error.stderr))) throw error;
      const paths = error.stderr.split('\n').flatMap((line) => (line.startsWith('\t') ? [line.slice(1)] : []));
      throw new Refusal('workspace-dirty', `Git would overwrite ${listPaths(paths)} in ${this.checkout.root}.`, {
        paths,
      });
    }
  }
}
