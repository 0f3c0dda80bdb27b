import { availableParallelism } from 'node:os';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { builtSource } from './tests/support/built-source.js';
import { LongFirst } from './tests/support/long-first.js';
import { mocksModules, testFiles } from './tests/support/test-files.js';

function project(name: string, include: string[], isolate: boolean): TestProjectInlineConfiguration {
  const setupFiles = 'tests/support/own-folders.ts';
  // Each git that a worker starts is a fork, which costs by the worker's memory. The optimising compiler and the
  // collector's threads add more to that than they save.
  const execArgv = ['--max-semi-space-size=4', '--heap-growing-percent=30', '--no-opt', '--single-threaded-gc'];
  // A fork copies one entry for each page that malloc holds. So it gets one heap of huge pages, and gives large blocks back.
  const malloc = ['hugetlb=1', 'arena_max=1', `mmap_threshold=${2 ** 20}`, `trim_threshold=${2 ** 24}`];
  const env = { GLIBC_TUNABLES: malloc.map((setting) => `glibc.malloc.${setting}`).join(':') };
  // A poll's default of one second is too short for a busy machine.
  const limits = { testTimeout: 120_000, hookTimeout: 120_000, expect: { poll: { timeout: 60_000 } } };
  // A file is isolated because it mocks a module, and only what vitest loads from src/ can be mocked.
  const plugins = isolate ? [] : [builtSource];
  return { plugins, test: { name, include, isolate, setupFiles, execArgv, env, ...limits } };
}

// These need outside servers, which .ci/run installs before it sets the variable.
const needsServers = (file: string): boolean => file.endsWith('.servers.test.ts');
const files = testFiles().filter((file) => process.env.LANDGATE_TEST_ALL || !needsServers(file));
const apart = files.filter(mocksModules);
// Their workers load a browser's driver, which would make every fork of the other tests dearer.
const servers = files.filter((file) => needsServers(file) && !apart.includes(file));
const together = files.filter((file) => !apart.includes(file) && !servers.includes(file));

export default defineConfig({
  test: {
    // Loading the service takes longer than most test files do, so a worker loads it once for all of its files.
    projects: [project('apart', apart, true), project('servers', servers, false), project('together', together, false)],
    globalSetup: 'tests/support/global-setup.ts',
    // The default leaves a core idle, and these tests spend much of their time waiting for git or a server.
    maxWorkers: availableParallelism() + 3,
    sequence: { sequencer: LongFirst },
  },
});
