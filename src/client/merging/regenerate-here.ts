import { mkdir, open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkOutForGate } from '../../git/gate-checkout.js';
import { keepRegenerated } from '../../git/merging/keep-regenerated.js';
import { withScratchFolder } from '../../git/merging/scratch-index.js';
import { gitText } from '../../git/start-git.js';
import { defaultHome, homeAt } from '../../protocol/home.js';
import type { CommitId, TreeId } from '../../protocol/ids.js';
import type { Confinement } from '../../protocol/merges.js';
import type { RegenerateRule } from '../../protocol/settings/merge-settings.js';
import { landgateFolders } from '../../sandbox/mounts.js';
import { runSandboxed } from '../../sandbox/run-sandboxed.js';
import { runUnsandboxed } from '../../sandbox/run-unsandboxed.js';
import { findToolchain, furnishHome } from '../../sandbox/toolchain/toolchain.js';
import type { Checkout } from '../checkout-identity.js';

/** As in a gate run, so that a command which writes its own path gives the same file. */
const INSIDE = { checkout: '/landgate/checkout', home: '/landgate/home', objects: '/landgate/objects' };
const SHOWN_OUTPUT = 1000;
const IDENTITY = { 'user.name': 'Landgate', 'user.email': 'landgate@localhost' };

interface Commands {
  /** The merged tree, with the tip's version of the files that conflicted. */
  tree: TreeId;
  into: string;
  tip: CommitId;
  rules: RegenerateRule[];
  confinement: Confinement;
}

/**
 * Runs the commands on a copy of the merged tree, confined as the branch's gate confines a step. They see neither the
 * checkout nor the caller's token. Gives the tree with their files, or rejects with why there is none.
 */
export function regenerateHere({ root, gitDir, commonDir }: Checkout, commands: Commands): Promise<TreeId> {
  const { tree, into, tip, rules, confinement } = commands;
  return withScratchFolder(async (folder) => {
    const host = {
      checkout: join(folder, 'checkout'),
      home: join(folder, 'home'),
      objects: join(commonDir, 'objects'),
    };
    const seen = confinement.sandbox === 'bwrap' ? INSIDE : host;
    await Promise.all([mkdir(host.checkout), mkdir(host.home)]);
    const commit = await gitText(gitDir, ['commit-tree', '--no-gpg-sign', '-p', tip, '-m', 'Merge', tree], {
      config: IDENTITY,
    });
    const place = { folder: host.checkout, objects: seen.objects };
    await checkOutForGate({ gitDir, commit: commit as CommitId, branch: into, base: tip, ...place });
    const toolchain = findToolchain(process.env, seen);
    furnishHome(host.home, toolchain);
    const sandbox = {
      reads: toolchain.paths,
      hides: [root, commonDir, ...landgateFolders(homeAt(defaultHome()))],
      binds: [
        { from: host.checkout, to: INSIDE.checkout, writable: true },
        { from: host.home, to: INSIDE.home, writable: true },
        { from: host.objects, to: INSIDE.objects },
      ],
      network: confinement.network,
    };
    const env = { ...toolchain.env, CI: 'true', HOME: seen.home, TMPDIR: '/tmp', ...confinement.env };
    const signal = AbortSignal.timeout(confinement.timeoutSeconds * 1000);

    for (const { run } of rules) {
      const log = await open(join(folder, 'output'), 'w');
      const command = { argv: ['/bin/sh', '-c', run], cwd: seen.checkout, env, output: log.fd, signal };
      const running = confinement.sandbox === 'bwrap' ? runSandboxed(sandbox, command) : runUnsandboxed(command);
      const status = await running.finally(() => log.close());
      if (signal.aborted) throw new Error(`It ran past its limit of ${confinement.timeoutSeconds} s.`);
      if (status === 0) continue;
      const output = (await readFile(join(folder, 'output'))).subarray(-SHOWN_OUTPUT).toString().trim();
      throw new Error(`It exited with ${status}${output ? `: ${output}` : '.'}`);
    }
    return keepRegenerated(gitDir, tree, host.checkout, rules);
  });
}
