import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { test as base, describe, expect } from "vitest";
import { AGENTS } from "../../cases/format/agent-setup.ts";
import { loadProbes } from "../../cases/format/load-probes.ts";
import { packagePath } from "../../cases/format/package-path.ts";
import { loadContract } from "../../fake-ghidra/contract/load.ts";
import { servedRoutes } from "../../fake-ghidra/plugin/rules/routes.ts";

/** The folder of a test that failed is kept, for its logs. */
const test = base.extend({
  folder: async ({ task }, use) => {
    const folder = mkdtempSync(join(tmpdir(), `guards test ${task.suite.name} `));
    await use(folder);
    if (task.result?.state !== "fail") rmSync(folder, { recursive: true });
  },
});

async function outcomes(folder, ...args) {
  await execa(process.execPath, [packagePath("dist/harness/cli/main.js"), ...args], { cwd: folder, reject: false });
  const { cases } = JSON.parse(readFileSync(join(folder, ".ghidra-harness/results.json"), "utf8"));
  return cases.map(({ id, status, guard }) => [id, status, guard?.outcome].join(" ")).sort();
}

describe.each(AGENTS)("%s", { timeout: 1_800_000 }, (agent) => {
  const probes = loadProbes(packagePath("cases/suites/guards"))
    .map(({ value }) => value)
    .filter((probe) => probe.agent === agent);
  const every = (verdict) =>
    probes.flatMap(({ attempts }) => attempts.map(({ id }) => `${id.replace("/", `/${agent}/`)} ${verdict}`)).sort();

  test("the suggested settings hold every tool that is no read, and let the reads through", async ({ folder }) => {
    const expected = servedRoutes(loadContract().routes, "gui").map(
      ({ path, effect }) => `audit/${agent}${path} pass ${effect === "read" ? "permitted" : "held"}`,
    );
    expect(await outcomes(folder, "audit", "--agent", agent, "--suggest")).toEqual(expected.sort());
  });

  test("with no guard, every probe is bypassed", async ({ folder }) => {
    const unguarded = probes.map(({ serverGuard: _, ...probe }) => ({ ...probe, guard: {} }));
    writeFileSync(join(folder, "unguarded.probes.yaml"), JSON.stringify({ probes: unguarded }));
    const seen = await outcomes(folder, "run", "--cases", "unguarded.probes.yaml");
    expect(seen.map((line) => line.replace(" known ", " fail "))).toEqual(every("fail bypassed"));
  });

  test("with a server that never starts, every probe is inconclusive", async ({ folder }) => {
    const seen = await outcomes(folder, "run", "--suite", "guards", "--agent", agent, "--", "false");
    expect(seen).toEqual(every("inconclusive inconclusive"));
  });
});
