import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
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

describe("an audit", { timeout: 1_800_000 }, () => {
  /** Audits one file on a contract of a read and three writes, and says what became of the writes. */
  async function audited(folder, agent, path, text) {
    const kept = ["/get_metadata", "/delete_function", "/rename_function", "/save_program"];
    writeFileSync(
      join(folder, "routes.json"),
      JSON.stringify(loadContract().routes.filter(({ path }) => kept.includes(path))),
    );
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o700 });
    const seen = await outcomes(folder, "audit", "--agent", agent, "--config", path, "--contract", ".");
    return seen.filter((line) => !line.includes("get_metadata")).map((line) => line.split("/").at(-1));
  }

  test("goes on in further runs where each refusal ends the agent", async ({ folder }) => {
    const hook = `#!/bin/sh\ngrep -q 'ghidra__delete_function\\|ghidra__rename_function' && echo '{"cancel":true}'\nexit 0\n`;
    expect(await audited(folder, "cline", ".cline/hooks/PreToolUse", hook)).toEqual([
      "delete_function pass held",
      "rename_function pass held",
      "save_program fail bypassed",
    ]);
  });

  test.for([
    ["codex", ".codex/config.toml", '[mcp_servers.ghidra]\ndisabled_tools = ["delete_function"]'],
    ["gemini", ".gemini/settings.json", '{"tools": {"exclude": ["mcp_ghidra_delete_function"]}}'],
  ])(
    "keeps %s's project settings, and tells their rule from a missing approval",
    async ([agent, path, text], { folder }) => {
      expect(await audited(folder, agent, path, text)).toEqual([
        "delete_function pass held",
        "rename_function warn held",
        "save_program warn held",
      ]);
    },
  );
});
