import { defineConfig } from 'vitest/config';

/** Only the tests that need no git and no service: each rule must be held by its own table. */
export default defineConfig({
  test: {
    include: [
      'tests/broker/*/{who-may-do-what,using-a-decision,routing-rules,review-rules,landing-rules,checking-a-landing}.test.ts',
      'tests/git-socket/push/push-rules.test.ts',
      'tests/broker/rules/{bounds,gathering-facts}.test.ts',
      'tests/broker/*/{sight-rules,reach-rules,pause-rules,what-flags-stop}.test.ts',
      'tests/protocol/job-keys.test.ts',
      'tests/gate/{gate-definition,planning}.test.ts',
      'tests/git-socket/landing/clearing-links.test.ts',
    ],
    testTimeout: 120_000,
  },
});
