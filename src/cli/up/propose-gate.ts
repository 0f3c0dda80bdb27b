import { touches } from '../../protocol/globs.js';
import type { GateStep } from '../../protocol/settings/gate-settings.js';
import { USUAL_TEST_SETTINGS, USUAL_TESTS } from '../../protocol/test-paths.js';

/** The files of the commit that will be guarded. */
export interface Committed {
  paths: string[];
  /** Empty for a file that is not there. */
  read: (path: string) => Promise<string>;
}

export interface Proposal {
  steps: GateStep[];
  caches: string[];
  testPaths: string[];
}

interface Finding extends Omit<GateStep, 'name'> {
  tool: string;
  cache?: string;
  /** Where such a project usually has its tests, and the files that say how they run. */
  testPaths: string[];
}

interface Manifest {
  scripts?: { test?: unknown };
  packageManager?: unknown;
  dependencies?: object;
  devDependencies?: object;
}

const NODE_REPORT = 'junit-node.xml';
const PYTEST_REPORT = 'junit-pytest.xml';

function inTurn(...commands: (string | false)[]): string {
  return commands.filter(Boolean).join(' && ');
}

function manifestIn(text: string): Manifest {
  try {
    return JSON.parse(text.trim()) ?? {};
  } catch {
    return {};
  }
}

/**
 * The test command with a report, where the runner is sure to write one. Further arguments go to the end of the script,
 * so it must end in that runner, and name no reporter of its own.
 */
function withReport(test: string, script: string, packages: object): string | undefined {
  if (/reporter|NODE_OPTIONS|outputFile|\bcd |[;|<>#]/.test(script)) return undefined;
  const last = script.split('&&').at(-1)?.trim() ?? '';
  // npm keeps the flags before `--` for itself. The others pass every word on, `--` too.
  const passing = test === 'npm test' ? `${test} --` : test;
  if (/^vitest( |$)/.test(last) && !/ (--root|-r)\b/.test(last))
    return `${passing} --reporter=default --reporter=junit --outputFile.junit=${NODE_REPORT}`;
  if (/^jest( |$)/.test(last) && 'jest-junit' in packages)
    return `JEST_JUNIT_OUTPUT_FILE="$PWD/${NODE_REPORT}" ${passing} --reporters=default --reporters=jest-junit`;
  // Node reads no flag after a file's name.
  const reporters = `--test-reporter=spec --test-reporter-destination=stdout --test-reporter=junit --test-reporter-destination=${NODE_REPORT}`;
  return /^node (.* )?--test( |$)/.test(last) ? `NODE_OPTIONS='${reporters}' ${test}` : undefined;
}

function nodeTool(paths: string[], manifest: Manifest, needsPackages: boolean): [string, string | false] {
  if (paths.includes('pnpm-lock.yaml')) return ['pnpm', 'pnpm install --frozen-lockfile'];
  if (paths.includes('yarn.lock')) return ['yarn', 'yarn install --frozen-lockfile'];
  if (paths.includes('package-lock.json') || paths.includes('npm-shrinkwrap.json')) return ['npm', 'npm ci'];
  const tool = String(manifest.packageManager).startsWith('pnpm@') ? 'pnpm' : 'npm';
  return [tool, needsPackages && `${tool} install`];
}

async function findNode({ paths, read }: Committed): Promise<Finding | undefined> {
  const manifest = manifestIn(await read('package.json'));
  const script = manifest.scripts?.test;
  if (typeof script !== 'string' || script.includes('no test specified')) return undefined;
  const packages = { ...manifest.dependencies, ...manifest.devDependencies };
  const [tool, install] = nodeTool(paths, manifest, Object.keys(packages).length > 0 || 'workspaces' in manifest);
  const reporting = withReport(`${tool} test`, script, packages);
  return {
    tool,
    run: inTurn(install, reporting ?? `${tool} test`),
    junit: reporting && NODE_REPORT,
    cache: install && tool === 'npm' ? '~/.npm' : undefined,
    testPaths: [...USUAL_TESTS.node, ...USUAL_TEST_SETTINGS.node],
  };
}

/** A package goes into an environment of the gate run's own, or the tests would import the one in the person's checkout. */
function pytestCommand(paths: string[], pyproject: string): string {
  if (paths.includes('uv.lock')) return 'uv run --locked --all-extras --with pytest pytest';
  if (paths.includes('poetry.lock')) return 'poetry install && poetry run pytest';
  const lists = paths.filter((path) => /^((dev|test)[-_])?requirements([-_](dev|tests?))?\.txt$/.test(path));
  const extras = /^\[project\.optional-dependencies\]$(.*?)(?=^\[|$(?!\n))/ms.exec(pyproject)?.[1] ?? '';
  const extra = ['test', 'tests', 'testing', 'dev'].find((name) => new RegExp(`^${name} *=`, 'm').test(extras));
  const isPackage = paths.includes('setup.py') || /^(\[build-system\]|dependencies *= *\[\s*["'])/m.test(pyproject);
  const wanted = [...lists.map((list) => `-r ${list}`), ...(isPackage ? [extra ? `-e '.[${extra}]'` : '-e .'] : [])];
  const install = `python3 -m venv ~/venv && . ~/venv/bin/activate && pip install ${wanted.join(' ')} pytest`;
  return inTurn(wanted.length > 0 && install, 'python3 -m pytest');
}

async function findPytest({ paths, read }: Committed): Promise<Finding | undefined> {
  if (!touches(paths, USUAL_TESTS.python)) return undefined;
  const run = `${pytestCommand(paths, await read('pyproject.toml'))} --junitxml=${PYTEST_REPORT}`;
  return {
    tool: 'pytest',
    run,
    junit: PYTEST_REPORT,
    cache: run.includes('pip install') ? '~/.cache/pip' : undefined,
    testPaths: [...USUAL_TESTS.python, ...USUAL_TEST_SETTINGS.python],
  };
}

function findCargo({ paths }: Committed): Finding | undefined {
  if (!paths.includes('Cargo.toml')) return undefined;
  const run = `cargo test --workspace${paths.includes('Cargo.lock') ? ' --locked' : ''}`;
  return {
    tool: 'cargo',
    run,
    cache: '~/.cargo/registry',
    testPaths: [...USUAL_TESTS.rust, ...USUAL_TEST_SETTINGS.rust],
  };
}

function findGo({ paths }: Committed): Finding | undefined {
  if (!paths.includes('go.mod')) return undefined;
  return { tool: 'go', run: 'go test ./...', cache: '~/.cache/go-build', testPaths: USUAL_TESTS.go };
}

async function findMake({ paths, read }: Committed): Promise<Finding | undefined> {
  const file = ['GNUmakefile', 'makefile', 'Makefile'].find((name) => paths.includes(name));
  if (!file) return undefined;
  const rules = [...(await read(file)).matchAll(/^([^\s#:=][^\n#:=]*):(?!:?=)/gm)];
  const targets = rules.flatMap(([, names = '']) => names.split(/\s+/));
  const target = ['check', 'test'].find((name) => targets.includes(name));
  return target ? { tool: 'make', run: `make ${target}`, testPaths: [file] } : undefined;
}

/** A step for each language's own tool, or else make's. Of the usual test paths, those that match a file are kept. */
export async function proposeGate(files: Committed): Promise<Proposal> {
  const [make, ...others] = [
    await findMake(files),
    await findNode(files),
    findCargo(files),
    findGo(files),
    await findPytest(files),
  ];
  const languages = others.flatMap((finding) => finding ?? []);
  const chosen = languages.length > 0 || !make ? languages : [make];
  const usual = [...USUAL_TESTS.folders, ...[...languages, make].flatMap((finding) => finding?.testPaths ?? [])];
  return {
    steps: chosen.map(({ tool, run, junit }) => ({ name: chosen.length > 1 ? tool : 'test', run, junit })),
    caches: chosen.flatMap(({ cache }) => cache ?? []),
    testPaths: usual.filter((glob) => touches(files.paths, [glob])),
  };
}
