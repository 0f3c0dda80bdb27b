import { mkdtempSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { GateJob } from '../../src/gate/gate-job.js';
import { fillScratch } from '../../src/gate/gate-shell.js';
import { LogWriter } from '../../src/gate/log-writer.js';
import { makeScratch, removeFolder } from '../../src/gate/scratch.js';
import { gitText } from '../../src/git/start-git.js';
import { homeAt } from '../../src/protocol/home.js';
import type { CommitId } from '../../src/protocol/ids.js';
import { gateSettings } from '../../src/protocol/settings/gate-settings.js';
import { type Contender, interleave, WARM_UP } from '../benchmarks/measure.js';
import { Sample } from '../benchmarks/sample.js';

const [GIVEN, ALL] = [1000, 100_000];
const ROUNDS = 11;

/** A sample's first thousand files are in these folders. The exclusion makes the job look at every one of them. */
const INPUTS = [...Array.from({ length: 20 }, (_, folder) => `src/0/${folder}`), '!**/*.md'];

/** Times all that a runner does before the first step, each round on another commit. */
export async function timeCheckouts(): Promise<{ job: number; alone: number }> {
  const folder = mkdtempSync(join(tmpdir(), 'landgate-job-checkout-'));
  const home = homeAt(join(folder, 'home'));
  const log = new LogWriter(join(folder, 'log'), []);
  const gate = gateSettings.parse({ steps: [] });
  const checkouts: string[] = [];

  async function checkingOut(files: number, job?: GateJob['job']): Promise<Contender> {
    const sample = await Sample.make(folder, files);
    const branches = await sample.addBranches('edit', WARM_UP + ROUNDS);
    const { gitDir } = sample;
    return async (round) => {
      const commit = (await gitText(gitDir, ['rev-parse', `refs/heads/${branches[round]}`])) as CommitId;
      const fixed = { project: 'app', branch: 'main', task: null, slot: 0, reviewed: true, keepsCaches: false };
      const run: GateJob = { ...fixed, run: 'G-1', gitDir, base: commit, commit, gate, job, steps: [] };
      const scratch = makeScratch(home, run.run);
      checkouts.push(scratch.checkout);
      return { work: () => fillScratch(home, run, scratch, log, new AbortController().signal) };
    };
  }

  try {
    const { job, alone } = await interleave(ROUNDS, {
      job: await checkingOut(ALL, { name: 'part', inputs: INPUTS }),
      alone: await checkingOut(GIVEN),
    });
    for (const checkout of checkouts) {
      const files = readdirSync(join(checkout, 'src'), { recursive: true }).filter((path) => path.includes('.txt'));
      if (files.length !== GIVEN) throw new Error(`A checkout has ${files.length} files, and not ${GIVEN}.`);
    }
    return { job, alone };
  } finally {
    log.close();
    await removeFolder(folder);
  }
}
