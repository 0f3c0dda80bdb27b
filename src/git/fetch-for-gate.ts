import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { findCommit } from './find-commits.js';
import { runGit } from './start-git.js';

export interface GateFetch {
  /** The worker's bare copy of the project. It is made if it is missing. */
  gitDir: string;
  remote: string;
  token: string;
  ref: string;
  commit: CommitId;
}

/** Keeps the latest run's history reachable, so that the next fetch brings only what is new. */
const LATEST = 'refs/heads/latest';

/** Brings in the commit of a gate run, with its history and the tags. The token is in no argument and no file. */
export async function fetchForGate(
  { gitDir, remote, token, ref, commit }: GateFetch,
  signal: AbortSignal,
): Promise<void> {
  mkdirSync(dirname(gitDir), { recursive: true });
  await runGit(gitDir, ['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
  const refspecs = [`+${ref}:${LATEST}`, '+refs/tags/*:refs/tags/*'];
  await runGit(gitDir, ['fetch', '--quiet', '--prune', '--no-write-fetch-head', '--', remote, ...refspecs], {
    config: { 'http.lowSpeedLimit': '1', 'http.lowSpeedTime': '120', 'http.followRedirects': 'false' },
    env: {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
      GIT_CONFIG_VALUE_0: `Authorization: Bearer ${token}`,
      GIT_SSL_CAINFO: process.env.GIT_SSL_CAINFO,
    },
    signal,
  });
  if ((await findCommit(gitDir, LATEST)) !== commit) throw new Error(`${ref} at ${remote} is not ${commit}.`);
}

/** Packs the copy and drops old commits, when git thinks it due. No run may be using it. */
export async function tidyCopy(gitDir: string): Promise<void> {
  await runGit(gitDir, ['gc', '--auto', '--quiet'], { config: { 'gc.auto': '6700', 'gc.autoDetach': 'false' } });
}
