import { configDefaults, defineConfig } from "vitest/config";

// `vitest run --mode upstream` runs the tests that need a ghidra-mcp checkout, named by GHIDRA_MCP_CHECKOUT.
const UPSTREAM = "**/*.upstream.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "upstream" ? UPSTREAM : "**/*.test.ts"],
    exclude: [...configDefaults.exclude, ...(mode === "upstream" ? [] : [UPSTREAM])],
    // Only a hang should reach these limits: no test measures time.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
}));
