import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { CommitId } from '../protocol/ids.js';
import { Refusal } from '../protocol/refusal.js';
import { unexplained } from '../protocol/verification.js';
import { findCommit } from './find-commits.js';
import { GitFailure } from './git-failure.js';
import { firstParents } from './landing-trailers.js';
import { isAncestor } from './refs.js';
import { gitLines, gitText } from './start-git.js';

const PUBLIC_KEY = /(?:ssh|ecdsa|sk)-[\w@.-]+ AAAA[\w+/=]+/g;

export interface CloneQuestion {
  folder: string;
  /** Files that hold public keys. */
  keys: string[];
  /** Default: the one that is checked out. */
  branch?: string;
  /** One key signs for all of a service's projects. Default: that of the earliest signed landing that is checked. */
  project?: string;
  /** A commit that was verified before. The branch must still have it, and only what follows it is checked. */
  since?: string;
}

export interface VerifiedClone {
  ok: true;
  /** None if no landing was checked. */
  project: string | null;
  branch: string;
  tip: CommitId;
  landings: number;
  /** The trail's head as the latest signed landing has it. */
  head: string | null;
  /** Runs of first-parent commits that are not signed landings. The signed landing after each was built on it. */
  unsigned: { first: CommitId; last: CommitId; commits: number }[];
}

async function publicKeysIn(file: string): Promise<string[]> {
  const text = await readFile(file, 'utf8').catch((error: Error) => {
    throw new Refusal('invalid-request', `The key cannot be read: ${error.message}.`);
  });
  const keys = text.match(PUBLIC_KEY);
  if (keys) return keys;
  throw new Refusal('invalid-request', `${file} holds no SSH public key.`, {
    next: 'Whoever runs the service gets it with: landgate signing show',
  });
}

/** Those of the commits that one of the keys signed. The clone's own settings have no say in it. */
async function signedAmong(gitDir: string, commits: CommitId[], keys: string[]): Promise<Set<string>> {
  if (commits.length === 0) return new Set();
  const folder = await mkdtemp(join(tmpdir(), 'landgate-signers-'));
  try {
    const signers = join(folder, 'allowed');
    await writeFile(signers, keys.map((key) => `landgate ${key}\n`).join(''));
    const config = {
      'gpg.ssh.allowedSignersFile': signers,
      'gpg.ssh.program': 'ssh-keygen',
      'gpg.openpgp.program': 'false',
      'gpg.x509.program': 'false',
      'log.showSignature': 'false',
    };
    const args = ['log', '--no-walk=unsorted', '--format=%G? %H', '--stdin'];
    const lines = await gitLines(gitDir, args, { config, env: { TMPDIR: folder }, input: `${commits.join('\n')}\n` });
    return new Set(lines.filter((line) => line.startsWith('G ')).map((line) => line.slice(2)));
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function findBranch(gitDir: string, { folder, branch: given }: CloneQuestion): Promise<[string, CommitId]> {
  const head = await gitText(gitDir, ['symbolic-ref', '--quiet', 'HEAD'], { answers: [1] }).catch((error: unknown) => {
    if (!(error instanceof GitFailure)) throw error;
    throw new Refusal('invalid-request', `${folder} is not the top folder of a git repository.`);
  });
  const branch = given ?? head.replace('refs/heads/', '');
  const next = 'Name a protected branch with --branch.';
  if (!branch) throw new Refusal('invalid-request', `${folder} has no branch checked out.`, { next });
  const tip =
    (await findCommit(gitDir, `refs/heads/${branch}`)) ?? (await findCommit(gitDir, `refs/remotes/origin/${branch}`));
  if (!tip) throw new Refusal('not-found', `${folder} has no branch ${branch}.`, { next });
  return [branch, tip];
}

/**
 * Checks a branch of any clone, with public keys alone. The service signs a landing only on top of the recorded tip, so
 * the latest one vouches for all that lies under it, and nothing vouches for a commit above it.
 */
export async function verifyClone(question: CloneQuestion): Promise<VerifiedClone> {
  const keys = (await Promise.all(question.keys.map(publicKeysIn))).flat();
  const inner = resolve(question.folder, '.git');
  const gitDir = existsSync(inner) ? inner : resolve(question.folder);
  const [branch, tip] = await findBranch(gitDir, question);
  const fault: (commit: CommitId, message: string) => never = (commit, message) =>
    unexplained('signature', message, { branch, commit, next: "Compare it with the service's: landgate verify" });

  const since = question.since === undefined ? null : await findCommit(gitDir, question.since);
  if (since === undefined || (since && !(await isAncestor(gitDir, since, tip)))) {
    fault(tip, `${branch} does not have ${question.since}: it is behind, or was moved back or rewritten.`);
  }
  const commits = await firstParents(gitDir, tip, since);
  const claiming = commits.filter(({ trail }) => trail).map(({ commit }) => commit);
  const signed = await signedAmong(gitDir, claiming, keys);

  const place = commits.findLastIndex(({ commit }) => signed.has(commit));
  const [latest, stray] = [commits[place], commits[place + 1]];
  if (stray && !latest && !since) fault(tip, `No commit of ${branch} is a landing that this key signed.`);
  if (stray) fault(stray.commit, `${stray.commit} is on ${branch}, and is not a landing that this key signed.`);
  const earliest = commits.find(({ commit }) => signed.has(commit));
  const project = earliest ? (question.project ?? earliest.branch.slice(0, earliest.branch.indexOf(':'))) : null;
  if (latest && latest.branch !== `${project}:${branch}`) {
    fault(tip, `${tip} is the tip of ${branch} of ${project}, but was signed as a landing on ${latest.branch}.`);
  }

  // The earlier commits of a rebase are a part of the landing whose last commit counts them.
  const landed = new Set(
    commits.flatMap(({ commit, count }, at) =>
      signed.has(commit) ? commits.slice(Math.max(at + 1 - count, 0), at + 1) : [],
    ),
  );
  const unsigned: VerifiedClone['unsigned'] = [];
  for (const { commit, parents } of commits.filter((entry) => !landed.has(entry))) {
    const run = unsigned.at(-1);
    if (run && run.last === parents[0]) Object.assign(run, { last: commit, commits: run.commits + 1 });
    else unsigned.push({ first: commit, last: commit, commits: 1 });
  }
  return { ok: true, project, branch, tip, landings: signed.size, head: latest?.trail ?? null, unsigned };
}
