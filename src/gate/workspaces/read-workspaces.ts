import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parse as parseYaml } from 'yaml';
import { z } from 'zod';
import type { CommittedFiles } from '../../git/committed-files.js';
import { splitGlobs } from '../../protocol/globs.js';
import { parseInput } from '../../protocol/parse-input.js';
import { oneLine } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';

const MANIFEST = 'package.json';
const PNPM_FILE = 'pnpm-workspace.yaml';
const NPMRC = '.npmrc';
const MOST_WORKSPACES = 2000;
const MOST_PATTERNS = 500;

const strings = z.record(z.string(), z.unknown()).nullish();
const patterns = z.array(z.string().min(1).max(300)).max(MOST_PATTERNS);
const manifestFile = z.object({
  name: z.string().optional(),
  scripts: strings,
  dependencies: strings,
  devDependencies: strings,
  peerDependencies: strings,
  optionalDependencies: strings,
  workspaces: z
    .union([patterns, z.object({ packages: patterns.default([]) }).transform(({ packages }) => packages)])
    .optional(),
});
const pnpmFile = z.object({ packages: patterns.nullish(), linkWorkspacePackages: z.unknown().optional() }).nullable();

type Manifest = z.output<typeof manifestFile>;

export interface Workspace {
  folder: string;
  name: string | undefined;
  scripts: Record<string, unknown>;
  /** The paths of the packages in the repository that it depends on directly. Not each is a workspace. */
  needs: string[];
}

export interface Workspaces {
  manager: 'npm' | 'pnpm';
  root: Workspace;
  members: Workspace[];
}

const NEXT = 'Mend that file, or write the jobs by hand.';

function parsed<Schema extends z.ZodType>(schema: Schema, path: string, text: string | undefined): z.output<Schema> {
  const refuse = (why: string): never => {
    throw new Refusal('invalid-request', `${oneLine(path)} cannot be read: ${why}`, { next: NEXT });
  };
  let value: unknown;
  try {
    if (text !== undefined) value = path === PNPM_FILE ? parseYaml(text, { logLevel: 'error' }) : JSON.parse(text);
  } catch (error) {
    refuse(oneLine((error as Error).message));
  }
  return text === undefined ? refuse('it is too large.') : parseInput(schema, value, oneLine(path));
}

/** Unlike a path in the settings, a workspace pattern names the very folder, and none below it. */
function foldersMatching(globs: string[], paths: string[]): string[] {
  const { taken, leftOut } = splitGlobs(globs);
  const matcher = (list: string[]): picomatch.Matcher =>
    picomatch(list.map((glob) => glob.replace(/^\.\/|\/+$/g, '') || '.'));
  const [isTaken, isLeftOut] = [matcher(taken), matcher([...leftOut, '**/node_modules/**'])];
  return paths
    .filter((path) => path.endsWith(`/${MANIFEST}`))
    .map((path) => posix.dirname(path))
    .filter((folder) => isTaken(folder) && !isLeftOut(folder));
}

/** Without `linksByName`, a plain range is installed from the registry, even if a workspace has that name. */
function needsOf(
  folder: string,
  manifest: Manifest,
  folderByName: Map<string | undefined, string>,
  linksByName: boolean,
): string[] {
  const { dependencies, devDependencies, peerDependencies, optionalDependencies } = manifest;
  const all = { ...peerDependencies, ...optionalDependencies, ...devDependencies, ...dependencies };
  return Object.entries(all).flatMap(([name, range]) => {
    const [, path] = /^(?:file:|link:|workspace:(?=\.))(.+)/.exec(String(range)) ?? [];
    const [, alias] = /^workspace:(.+)@/.exec(String(range)) ?? [];
    if (path) return posix.join(folder, path).replace(/\/$/, '');
    return linksByName || String(range).startsWith('workspace:') ? (folderByName.get(alias ?? name) ?? []) : [];
  });
}

/** The npm or pnpm workspaces of a commit, which may be none. A file that cannot be read is refused. */
export async function readWorkspaces({ paths, read }: CommittedFiles): Promise<Workspaces> {
  const tops = await read([MANIFEST, PNPM_FILE, NPMRC]);
  const root = paths.includes(MANIFEST) ? parsed(manifestFile, MANIFEST, tops.get(MANIFEST)) : {};
  const manager = paths.includes(PNPM_FILE) ? 'pnpm' : 'npm';
  const pnpm = manager === 'pnpm' ? parsed(pnpmFile, PNPM_FILE, tops.get(PNPM_FILE)) : undefined;
  const globs = manager === 'pnpm' ? pnpm?.packages : root.workspaces;
  const linksByName =
    manager === 'npm' ||
    Boolean(
      pnpm?.linkWorkspacePackages ?? /^\s*link-workspace-packages\s*=\s*(true|deep)/m.test(tops.get(NPMRC) ?? ''),
    );
  const folders = foldersMatching(globs ?? [], paths);
  if (folders.length > MOST_WORKSPACES) {
    const message = `There are ${folders.length} workspaces, and Landgate reads at most ${MOST_WORKSPACES}.`;
    throw new Refusal('invalid-request', message, { next: 'Write the jobs by hand.' });
  }

  const texts = await read(folders.map((folder) => `${folder}/${MANIFEST}`));
  const manifests = folders.map((folder) => {
    const path = `${folder}/${MANIFEST}`;
    return { folder, manifest: parsed(manifestFile, path, texts.get(path)) };
  });
  const folderByName = new Map(manifests.map(({ folder, manifest }) => [manifest.name, folder]));
  const workspace = (folder: string, manifest: Manifest): Workspace => ({
    folder,
    name: manifest.name,
    scripts: manifest.scripts ?? {},
    needs: needsOf(folder, manifest, folderByName, linksByName),
  });
  return {
    manager,
    root: workspace('.', root),
    members: manifests.map(({ folder, manifest }) => workspace(folder, manifest)),
  };
}
