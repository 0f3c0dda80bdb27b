import { GITLINK_MODE } from './gitlinks.js';
import { gitFields } from './start-git.js';

export interface ChangedPaths {
  /** A renamed file is here under both of its names. */
  paths: string[];
  /** The first of them that ends up as a submodule. */
  gitlink: string | undefined;
}

/** Takes commits or trees. */
export async function changedPaths(gitDir: string, from: string, to: string): Promise<ChangedPaths> {
  const fields = await gitFields(gitDir, [
    'diff-tree',
    '-r',
    '--raw',
    '-z',
    '--no-renames',
    '--ignore-submodules=none',
    from,
    to,
  ]);
  const paths = fields.filter((_, index) => index % 2 === 1);
  return { paths, gitlink: paths.find((_, index) => fields[index * 2]?.split(' ')[1] === GITLINK_MODE) };
}
