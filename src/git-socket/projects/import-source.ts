import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { findCommit } from '../../git/find-commits.js';
import { accessProblem, trusting } from '../../git/foreign-repository.js';
import { cloneForge } from '../../git/forge/clone-forge.js';
import { GitFailure } from '../../git/git-failure.js';
import { readSource } from '../../git/source-git.js';
import { gitLines, gitText, runGit } from '../../git/start-git.js';
import { branchRef } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { headBranch } from './protection.js';

export const USUAL_DEFAULTS = ['main', 'master', 'trunk'];

export function withoutCredentials(text: string): string {
  return text.replace(/(\w+:\/\/)[^/\s]*@/g, '$1');
}

function importFailed(from: string, cause: string, next?: string): Refusal {
  return new Refusal('import-failed', withoutCredentials(`${from} could not be imported: ${cause}`), { next });
}

function complaintOf(error: Error): string {
  const said = (error instanceof GitFailure ? error.stderr : error.message).trim().split(/[\r\n]/);
  return said.filter((line) => /^(fatal|error)/.test(line)).join(' ') || said.join(' ');
}

/** The branch that `origin/HEAD` names in a source that is itself a clone. It is imported if only the remote has it. */
async function originDefault(from: string, gitDir: string): Promise<string | undefined> {
  const symrefs = await readSource(gitDir, from, ['ls-remote', '--symref', '--', from, 'refs/remotes/origin/HEAD']);
  const branch = /^ref: refs\/remotes\/origin\/(\S+)\trefs\/remotes\/origin\/HEAD$/m.exec(symrefs)?.[1];
  if (branch && !(await findCommit(gitDir, branchRef(branch)))) {
    const refspec = `refs/remotes/origin/${branch}:${branchRef(branch)}`;
    await runGit(gitDir, trusting(from, ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', from, refspec]));
  }
  return branch;
}

/** Clones the source's branches and tags into a new bare repository, and returns its default branch. */
export async function importSource(from: string, gitDir: string, credentialFile?: string): Promise<string> {
  const local = isAbsolute(from) || from.startsWith('file://');
  if (!local && !/^(?:(?:https?|ssh|git):\/\/|[\w.@][\w.@-]*:[^:])/.test(from))
    throw importFailed(from, 'it is neither a URL nor an absolute path.');
  const clone = ['clone', '--bare', '--no-local', '--no-recurse-submodules', '--origin=origin', '--progress'];
  try {
    if (credentialFile) await cloneForge({ url: from, credentialFile }, gitDir);
    else await readSource(gitDir, from, [...clone, '--', from, gitDir]);
  } catch (error) {
    throw importFailed(from, accessProblem(from, clone) ?? complaintOf(error as Error));
  }
  // The remote's URL may hold a credential.
  await runGit(gitDir, ['config', '--local', '--remove-section', 'remote.origin']);
  if (existsSync(join(gitDir, 'shallow')))
    throw importFailed(from, 'it is a shallow clone.', 'Run there: git fetch --unshallow');
  if ((await gitText(gitDir, ['rev-parse', '--show-object-format'])) !== 'sha1') {
    throw importFailed(from, 'it names objects by SHA-256.', 'Import a SHA-1 repository.');
  }
  const head = (local && (await originDefault(from, gitDir))) || (await headBranch(gitDir));
  const branches = await gitLines(gitDir, ['for-each-ref', '--format=%(refname:strip=2)', 'refs/heads']);
  if (branches.length === 0 || branches.includes(head)) return head;
  // The source's HEAD is detached, or names a branch that was never made.
  return USUAL_DEFAULTS.find((name) => branches.includes(name)) ?? (branches[0] as string);
}
