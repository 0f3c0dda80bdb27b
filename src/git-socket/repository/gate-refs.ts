import { peekRefNames } from '../../git/ref-names.js';
import { runGit } from '../../git/start-git.js';
import type { CommitId, GateRunId, RefName } from '../../protocol/ids.js';
import type { BareRepository } from './bare-repository.js';

const GATE_REFS = 'refs/gates';

/** Where the queue pins commits for this machine's own sake. No client sees them, and no backup holds them. */
export const QUEUE_REFS = 'refs/queue';

/** By this ref a runner on another machine fetches the commit of a run. No push can write it. */
export function gateRef(run: GateRunId): RefName {
  return `${GATE_REFS}/${run}`;
}

export async function pinGateRun({ gitDir, writers }: BareRepository, run: GateRunId, commit: CommitId): Promise<void> {
  await runGit(gitDir, ['update-ref', '--no-deref', gateRef(run), commit], { descriptors: [writers.descriptor] });
}

export async function unpinGateRun({ gitDir, writers }: BareRepository, run: GateRunId): Promise<void> {
  await runGit(gitDir, ['update-ref', '--no-deref', '-d', gateRef(run)], { descriptors: [writers.descriptor] });
}

export async function pinnedGateRuns({ gitDir }: BareRepository): Promise<GateRunId[]> {
  return (await peekRefNames(gitDir, GATE_REFS)).filter((name): name is GateRunId => /^G-\d+$/.test(name));
}
