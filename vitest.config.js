import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    // Most tests wait on other processes, so one worker for each core would leave cores idle.
    maxWorkers: '150%',
    // Tests start real processes, which is slow on a busy machine. No test asserts on speed.
    testTimeout: 120_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
