import { touches } from '../../protocol/globs.js';
import type { CommitId } from '../../protocol/ids.js';
import type { CombinedFile } from '../../protocol/merges.js';
import type { MergeRule, RegenerateRule } from '../../protocol/settings/merge-settings.js';
import { gitFields, runGit } from '../start-git.js';
import { type Entry, withIndex, withScratchFolder } from './scratch-index.js';
import { changedSide, unionOf } from './union.js';

/** What may combine files. Nothing in it comes from the change that is merged. */
export interface Rules {
  merges: MergeRule[];
  /** Its `.gitattributes` count too. */
  tip: CommitId;
}

/** A file that both sides have, and have changed differently. */
export interface Conflict {
  path: string;
  base: Entry | undefined;
  onTip: Entry;
  inChange: Entry;
}

export interface Applied {
  /** What takes each combined file's place. For one that is still to be regenerated, that is the tip's version. */
  files: Map<string, Entry>;
  combined: CombinedFile[];
  /** The commands that are still to be run, in the order of the settings. */
  regenerate: RegenerateRule[];
}

/** A name that is not UTF-8 has lost bytes on its way here, and git would not find it again. */
const ATTRIBUTES = /^([^\uFFFD]*\/)?\.gitattributes$/;

const isFile = (entry: Entry | undefined): entry is Entry => !!entry?.mode.startsWith('100');

/** Reads unmerged entries, as `ls-files` and `merge-tree` print them. The tip is git's "ours", stage 2, or its "theirs". */
export function conflictsIn(entries: string[], tipStage: 2 | 3): Conflict[] {
  const stages = new Map<string, (Entry | undefined)[]>();
  for (const entry of entries) {
    const [, mode = '', object = '', stage, path = ''] = /^(\d+) (\w+) (\d)\t(.*)$/s.exec(entry) ?? [];
    stages.set(path, Object.assign(stages.get(path) ?? [], { [Number(stage)]: { mode, object } }));
  }
  return [...stages].flatMap(([path, at]) => {
    const [base, onTip, inChange] = [at[1], at[tipStage], at[5 - tipStage]];
    // A name that is not UTF-8 has lost bytes on its way here, and would be written as another file.
    return isFile(onTip) && isFile(inChange) && !path.includes('\uFFFD') ? { path, base, onTip, inChange } : [];
  });
}

/** Those of the paths that have `merge=union` in the commit. Git skips a byte order mark only in a checked-out file. */
async function markedUnion(gitDir: string, tip: CommitId, paths: string[]): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  const fields = await withIndex(gitDir, tip, async (index) => {
    const files = (await gitFields(gitDir, ['ls-files', '-z'], { env: index })).filter((path) => ATTRIBUTES.test(path));
    if (files.length === 0) return [];
    return withScratchFolder(async (cwd) => {
      const options = { cwd, env: { ...index, GIT_WORK_TREE: cwd, GIT_ATTR_SOURCE: undefined } };
      await runGit(gitDir, ['checkout-index', '-z', '--stdin'], { ...options, input: `${files.join('\0')}\0` });
      return gitFields(gitDir, ['check-attr', '-z', '--stdin', 'merge'], {
        ...options,
        input: `${paths.join('\0')}\0`,
      });
    });
  });
  return new Set(paths.filter((_, index) => fields[index * 3 + 2] === 'union'));
}

/** The rule of each of the paths that has one. */
export async function rulesOf(
  gitDir: string,
  { merges, tip }: Rules,
  paths: string[],
): Promise<Map<string, MergeRule>> {
  const named = new Map<string, MergeRule>();
  for (const path of paths) {
    const rule = merges.find(({ paths: globs }) => touches([path], globs));
    if (rule) named.set(path, rule);
  }
  const unnamed = paths.filter((path) => !named.has(path));
  for (const path of await markedUnion(gitDir, tip, unnamed)) named.set(path, { paths: [path], with: 'union' });
  return named;
}

/** `ruled` is what `rulesOf` gave for the conflicts, and `merges` give the order of the commands. */
export async function applyRules(
  gitDir: string,
  merges: MergeRule[],
  ruled: Map<string, MergeRule>,
  conflicts: Conflict[],
): Promise<Applied> {
  const [files, combined, used] = [new Map<string, Entry>(), [] as CombinedFile[], new Set<MergeRule>()];
  for (const { path, base, onTip, inChange } of conflicts) {
    const rule = ruled.get(path);
    if (!rule) continue;
    const object =
      rule.with === 'regenerate' ? onTip.object : await unionOf(gitDir, [onTip.object, base?.object, inChange.object]);
    if (!object) continue;
    files.set(path, { mode: changedSide([onTip.mode, base?.mode ?? '', inChange.mode]), object });
    combined.push({ path, with: rule.with });
    used.add(rule);
  }
  const regenerate = merges.filter((rule): rule is RegenerateRule => rule.with === 'regenerate' && used.has(rule));
  return { files, combined, regenerate };
}
