import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["**/*.test.ts"],
    // Only a hang should reach these limits: no test measures time.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
