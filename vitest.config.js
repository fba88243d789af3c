import { defineConfig } from 'vitest/config'

export default defineConfig({
  // The timeouts only catch a hang; many tests start the built binary.
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/cache-folder.js',
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
})
