import type { ChangedFile } from '../../git/changed-paths.js';
import { objectBytes } from '../../git/content/small-objects.js';
import { runGit } from '../../git/start-git.js';
import { LIMITS } from '../../protocol/limits.js';
import type { Obstacle } from './obstacle.js';

const LINK_MODE = '120000';

/** Git ends any checkout of a file for which this attribute is set with no value. */
const BARE_ENCODING = '^[[:space:]]*[^#[:space:]].*[[:space:]]working-tree-encoding([[:space:]]|$)';

async function isUnwritable(gitDir: string, { path, after }: ChangedFile): Promise<boolean> {
  if (after?.mode === LINK_MODE) {
    const bytes = await objectBytes(gitDir, after.object);
    return bytes === 0 || bytes > LIMITS.linkTargetBytes;
  }
  if (!after?.mode.startsWith('100') || !/(^|\/)\.gitattributes$/.test(path)) return false;
  return (await runGit(gitDir, ['grep', '--quiet', '-E', BARE_ENCODING, after.object], { answers: [1] })).status === 0;
}

/** No gate run finds these if no step applies to the change, and then the next author's checkout would fail. */
export async function unwritableFiles(gitDir: string, files: ChangedFile[]): Promise<Obstacle | undefined> {
  const paths: string[] = [];
  for (const file of files) if (await isUnwritable(gitDir, file)) paths.push(file.path);
  if (paths.length === 0) return undefined;
  return {
    code: 'limit-exceeded',
    does: 'would keep git from checking the branch out, by',
    paths,
    next: `Give each link a target of 1 to ${LIMITS.linkTargetBytes} bytes, and each working-tree-encoding a value. Then submit again.`,
  };
}
