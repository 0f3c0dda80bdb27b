import { touches } from '../../protocol/globs.js';
import type { TreeId } from '../../protocol/ids.js';
import type { RegenerateRule } from '../../protocol/settings/merge-settings.js';
import { gitFields, gitText, runGit } from '../start-git.js';
import { withIndex } from './scratch-index.js';

/**
 * The tree that was checked out in the folder, with the rules' paths as their commands have left them. Git stores a link
 * as a link, and never reads the folder's own `.git`, so the commands have no say in what is read. The `lent`
 * files were put there for the commands, and may be secrets, so they stay as the tree has them.
 */
export function keepRegenerated(
  gitDir: string,
  tree: TreeId,
  folder: string,
  rules: RegenerateRule[],
  lent: string[] = [],
): Promise<TreeId> {
  return withIndex(gitDir, tree, async (index) => {
    // The tree's own .gitattributes apply, as they did to the checkout.
    const options = { cwd: folder, env: { ...index, GIT_WORK_TREE: folder, GIT_ATTR_SOURCE: undefined } };
    const found = await gitFields(gitDir, ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], options);
    // A folder that holds a repository is listed with a slash at its end.
    const kept = found.filter(
      (path) => !path.endsWith('/') && !lent.includes(path) && rules.some((rule) => touches([path], rule.paths)),
    );
    const input = kept.map((path) => `${path}\0`).join('');
    await runGit(gitDir, ['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...options, input });
    return (await gitText(gitDir, ['write-tree'], options)) as TreeId;
  });
}
