import { deepStrictEqual } from 'node:assert';
import type { Call } from '../../src/protocol/client.js';
import { git, POISON, type Receipt, type Scene } from './agent.js';

interface Commit {
  parents: string[];
  decision: string;
  /** Against the first parent, as `git diff --raw` has it. */
  change: string;
}

async function readLog({ env, served }: Scene, ...args: string[]): Promise<Map<string, Commit>> {
  const format = '--format=%x00%H%x01%P%x01%(trailers:key=Landgate-Decision,valueonly)%x01';
  const log = await git(env, served, ['log', format, '--raw', '--no-abbrev', '--no-renames', ...args]);
  const entries = log.split('\0').slice(1);
  return new Map(
    entries.map((entry) => {
      const [id = '', parents = '', decision = '', change = ''] = entry.split('\x01').map((field) => field.trim());
      return [id, { parents: parents.split(' '), decision, change }];
    }),
  );
}

/** By git alone: the branch holds each change that was to land, once and as it was submitted, and nothing else. */
async function checkBranch(scene: Scene): Promise<void> {
  const landed = scene.receipts.filter(({ landedAs }) => landedAs);
  const branch = await readLog(scene, '--first-parent', '--min-parents=1', 'refs/heads/main');
  const candidates = await readLog(scene, '--no-walk', '--glob=refs/candidates/*');
  deepStrictEqual(new Set(branch.keys()), new Set(landed.map(({ landedAs }) => landedAs)), 'The commits of main');
  for (const { task, commit, decision, landedAs } of landed) {
    const { parents, ...found } = branch.get(String(landedAs)) as Commit;
    deepStrictEqual([parents[1], found], [commit, { decision, change: candidates.get(commit)?.change }], task);
    deepStrictEqual(found.change.includes(POISON), false, `${task} fails the gate`);
  }
  const pinned = await git(scene.env, scene.served, [
    'for-each-ref',
    '--format=%(refname) %(objectname)',
    'refs/candidates',
  ]);
  const submitted = scene.receipts.map(({ candidate, commit }) => `refs/candidates/${candidate} ${commit}`);
  deepStrictEqual(new Set(pinned.split('\n')), new Set(submitted), 'The refs of the candidates');
}

async function checkRecord(call: Call, receipt: Receipt): Promise<void> {
  const { task, candidate, decision, decisionState, landing, landedAs, verdict } = receipt;
  const shown = await call('show_task', { task });
  deepStrictEqual(
    {
      task,
      state: shown.state,
      candidate: shown.candidate,
      commit: shown.commit,
      verdicts: shown.verdicts.map((given) => given.verdict),
      decisionState: (await call('show_decision', { decision })).state,
      landing: landing && (await call('show_landing', { landing: landing.landing })),
    },
    {
      task,
      state: landedAs ? 'landed' : 'closed',
      candidate,
      commit: landedAs,
      verdicts: [verdict],
      decisionState,
      landing,
    },
  );
}

/** Throws unless the repository and the record hold all that was acknowledged, and no landing besides. */
export async function checkReceipts(scene: Scene, person: Call): Promise<void> {
  await checkBranch(scene);
  for (const receipt of scene.receipts) await checkRecord(person, receipt);
}
