import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    // These need outside servers, which .ci/run installs before it sets the variable.
    exclude: process.env.LANDGATE_TEST_ALL ? [] : ['**/*.servers.test.ts'],
    globalSetup: 'tests/support/global-setup.ts',
    // The default leaves a core idle, and these tests spend much of their time waiting for git.
    maxWorkers: availableParallelism() + 1,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
