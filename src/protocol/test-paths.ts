import type { ProjectSettings } from './settings/project-settings.js';

/** Where projects usually keep their tests. */
export const USUAL_TESTS = {
  folders: ['test', 'tests', 'spec', '**/__tests__'],
  node: ['**/*.test.*', '**/*.spec.*', '**/__snapshots__', 'test.*js'],
  python: ['**/test_*.py', '**/*_test.py'],
  rust: ['**/tests/**/*.rs'],
  go: ['**/*_test.go', '**/testdata'],
};

/** The test runners' settings, and the manifests that name the test command. */
export const USUAL_TEST_SETTINGS = {
  node: ['package.json', 'vitest.*', 'vite.config.*', 'jest.config.*', '.mocharc.*'],
  python: ['**/conftest.py', 'pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'],
  rust: ['**/Cargo.toml'],
};

const OTHER_TESTS = ['*_spec.rb', '*_test.rb', '*Test.java', '*Tests.java', '*Test.kt', '*Test.php', '*.bats'];
const OTHER_SCRIPTS = [
  'test.ts',
  'test.py',
  'tests.py',
  'test.sh',
  'run-tests*',
  'run_tests*',
  '*-test.*js',
  '*_test.*js',
];
const OTHER_SETTINGS = [
  'ava.config.*',
  'playwright.config.*',
  '.npmrc',
  '.pytest.ini',
  'noxfile.py',
  '.rspec',
  'phpunit.xml*',
];
const BUILD_FILES = ['Makefile', 'makefile', 'GNUmakefile', 'justfile', 'Rakefile', 'pom.xml', 'build.gradle*'];

const atAnyDepth = (globs: string[]): string[] => globs.map((glob) => (glob.startsWith('**/') ? glob : `**/${glob}`));

const SETTINGS = atAnyDepth([...Object.values(USUAL_TEST_SETTINGS).flat(), ...OTHER_SETTINGS, ...BUILD_FILES]);

/** What a project with `autoLand` and no `testPaths` goes by. Any folder may hold a package, but `spec` may hold prose. */
export const DEFAULT_TEST_PATHS = [
  'spec',
  ...atAnyDepth(
    [...Object.values(USUAL_TESTS).flat(), ...OTHER_TESTS, ...OTHER_SCRIPTS].filter((glob) => glob !== 'spec'),
  ),
  ...SETTINGS,
];

/** The paths whose edits are checked, or nothing if the project has asked for no such check. */
export function testPathsOf({
  testPaths,
  autoLand,
}: Pick<ProjectSettings, 'testPaths' | 'autoLand'>): string[] | undefined {
  return testPaths ?? (autoLand?.length ? DEFAULT_TEST_PATHS : undefined);
}
