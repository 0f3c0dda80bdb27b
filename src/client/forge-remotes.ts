import { listRemotes, projectNamedBy } from './project-remote.js';
import type { WorkTree } from './work-tree.js';

const NO_PUSH = 'DISABLED';

/** One warning for each remote through which a push would go around Landgate. */
export async function forgeWarnings(tree: WorkTree): Promise<string[]> {
  const open = (await listRemotes(tree, 'push')).filter(({ url }) => url !== NO_PUSH && !projectNamedBy(url));
  return open.map(({ name, url }) => {
    const shown = url.replace(/\/\/[^/]*@/, '//');
    return (
      `This checkout can still push to ${name} (${shown}), around Landgate. Protect the branch there, or run: ` +
      `git remote set-url --push ${name} ${NO_PUSH}`
    );
  });
}
