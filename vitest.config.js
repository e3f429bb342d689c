import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/agents/**'],
    setupFiles: ['test/support/register-agents.ts'],
    reporters: ['default', './test/support/failures-reporter.js'],
    // Real agents take seconds to start on a busy machine. No test measures time.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    maxWorkers: 3,
  },
});
