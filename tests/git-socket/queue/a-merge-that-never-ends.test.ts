import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DEADLINES } from '../../../src/protocol/limits.js';
import { recorded } from '../../stories/faults/fault-rig.js';
import { setLimits } from '../../support/limits.js';
import { scratchFolder, startTeam } from '../../support/team.js';
import { beforeEachGit } from '../landing/plumbing.js';
import { endsOf, enqueueTogether, until } from './steered-gate.js';

/** A git that passes its deadline on each merge of one commit, and on every listing of refs while `all` exists. */
function slowGit() {
  const folder = scratchFolder();
  const [slow, tries, all] = [join(folder, 'slow'), join(folder, 'tries'), join(folder, 'all')];
  for (const file of [slow, tries]) writeFileSync(file, '');
  beforeEachGit(`case "$*" in
    *" merge-tree "*) read line
      if echo "$line" | grep -qf '${slow}'; then echo >> '${tries}'; exec sleep 600; fi
      exec <<END
$line
END
      ;;
    *" for-each-ref "*) if [ -e '${all}' ]; then exec sleep 600; fi ;;
  esac`);
  const reset = setLimits(DEADLINES, {});
  return {
    slowOn(commit: string, seconds: number) {
      writeFileSync(slow, commit);
      setLimits(DEADLINES, { gitCommand: seconds });
    },
    stallAll: () => writeFileSync(all, ''),
    tries: () => readFileSync(tries).length,
    mend() {
      reset();
      writeFileSync(slow, '');
      rmSync(all, { force: true });
    },
  };
}

test('a merge that always passes its deadline is refused, after those ahead and on other branches have landed', async () => {
  const git = slowGit();
  const team = await startTeam({ project: { protect: ['main', 'release'] } });
  await team.human.create_branch({ project: 'app', branch: 'release', commit: await team.tip() });
  const [ahead, slow, behind] = [
    await team.approved({ a: 'a' }),
    await team.approved({ b: 'b' }),
    await team.approved({ c: 'c' }),
  ];
  const other = await team.approved({ d: 'd' }, { into: 'release' });
  git.slowOn(slow.commit, 1.5);

  const landings = await enqueueTogether(team, [ahead, slow, behind]);
  landings.push((await team.land(other, false)).landing);

  expect(await endsOf(team, landings)).toEqual(['landed', 'merge-failed', 'landed', 'landed']);
  expect(git.tries()).toBe(3);
  expect(recorded(team, 'SELECT task FROM landings ORDER BY endedSeq')).toEqual(
    [ahead, other, slow, behind].map(({ task }) => task),
  );
  git.mend();
  expect(await team.land(slow)).toMatchObject({ state: 'landed' });
});

test('a merge that passes its deadline while other gits stall too is not held against its landing', async () => {
  const git = slowGit();
  const team = await startTeam();
  const [first, work] = [await team.approved({ a: 'a' }), await team.approved({ b: 'b' })];
  await team.land(first);
  await team.human.pause_branch({ project: 'app', branch: 'main' });
  const { landing } = await team.land(work, false);
  git.stallAll();
  git.slowOn(work.commit, 0.2);
  await team.human.resume_branch({ project: 'app', branch: 'main' });

  await until(() => expect(git.tries()).toBeGreaterThan(3));
  git.mend();

  expect(await endsOf(team, [landing])).toEqual(['landed']);
});
