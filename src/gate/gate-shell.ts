import { join } from 'node:path';
import { checkOutForGate } from '../git/gate-checkout.js';
import type { Home } from '../protocol/home.js';
import { landgateFolders, type Sandbox } from '../sandbox/mounts.js';
import { runSandboxed } from '../sandbox/run-sandboxed.js';
import { runUnsandboxed } from '../sandbox/run-unsandboxed.js';
import { findToolchain, furnishHome } from '../sandbox/toolchain/toolchain.js';
import type { GateJob } from './gate-job.js';
import type { LogWriter } from './log-writer.js';
import { makeOutputPipe, withOutput } from './output-pipe.js';
import { type GateInputs, secretFiles } from './run-inputs.js';
import type { Scratch } from './scratch.js';

/** The same in every run, since build caches are keyed by path. */
const INSIDE = { checkout: '/landgate/checkout', home: '/landgate/home', objects: '/landgate/objects' };

/** Runs one of the gate's commands in the run's checkout, and resolves with its exit status. */
export type GateShell = (script: string, env: Record<string, string>, signal: AbortSignal) => Promise<number>;

/** Checks the commit out, and makes what else a shell needs in the scratch. */
export async function fillScratch(job: GateJob, scratch: Scratch): Promise<void> {
  await Promise.all([
    checkOutForGate({ ...job, folder: scratch.checkout, objects: placesSeen(job, scratch).objects }),
    makeOutputPipe(pipeIn(scratch)),
  ]);
}

/** The way to run commands in a scratch that is filled, and has its caches. */
export function shellIn(home: Home, job: GateJob, inputs: GateInputs, scratch: Scratch, log: LogWriter): GateShell {
  const seen = placesSeen(job, scratch);
  const toolchain = findToolchain(process.env, seen);
  furnishHome(scratch.home, toolchain);
  const sandbox: Sandbox = {
    reads: [...toolchain.paths, ...inputs.readPaths],
    hides: [...landgateFolders(home), ...secretFiles(job.gate)],
    binds: [
      { from: scratch.checkout, to: INSIDE.checkout, writable: true },
      { from: scratch.home, to: INSIDE.home, writable: true },
      { from: join(job.gitDir, 'objects'), to: INSIDE.objects },
    ],
    tmp: scratch.tmp,
    network: job.gate.network,
  };
  // Without a sandbox this /tmp is the host's: a path in the run's scratch could be too long for a test's Unix socket.
  const common = { ...toolchain.env, CI: 'true', HOME: seen.home, TMPDIR: '/tmp', ...inputs.env };

  return (script, env, signal) =>
    withOutput(pipeIn(scratch), log, (output) => {
      const argv = ['/bin/sh', '-c', script];
      const command = { argv, cwd: seen.checkout, env: { ...common, ...env, ...jobVariables(job) }, output, signal };
      return job.gate.sandbox === 'bwrap' ? runSandboxed(sandbox, command) : runUnsandboxed(command);
    });
}

function placesSeen({ gate, gitDir }: GateJob, scratch: Scratch): typeof INSIDE {
  return gate.sandbox === 'bwrap' ? INSIDE : { ...scratch, objects: join(gitDir, 'objects') };
}

function pipeIn({ root }: Scratch): string {
  return join(root, 'output');
}

function jobVariables(job: GateJob): Record<string, string> {
  return {
    LANDGATE_PROJECT: job.project,
    LANDGATE_BRANCH: job.branch,
    LANDGATE_BASE: job.base,
    LANDGATE_COMMIT: job.commit,
    LANDGATE_TASK: job.task ?? '',
    LANDGATE_SLOT: String(job.slot),
    LANDGATE_GATE_RUN: job.run,
  };
}
