import { deepStrictEqual } from 'node:assert';
import { createHash } from 'node:crypto';
import type { Call } from '../../src/protocol/client.js';
import type { LandedChange } from './history.js';
import { INDEX, LISTED, POISON } from './project.js';
import { git, type Receipt, type Scene } from './scene.js';

const blobId = (text: string): string => createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex');

/** The branch holds each change that was to land, once and as it was submitted, and nothing else. */
function checkBranch(receipts: Receipt[], history: LandedChange[]): void {
  const landed = new Map(receipts.flatMap((receipt) => (receipt.landedAs ? [[receipt.landedAs, receipt]] : [])));
  deepStrictEqual(new Set(history.map(({ commit }) => commit)), new Set(landed.keys()), 'The landings on main');
  const listed = new Map<string, string>();
  for (const { commit, merged, decision, blobs, wasRegenerated } of history) {
    const receipt = landed.get(commit) as Receipt;
    const files = { ...receipt.files };
    for (const [path, text] of Object.entries(files)) if (path.startsWith(LISTED)) listed.set(path, text);
    if (wasRegenerated)
      files[INDEX] = [...listed.keys()]
        .sort()
        .map((path) => listed.get(path))
        .join('');
    const written = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, blobId(text)]));
    deepStrictEqual(
      { task: receipt.task, merged: merged ?? receipt.commit, decision, blobs },
      { task: receipt.task, merged: receipt.commit, decision: receipt.decision, blobs: written },
    );
    deepStrictEqual(Object.keys(blobs).join().includes(POISON), false, `${receipt.task} fails the gate`);
  }
}

async function checkCandidates({ env, served, receipts }: Scene): Promise<void> {
  const pinned = await git(env, served, ['for-each-ref', '--format=%(refname) %(objectname)', 'refs/candidates']);
  const submitted = receipts.map(({ candidate, commit }) => `refs/candidates/${candidate} ${commit}`);
  deepStrictEqual(new Set(pinned.split('\n')), new Set(submitted), 'The refs of the candidates');
}

async function checkRecord(call: Call, receipt: Receipt): Promise<void> {
  const { task, candidate, decision, decisionState, resolvedBy, landing, landedAs, verdict } = receipt;
  const shown = await call('show_task', { task });
  const decided = await call('show_decision', { decision });
  deepStrictEqual(
    {
      task,
      state: shown.state,
      candidate: shown.candidate,
      commit: shown.commit,
      verdicts: shown.verdicts.map((given) => given.verdict),
      decisionState: decided.state,
      resolvedBy: decided.resolvedBy,
      landing: landing && (await call('show_landing', { landing: landing.landing })),
    },
    {
      task,
      state: landedAs ? 'landed' : 'closed',
      candidate,
      commit: landedAs,
      verdicts: [verdict],
      decisionState,
      resolvedBy,
      landing,
    },
  );
}

/** Throws unless the repository and the record hold all that was acknowledged, and no landing besides. */
export async function checkReceipts(scene: Scene, history: LandedChange[], person: Call): Promise<void> {
  checkBranch(scene.receipts, history);
  await checkCandidates(scene);
  for (const receipt of scene.receipts) await checkRecord(person, receipt);
}
