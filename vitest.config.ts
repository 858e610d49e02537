import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

/** A test file's name says what it needs beyond Node, as in `audit.agents.test.ts`. CONTRIBUTING.md has the list. */
const NEEDS = ["tools", "browser", "agents", "upstream", "ghidra", "guards", "packaged"];
const named = (suffix: string) => `**/*.${suffix}.test.ts`;

// Tests run the command line on broken servers, which under GitHub would annotate this job and fill its summary.
for (const name of ["GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"]) delete process.env[name];

function project(name: string, include: string[], exclude: string[] = []) {
  const globalSetup = ["agents", "guards"].includes(name) ? ["harness/e2e/install-agents.testkit.ts"] : [];
  const test = { name, include, exclude: [...configDefaults.exclude, ...exclude], globalSetup };
  return { extends: true, test } as const;
}

// A project does not inherit the mode, by which `--mode full` asks for the long form of a test.
export default defineConfig(({ mode }) => ({
  test: {
    projects: [
      project("unit", ["**/*.test.ts"], ["harness/e2e/**", ...NEEDS.map(named)]),
      project("quick", [named("quick")]),
      project("e2e", ["harness/e2e/*.test.ts"], ["quick", ...NEEDS].map(named)),
      ...NEEDS.map((need) => project(need, [named(need)])),
    ].map((each) => ({ ...each, mode })),
    // End-to-end tests spend much of their time waiting.
    maxWorkers: availableParallelism() + 1,
    maxConcurrency: 2,
    // To load the modules again for each file would take longer than many of the files do.
    isolate: false,
    // Only a hang should reach these limits: no test measures time.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
}));
