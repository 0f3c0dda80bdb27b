import { Refusal } from '../protocol/refusal.js';
import { listPaths, type WorkTree } from './work-tree.js';

/** A row of `=` is also how Markdown underlines a heading, so only the outer markers count. */
const MARKER = '^(<{7,}|>{7,}) ';
const PATHS_PER_COMMAND = 500;

interface Marker {
  path: string;
  line: string;
}

interface MarkerCheck {
  /** The files that may have changed. */
  paths: string[];
  /** The commit to look in; default: the work tree. */
  commit?: string;
  /** Commits whose marker lines are there on purpose. */
  known: string[];
  allowed?: string[];
}

async function inBatches<Found>(paths: string[], ask: (some: string[]) => Promise<Found[]>): Promise<Found[]> {
  const found: Found[][] = [];
  for (let start = 0; start < paths.length; start += PATHS_PER_COMMAND)
    found.push(await ask(paths.slice(start, start + PATHS_PER_COMMAND)));
  return found.flat();
}

function markersIn(tree: WorkTree, paths: string[], commit?: string): Promise<Marker[]> {
  const search = ['grep', '-z', '--text', '--no-color', '--no-line-number', '--no-column', '-E', '-e', MARKER];
  const where = commit ? [commit] : ['--untracked', '--no-exclude-standard'];
  return inBatches(paths, async (some) => {
    const pathspecs = some.map((path) => `:(literal)${path}`);
    const output = await tree.git([...search, ...where, '--', ...pathspecs], { answers: [1] });
    return [...output.matchAll(/([^\0]+)\0([^\n]*)\n?/g)].map(([, name = '', line = '']) => ({
      path: commit ? name.slice(commit.length + 1) : name,
      line: line.trimEnd(),
    }));
  });
}

/** Git writes longer markers into a file with the attribute `conflict-marker-size`, so shorter ones are its content. */
async function fullLength(tree: WorkTree, markers: Marker[]): Promise<Marker[]> {
  const sizes = new Map(
    await inBatches([...new Set(markers.map(({ path }) => path))], async (some) => {
      const fields = await tree.fields(['check-attr', '-z', 'conflict-marker-size', '--', ...some]);
      return some.map((path, n) => [path, Number(fields[3 * n + 2]) || 0] as const);
    }),
  );
  return markers.filter(({ path, line }) => line.search(/[^<>]|$/) >= (sizes.get(path) ?? 0));
}

/** Whether the file has only lines that a version had in it, or just those of a file that has lost them since. */
function isKnown(path: string, now: Map<string, string[]>, before: Map<string, string[]>): boolean {
  const lines = now.get(path) ?? [];
  const had = before.get(path) ?? [];
  const kept = new Set(had);
  if (lines.length <= had.length && lines.every((line) => kept.has(line))) return true;
  return [...before].some(([from, moved]) => !now.has(from) && moved.join('\n') === lines.join('\n'));
}

function byPath(markers: Marker[]): Map<string, string[]> {
  const files = new Map(markers.map(({ path }) => [path, [] as string[]]));
  for (const { path, line } of markers) files.get(path)?.push(line);
  return files;
}

/** An agent that cannot write .git cannot mark a conflict as mended, and `git add` marks any, so the files must tell. */
export async function refuseConflictMarkers(tree: WorkTree, check: MarkerCheck): Promise<void> {
  const changed = [...new Set(check.paths)];
  const found = await markersIn(tree, changed, check.commit);
  if (found.length === 0) return;
  const versions = await Promise.all(check.known.map((commit) => markersIn(tree, changed, commit)));
  const [now, before] = [byPath(found), versions.map(byPath)];
  const suspects = new Set(
    [...now.keys()].filter((path) => !check.allowed?.includes(path) && !before.some((old) => isKnown(path, now, old))),
  );
  const added = found.filter(({ path }) => suspects.has(path));
  const paths = [...new Set((await fullLength(tree, added)).map(({ path }) => path))];
  if (paths.length === 0) return;
  const mend = check.commit ? 'Edit them away, and commit that' : 'Edit those files until no marker is left';
  throw new Refusal('merge-conflict', `Conflict markers remain in ${listPaths(paths)}.`, {
    paths,
    next: `${mend}. If a file is meant to hold such lines: landgate submit --allow-markers PATH`,
  });
}
