import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GitFailure } from '../../git/git-failure.js';
import { gitText, runGit } from '../../git/start-git.js';
import { shortCommit, type TreeId } from '../../protocol/ids.js';
import { Refusal } from '../../protocol/refusal.js';
import { changedPaths } from './changed-paths.js';
import { checkManifest } from './manifest.js';
import { PATCH_FILE, type Packet } from './read-packet.js';

function patchRefusal(packet: Packet, { stderr }: GitFailure): Refusal {
  const cause = stderr
    .replace(/^(error|fatal): /gm, '')
    .split('\n')
    .slice(0, 4)
    .join('; ');
  return new Refusal('invalid-packet', `${PATCH_FILE} does not apply to ${shortCommit(packet.base)}: ${cause}.`, {
    next: `Write it from that base, with: git diff --binary --output=${PATCH_FILE} BASE`,
  });
}

/** Patches in an index of its own, so that neither the checkout's files nor its index are read or changed. */
async function patchedTree(gitDir: string, packet: Packet): Promise<TreeId> {
  const scratch = await mkdtemp(join(tmpdir(), 'landgate-packet-'));
  const options = {
    cwd: scratch,
    env: { GIT_INDEX_FILE: join(scratch, 'index'), GIT_WORK_TREE: scratch },
    config: { 'apply.ignoreWhitespace': 'no', 'core.ignoreCase': 'false', 'core.fsmonitor': 'false' },
  };
  try {
    await runGit(gitDir, ['read-tree', packet.base], options);
    await runGit(gitDir, ['apply', '--cached', '--whitespace=nowarn'], { ...options, input: packet.patch }).catch(
      (error) => Promise.reject(error instanceof GitFailure ? patchRefusal(packet, error) : error),
    );
    return (await gitText(gitDir, ['write-tree'], options)) as TreeId;
  } finally {
    await rm(scratch, { recursive: true });
  }
}

/** The tree that a packet makes of its base, once the manifest is found to match it, and the paths that differ. */
export async function applyPacket(gitDir: string, packet: Packet): Promise<{ tree: TreeId; paths: string[] }> {
  const tree = await patchedTree(gitDir, packet);
  const changed = await changedPaths(gitDir, packet.base, tree);
  checkManifest(packet.manifest, changed);
  return { tree, paths: changed.map(({ name }) => Buffer.from(name, 'latin1').toString()) };
}
