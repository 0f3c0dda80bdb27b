import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { endReadyGits } from '../../../src/git/ready-git.js';
import { beforeEachGit } from '../../git-socket/landing/plumbing.js';
import { scratchFolder, startTeam } from '../../support/team.js';

/** Puts a `git` on PATH that prunes after the first command whose arguments match. Returns whether it has. */
function pruneAfter(pattern: string, condition = 'true') {
  const folder = scratchFolder();
  beforeEachGit(`case "$*" in ${pattern})
    PATH=\${PATH#*:}
    git "$@" || exit
    if ${condition} && mkdir '${folder}/pruned' 2>/dev/null; then env -u GIT_INDEX_FILE git prune; fi
    exit ;;
  esac`);
  return () => existsSync(join(folder, 'pruned'));
}

test("a submit goes through when an admin's prune takes its trial merge", async () => {
  const team = await startTeam();
  const from = await team.tip();
  await team.land(await team.approved({ a: 'a' }));
  const hasPruned = pruneAfter('*merge-tree*');

  expect(await team.submit({ b: 'b' }, { from })).toMatchObject({ candidate: 'T-2/1', warnings: [] });

  expect(hasPruned()).toBe(true);
});

test('files are regenerated again when a prune takes them before they have a ref', async () => {
  const merges = [{ paths: ['index'], with: 'regenerate', run: 'cat a b > index' }];
  const team = await startTeam({ files: { index: 'start' }, project: { merges } });
  const work = await team.approved({ b: 'b', index: 'b' });
  await team.land(await team.approved({ a: 'a', index: 'a' }));
  const hasPruned = pruneAfter('*write-tree', '[ -n "$GIT_WORK_TREE" ]');

  expect(await team.land(work)).toMatchObject({ state: 'landed' });

  expect([hasPruned(), await team.fileAt('index')]).toEqual([true, 'ab']);
});

test('a rebase is made again, and its author is not blamed, when a prune takes the tree of its first commit', async () => {
  const team = await startTeam({ project: { strategy: 'rebase' } });
  const checkout = await team.clone();
  await checkout.git('switch', '--quiet', '--create', 'work');
  await checkout.commit({ first: 'first' });
  await checkout.commit({ second: 'second' });
  await checkout.git('push', '--quiet', await team.remote('coder'), 'work');
  const round = await team.coder.request_review({ project: 'app', branch: 'work' });
  const work = await team.approve({ ...round, branch: 'work' });
  await team.land(await team.approved({ a: 'a' }));
  // A prune has taken the tree that the second commit is merged onto, and has yet to reach the commit that holds it.
  const taken = join(scratchFolder(), 'taken');
  beforeEachGit(`case "$*" in *merge-tree*)
    read -r ours theirs
    if [ "$(git ls-tree --name-only "$ours" first)" ] && mkdir '${taken}' 2>/dev/null; then
      rm "$GIT_DIR/objects/$(git rev-parse "$ours^{tree}" | sed 's|..|&/|')"
    fi
    echo "$ours $theirs" | PATH=\${PATH#*:} git "$@"; exit ;;
  esac`);
  endReadyGits(team.bare.folder);

  expect(await team.land(work)).toMatchObject({ state: 'landed' });

  expect([existsSync(taken), await team.fileAt('a'), await team.fileAt('second')]).toEqual([true, 'a', 'second']);
});
