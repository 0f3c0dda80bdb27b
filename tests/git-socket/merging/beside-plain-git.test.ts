import { expect, test } from 'vitest';
import { keepRefusal, Refusal } from '../../../src/protocol/refusal.js';
import { STRATEGIES } from '../../../src/protocol/strategies.js';
import { verifyHome } from '../../../src/upkeep/verify/verify-home.js';
import { type Checkout, startTeam } from '../../support/team.js';
import { submitCommit } from '../landing/plumbing.js';
import { FIRST_FILES, RandomWork } from './random-work.js';

const SEEDS = Array.from({ length: Number(process.env.LANDGATE_TEST_SEEDS ?? 1) }, (_, seed) => seed);
const LOG = 'git log --reverse --format="%T %an %at %s"';

/**
 * What `git merge` and `git rebase` make of a commit. Its own branch, `plain`, has the tip's tree, and everything that has
 * landed as true ancestors. So git finds the merge bases by itself, also after a squash or a rebase.
 */
async function askPlainGit(source: Checkout, commit: string) {
  const merge = `git checkout -qf --detach plain
    if git merge -q --no-ff --no-commit "$1" >/dev/null 2>&1; then git write-tree; fi; git reset -q --hard`;
  const rebase = `git checkout -qf --detach "$1"
    if git rebase -q --reapply-cherry-picks plain >/dev/null 2>&1; then git rev-parse HEAD^{tree}; ${LOG} plain..
    else git rebase --abort; fi`;
  const tree = await source.script(merge, commit);
  const [rebasedTree, ...rebased] = (await source.script(rebase, commit)).split('\n');
  const bases = (await source.git('merge-base', '--all', 'plain', commit)).split('\n');
  return { tree, rebased: rebasedTree === tree ? rebased : undefined, bases };
}

test.each(STRATEGIES.flatMap((strategy) => SEEDS.map((seed) => [strategy, seed] as const)))(
  'under %s, with seed %i, what lands is what plain git makes, and plain git bears out each refusal',
  async (strategy, seed) => {
    const team = await startTeam({ project: { strategy }, files: FIRST_FILES });
    const { source, bare } = team;
    const random = new RandomWork(source, `${strategy} ${seed}`);
    const tips = [await team.tip()];
    await source.git('branch', 'plain');

    /** Gives whether it landed. */
    async function compare(kind: string, commit: string, work: Awaited<ReturnType<typeof submitCommit>> | Refusal) {
      const [tip, plain] = [tips[0]!, await askPlainGit(source, commit)];
      const end = work instanceof Refusal ? work : await team.land(await team.approve(work)).catch(keepRefusal);
      const about = `${kind}: ${JSON.stringify({ end, plain })} ${end instanceof Refusal ? end.message : ''}`;
      if (end instanceof Refusal) {
        const borneOut: Record<string, boolean> = {
          'merge-conflict': !plain.tree || (strategy === 'rebase' && !plain.rebased),
          'nothing-to-land': plain.tree === (await source.git('rev-parse', 'plain^{tree}')),
          'ambiguous-base': false,
        };
        // Landgate shows and merges a change from one base, so it may refuse where git has to make one up.
        expect(borneOut[end.code] || (plain.bases.length > 1 && end.code in borneOut), about).toBe(true);
        if (!(work instanceof Refusal)) await team.coder.task_close({ task: work.task, reason: end.code });
        return false;
      }
      const follow = `git fetch -q "$1" main && git branch -f plain "$(git commit-tree -m Landed -p plain -p "$2" -p FETCH_HEAD FETCH_HEAD^{tree})"
        git log -1 --format=%T%n%P FETCH_HEAD`;
      const [tree, parents] = (await source.script(follow, bare.folder, commit)).split('\n');
      expect(tree, about).toBe(plain.tree);
      if (strategy !== 'rebase') expect(parents, about).toBe(strategy === 'merge' ? `${tip} ${commit}` : tip);
      else expect((await bare.script(`${LOG} "$1"..main`, tip)).split('\n'), about).toEqual(plain.rebased);
      tips.unshift(end.commit!);
      return true;
    }

    const kinds = Object.entries(random.kinds);
    for (const [turn, [kind, write]] of [...kinds, ...kinds].entries()) {
      const commits = await write(tips[random.below(Math.min(tips.length, 3))]!, tips);
      const submit = (commit: string) =>
        submitCommit(team, `${kind}-${turn}-${commits.indexOf(commit)}`, commit).catch(keepRefusal);
      const stacked = [];
      for (const commit of kind === 'stack' ? commits : []) stacked.push(await submit(commit));
      for (const [index, commit] of commits.entries())
        if (!(await compare(kind, commit, stacked[index] ?? (await submit(commit)))) && kind === 'stack') break;
    }

    expect(tips.length).toBeGreaterThan(5);
    expect(await bare.git('rev-list', '--merges', '--count', 'main')).toMatch(strategy === 'merge' ? /^[1-9]/ : /^0$/);
    expect((await verifyHome(team.home.root)).branches).toMatchObject([{ landings: tips.length - 1 }]);
  },
  120_000,
);
