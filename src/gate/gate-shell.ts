import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { checkOutFiles, checkOutForGate } from '../git/gate-checkout.js';
import { writeInputsCommit } from '../git/inputs-commit.js';
import type { Home } from '../protocol/home.js';
import { expandHome } from '../sandbox/host-paths.js';
import { landgateFolders, type Sandbox } from '../sandbox/mounts.js';
import { runSandboxed } from '../sandbox/run-sandboxed.js';
import { runUnsandboxed } from '../sandbox/run-unsandboxed.js';
import { findToolchain, furnishHome } from '../sandbox/toolchain/toolchain.js';
import type { GateJob } from './gate-job.js';
import { placeLfsFiles } from './lfs-files.js';
import type { LogWriter } from './log-writer.js';
import { makeOutputPipe, withOutput } from './output-pipe.js';
import { type GateInputs, secretFiles } from './run-inputs.js';
import type { Scratch } from './scratch.js';
import { withinLimits } from './step-limits.js';

/** The same in every run, since build caches are keyed by path. */
const INSIDE = { checkout: '/landgate/checkout', home: '/landgate/home', objects: '/landgate/objects' };

/** Runs one of the gate's commands in the run's checkout, and resolves with its exit status. */
export type GateShell = (script: string, env: Record<string, string>, signal: AbortSignal) => Promise<number>;

/** Checks out what the run may see, with its Git LFS files, and makes what else a shell needs in the scratch. */
export async function fillScratch(
  home: Home,
  job: GateJob,
  scratch: Scratch,
  log: LogWriter,
  signal: AbortSignal,
): Promise<void> {
  const { gitDir } = job;
  const folder = scratch.checkout;
  const commit = job.job ? await writeInputsCommit(gitDir, job.commit, job.job) : job.commit;
  await Promise.all([
    job.job
      ? checkOutFiles(gitDir, commit, folder)
      : checkOutForGate({ ...job, folder, objects: placesSeen(job, scratch).objects }),
    makeOutputPipe(pipeIn(scratch)),
  ]);
  await placeLfsFiles(home, { ...job, commit }, scratch, log, signal);
  if (job.job) await rm(join(folder, '.git'), { recursive: true });
}

/** The way to run commands in a scratch that is filled, and has its caches. */
export function shellIn(home: Home, job: GateJob, inputs: GateInputs, scratch: Scratch, log: LogWriter): GateShell {
  const seen = placesSeen(job, scratch);
  const toolchain = findToolchain(process.env, seen);
  furnishHome(scratch.home, toolchain);
  const sandbox: Sandbox = {
    reads: [...toolchain.paths, ...inputs.readPaths],
    hides: [...landgateFolders(home), ...secretFiles(job.gate), ...(job.otherSecretFiles ?? [])].map(expandHome),
    binds: [
      { from: scratch.checkout, to: INSIDE.checkout, writable: true },
      { from: scratch.home, to: INSIDE.home, writable: true },
      ...(job.job ? [] : [{ from: join(job.gitDir, 'objects'), to: INSIDE.objects }]),
    ],
    tmp: scratch.tmp,
    network: job.gate.network,
  };
  // Without a sandbox this /tmp is the host's: a path in the run's scratch could be too long for a test's Unix socket.
  const common = { ...toolchain.env, CI: 'true', HOME: seen.home, TMPDIR: '/tmp', ...inputs.env };

  const variables = jobVariables(job, seen.checkout);

  return (script, env, stop) =>
    withinLimits(job.gate, log, stop, (signal, onStart) =>
      withOutput(pipeIn(scratch), log, (output) => {
        const argv = ['/bin/sh', '-c', script];
        const command = { argv, cwd: seen.checkout, env: { ...common, ...env, ...variables }, output, signal, onStart };
        return job.gate.sandbox === 'bwrap' ? runSandboxed(sandbox, command) : runUnsandboxed(command);
      }),
    );
}

function placesSeen({ gate, gitDir }: GateJob, scratch: Scratch): typeof INSIDE {
  return gate.sandbox === 'bwrap' ? INSIDE : { ...scratch, objects: join(gitDir, 'objects') };
}

function pipeIn({ root }: Scratch): string {
  return join(root, 'output');
}

function jobVariables(job: GateJob, checkout: string): Record<string, string> {
  return {
    LANDGATE_PROJECT: job.project,
    LANDGATE_BRANCH: job.branch,
    LANDGATE_SLOT: String(job.slot),
    LANDGATE_GATE_RUN: job.run,
    // A job's result stands for every commit with the same inputs. Nor may its git find a repository above the checkout.
    ...(job.job
      ? { LANDGATE_JOB: job.job.name, GIT_CEILING_DIRECTORIES: dirname(checkout) }
      : { LANDGATE_BASE: job.base, LANDGATE_COMMIT: job.commit, LANDGATE_TASK: job.task ?? '' }),
  };
}
