import { posix } from 'node:path';
import { touches } from '../../protocol/globs.js';
import type { Suggestion } from '../../protocol/operations/projects.js';
import { oneLine, shellWord } from '../../protocol/plain-text.js';
import { Refusal } from '../../protocol/refusal.js';
import { type JobSettings, MOST_JOBS } from '../../protocol/settings/gate-settings.js';
import type { Workspace, Workspaces } from './read-workspaces.js';

/** What at the root says how packages are installed, built and tested. */
const ROOT_SETTINGS = [
  /^(package(-lock)?\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|\.npmrc|\.pnpmfile\.\w+|patches)$/,
  /^(\.nvmrc|\.node-version|\.tool-versions|\.?mise\.toml|\.browserslistrc|\.(babel|swc|mocha|nyc|c8)rc(\.\w+)?)$/,
  /^([jt]sconfig.*\.json|(babel|jest|vite|vitest|rollup|webpack|tsup|tsdown)\..+)$/,
];
const PROSE = '**/{README,CHANGELOG}.md';
const LISTED_NAMES = 10;
const INSTALL_SCRIPTS = /^((pre|post)?install|prepare)$/;
const JOB_SCRIPTS = /^((pre|post)?(install|build|compile|test)|prepare)$/;

const asGlob = (path: string): string => path.replace(/^!|[*?{}|]/g, '\\$&');

function hasScript({ scripts }: Workspace, name: string): boolean {
  const script = scripts[name];
  return typeof script === 'string' && !script.includes('no test specified');
}

const buildScriptOf = (workspace: Workspace): string | undefined =>
  ['build', 'compile'].find((name) => hasScript(workspace, name));

const hasWork = (workspace: Workspace): boolean => hasScript(workspace, 'test') || !!buildScriptOf(workspace);

/** The files outside a workspace that these of its scripts name. One in a folder brings that, as it may load its neighbours. */
function namedByScripts({ folder, scripts }: Workspace, names: RegExp, files: Set<string>): string[] {
  return Object.entries(scripts)
    .flatMap(([name, script]) => (names.test(name) ? String(script).split(/[\s'"=;&|]+/) : []))
    .map((word) => posix.join(folder, word))
    .flatMap((path) => [path, `${path}.js`].find((file) => files.has(file)) ?? [])
    .filter((file) => !file.startsWith(`${folder}/`))
    .map((file) => (file.includes('/') ? posix.dirname(file) : file));
}

function listed(names: string[]): string {
  const more = names.length > LISTED_NAMES ? ` and ${names.length - LISTED_NAMES} more` : '';
  return `${names.slice(0, LISTED_NAMES).map(oneLine).join(', ')}${more}`;
}

/** These paths and all that they depend on, each after its dependencies. */
function withNeeds(paths: string[], byFolder: Map<string, Workspace>): string[] {
  const [seen, ordered] = [new Set<string>(), [] as string[]];
  const visit = (path: string): void => {
    if (seen.has(path)) return;
    seen.add(path);
    byFolder.get(path)?.needs.forEach(visit);
    ordered.push(path);
  };
  paths.forEach(visit);
  return ordered;
}

function commandsFor(manager: Workspaces['manager'], paths: string[]) {
  const isLocked = paths.some((path) => /^(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml)$/.test(path));
  const place = ({ folder }: Workspace): string => shellWord(`./${folder}`);
  return manager === 'npm'
    ? {
        install: isLocked ? 'npm ci' : 'npm install',
        run: (script: string, where: Workspace) => `npm run ${script} -w ${place(where)}`,
      }
    : {
        install: isLocked ? 'pnpm install --frozen-lockfile' : 'pnpm install',
        // Otherwise pnpm passes when the workspace is gone.
        run: (script: string, where: Workspace) => `pnpm --fail-if-no-match --filter ${place(where)} run ${script}`,
      };
}

function notesOn({ root, members }: Workspaces, jobs: JobSettings[], unseen: string[], paths: string[]): string[] {
  const idle = members.filter((member) => !hasWork(member));
  return [
    idle.length > 0 && `No job for those with no test or build script: ${listed(idle.map(({ folder }) => folder))}.`,
    unseen.length > 0 && `No job sees anything in: ${listed(unseen)}. Add what a job reads to its inputs.`,
    hasScript(root, 'test') &&
      "The root's own test script is in no job. If it tests more than they do, keep it in steps.",
    paths.includes('yarn.lock') && "The commands are npm's, and there is a yarn.lock. Put Yarn's in their place.",
    jobs.length > 1 && "To run jobs side by side, set the gate's slots to 2 or more.",
  ].filter((note) => note !== false);
}

/** A job for each workspace that can be tested or built. It sees that workspace, all it depends on, and the root's settings. */
export function suggestJobs(workspaces: Workspaces, paths: string[]): Suggestion {
  const { manager, root, members } = workspaces;
  const wanted = members.filter(hasWork);
  const next = 'Write the jobs by hand, as gate.jobs in the settings.';
  if (members.length === 0)
    throw new Refusal('not-found', 'Neither package.json nor pnpm-workspace.yaml names a workspace that exists.', {
      next,
    });
  if (wanted.length === 0) throw new Refusal('not-found', 'No workspace has a test or build script.', { next });
  if (wanted.length > MOST_JOBS)
    throw new Refusal('invalid-request', `That would be ${wanted.length} jobs, and a gate may have ${MOST_JOBS}.`, {
      next,
    });

  const byFolder = new Map(members.map((member) => [member.folder, member]));
  const topOf = (path: string): string => path.split('/', 1)[0] ?? path;
  const tops = [...new Set(paths.map(topOf))];
  const files = new Set(paths);
  const settings = [
    ...tops.filter((name) => ROOT_SETTINGS.some((pattern) => pattern.test(name))),
    ...namedByScripts(root, INSTALL_SCRIPTS, files),
  ];
  const leavingOut = touches(paths, [PROSE]) ? [`!${PROSE}`] : [];
  const { install, run } = commandsFor(manager, tops);
  const isOwnName = (name = ''): boolean =>
    name !== '' &&
    name.length <= 100 &&
    members.filter((other) => other.name === name || other.folder === name).length === 1;

  const jobs = wanted.map((member): JobSettings => {
    // Every install makes the root's packages too, so any job may use those.
    const needed = withNeeds([...root.needs, member.folder], byFolder).filter((path) => !/^\.\.?(\/|$)/.test(path));
    const installed = needed.flatMap((path) => byFolder.get(path) ?? []);
    const builds = installed.flatMap((other) => {
      const script = buildScriptOf(other);
      return script ? run(script, other) : [];
    });
    const others = [...needed, ...installed.flatMap((other) => namedByScripts(other, JOB_SCRIPTS, files))].sort();
    return {
      name: member.name && isOwnName(member.name) ? member.name : member.folder.slice(-100),
      inputs: [...new Set([member.folder, ...others, ...settings].map(asGlob)), ...leavingOut],
      steps: [
        { name: 'install', run: install },
        ...(builds.length > 0 ? [{ name: 'build', run: builds.join(' && ') }] : []),
        ...(hasScript(member, 'test') ? [{ name: 'test', run: run('test', member) }] : []),
      ],
    };
  });
  const seen = new Set(jobs.flatMap(({ inputs }) => inputs.map(topOf)));
  const unseen = tops.filter((name) => !seen.has(asGlob(name)));
  return { manager, jobs, notes: notesOn(workspaces, jobs, unseen, tops) };
}
