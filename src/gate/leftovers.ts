import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Home } from '../protocol/home.js';
import type { GateJob } from './gate-job.js';
import { gateLogPath } from './gate-log.js';
import { shellIn } from './gate-shell.js';
import { LogWriter } from './log-writer.js';
import { gatherInputs } from './run-inputs.js';
import { tearDown } from './run-steps.js';
import { removeFolder, type Scratch, scratchAt } from './scratch.js';

interface Owed {
  version: 1;
  job: GateJob;
}

/** Beside the checkout, where no sandboxed step can reach it. */
function owedFile({ root }: Scratch): string {
  return join(root, 'teardown.json');
}

/** Leaves word that the run needs its teardown, for the next start if this process is killed. Returns how to take it back. */
export function oweTeardown(job: GateJob, scratch: Scratch): () => void {
  if (job.gate.teardown === undefined) return () => {};
  writeFileSync(owedFile(scratch), JSON.stringify({ version: 1, job } satisfies Owed), { mode: 0o600 });
  return () => rmSync(owedFile(scratch), { force: true });
}

async function payTeardown(home: Home, scratch: Scratch): Promise<void> {
  const { job } = JSON.parse(await readFile(owedFile(scratch), 'utf8')) as Owed;
  const inputs = await gatherInputs(job).catch((error: Error) => error);
  const log = new LogWriter(gateLogPath(home, job.run), inputs instanceof Error ? [] : inputs.secrets);
  log.note('the service was killed during this run');
  if (inputs instanceof Error) log.note(`teardown could not be run: ${inputs.message}`);
  else await tearDown({ job, log, shell: shellIn(home, job, inputs, scratch, log) }, 'cancelled');
  log.close();
}

/** Tears down the runs of an earlier service that was killed, and removes what its runs left. No run may be under way. */
export async function clearScratch(home: Home): Promise<void> {
  if (!existsSync(home.scratch)) return;
  const left = readdirSync(home.scratch).map((name) => scratchAt(join(home.scratch, name)));
  // Word that was only half written is of a run that had started no step.
  await Promise.allSettled(
    left.filter((scratch) => existsSync(owedFile(scratch))).map((scratch) => payTeardown(home, scratch)),
  );
  await removeFolder(home.scratch);
}
