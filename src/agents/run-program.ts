import { existsSync, mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Ending } from '../broker/agents/end-agent-run.js';
import { gateLogPath } from '../gate/gate-log.js';
import { LogWriter } from '../gate/log-writer.js';
import { makeOutputPipe, withOutput } from '../gate/output-pipe.js';
import { removeFolder } from '../gate/scratch.js';
import { workspacesFolder } from '../protocol/home.js';
import { expandHome, isWithin } from '../sandbox/host-paths.js';
import type { AgentJob } from './agent-job.js';
import { confine, unconfined } from './confinement.js';
import { LANDGATE, packKit } from './run-kit.js';
import { givenVariables } from './run-variables.js';

/** A shell's exit status for a program that it cannot find. */
const NOT_FOUND = 127;
const NOT_FOUND_HINT =
  "A program was not found: it must be on the service's PATH, or be named in full and lie in launch.readPaths.";

/** The instance's own folder among the workspaces. */
function ownFolder({ home, instance }: AgentJob): string {
  mkdirSync(workspacesFolder(), { recursive: true, mode: 0o700 });
  const folder = join(realpathSync(workspacesFolder()), instance.name);
  const root = realpathSync(home.root);
  if (isWithin(folder, root) || isWithin(root, folder))
    throw new Error(`The workspace ${folder} and the home folder overlap. Set LANDGATE_WORKSPACES to another folder.`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

function argvOf({ instance }: AgentJob): string[] {
  const { command = [] } = instance.settings;
  return typeof command === 'string'
    ? ['/bin/sh', '-c', command]
    : ['/bin/sh', '-c', 'exec "$@"', 'landgate', ...command];
}

function endingOf(exitCode: number): Ending {
  if (exitCode === 0) return { state: 'done', exitCode };
  const hint = exitCode === NOT_FOUND ? ` ${NOT_FOUND_HINT}` : '';
  return { state: 'failed', exitCode, reason: `It exited with ${exitCode}.${hint}` };
}

async function runIn(
  scratch: string,
  job: AgentJob,
  given: Record<string, string>,
  log: LogWriter,
  signal: AbortSignal,
): Promise<Ending> {
  const { run, launch, instance } = job;
  const missing = launch.readPaths.find((path) => !existsSync(expandHome(path)));
  if (missing) throw new Error(`launch.readPaths names ${missing}, which does not exist.`);
  const folder = ownFolder(job);
  const kit = { files: join(scratch, 'files'), home: join(scratch, 'home') };
  const pipe = join(scratch, 'output');
  for (const part of Object.values(kit)) mkdirSync(part);
  await makeOutputPipe(pipe);

  const world =
    launch.sandbox === 'none'
      ? unconfined(job, kit, folder)
      : await confine(job, kit, folder, (text) => log.note(text));
  try {
    const env: Record<string, string> = {
      ...world.env,
      TMPDIR: '/tmp',
      ...given,
      ...packKit(job, kit, world.kit, world.url, dirname(folder)),
    };
    env.PATH = `${join(world.kit.files, 'bin')}:${env.PATH}`;
    const start = (argv: string[], cwd: string, writes: boolean): Promise<number> =>
      withOutput(pipe, log, (output) => world.run({ argv, cwd, env, output, signal }, writes));

    // Git obeys a clone's own settings, which the agent can write. So it, too, runs only in the sandbox.
    if (run.project && (await start([...LANDGATE, 'workspace', 'open', run.project], folder, true)) !== 0)
      throw new Error(`Its workspace of ${run.project} could not be opened.`);
    signal.throwIfAborted();
    const writes = instance.role.tools.some((tool) => tool === 'write' || tool === 'bash');
    return endingOf(await start(argvOf(job), join(folder, run.project ?? ''), writes));
  } finally {
    await world.release();
  }
}

/** Resolves once none of the run's processes is left, and never rejects. */
export async function runProgram(job: AgentJob, signal: AbortSignal): Promise<Ending> {
  const { home, run, token } = job;
  let log: LogWriter | undefined;
  let scratch: string | undefined;
  try {
    const { env, secrets } = givenVariables(job);
    log = new LogWriter(gateLogPath(home, run.id), [token, ...secrets]);
    mkdirSync(home.scratch, { recursive: true });
    scratch = mkdtempSync(join(home.scratch, `${run.id}-`));
    return await runIn(scratch, job, env, log, signal);
  } catch (error) {
    return { state: 'failed', reason: (error as Error).message };
  } finally {
    log?.close();
    // The next start clears what this misses.
    if (scratch) await removeFolder(scratch).catch(() => {});
  }
}
