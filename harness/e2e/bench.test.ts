import { existsSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { loadScenarios } from "../../cases/format/load-scenarios.ts";
import { mutant, workspace } from "./workspace.testkit.ts";

let project: ReturnType<typeof workspace>;
beforeEach(() => {
  project = workspace();
});

async function bench(...args) {
  const result = await project.cli("bench", "--out", "out", ...args);
  const file = "out/receipt.json";
  return { ...result, receipt: existsSync(project.at(file)) ? JSON.parse(project.read(file)) : undefined };
}

function scenarioFile(scenario) {
  project.write("mine.yaml", JSON.stringify({ scenarios: [{ id: "mine", ...scenario }] }));
  return "mine.yaml";
}

test("every built-in scenario completes on the reference bridge", async () => {
  const { exitCode, receipt, stdout } = await bench("--rounds", "1", "--repeat", "1");
  expect(exitCode, stdout).toBe(0);
  const medians = Object.fromEntries(receipt.scenarios.map(({ id, medians }) => [id, medians.candidate]));
  expect(Object.keys(medians)).toEqual(loadScenarios([]).map(({ id }) => id));
  expect(medians.overlap.backendRequests).toBe(16);
  expect(medians["large-result"].resultBytes).toBeGreaterThan(30_000 * 40);
  expect(medians.task).toMatchObject({ backendRequests: 6, backendRestarts: null });
  expect(medians["cold-start"].peakRssMiB).toBeGreaterThan(20);
  expect(stdout).toContain("estimated tokens");
  expect(stdout).toContain("behind it: a fake of the ghidra-mcp plugin");
});

test("a pair takes turns to go first, and gives ratios and hashes", async () => {
  const file = scenarioFile({ repeat: 4, steps: [{ call: "/get_metadata" }], budgets: { resultBytes: "1x" } });
  const { exitCode, receipt, stdout } = await bench(
    file,
    "--rounds",
    "3",
    "--baseline",
    "reference",
    "--",
    ...mutant("slower"),
  );
  expect(exitCode, stdout).toBe(0);
  const [{ attempts, comparison, budgets }] = receipt.scenarios;
  expect(attempts.map(({ side }) => side[0]).join("")).toBe("bccbbc");
  expect(comparison).toMatchObject({ pairs: 3, differences: [], ratios: { wallMs: { low: expect.any(Number) } } });
  expect(budgets).toMatchObject([{ status: "met" }]);
  expect(Object.values(receipt.servers.candidate.files)).toEqual(
    Array(2).fill(expect.stringMatching(/^[0-9a-f]{64}$/)),
  );
  expect(project.read("out/report.md").trimEnd()).toBe(stdout);
});

test("a server that drops one row of 30,000 is refused", async () => {
  const options = ["--rounds", "1", "--repeat", "1", "--baseline", "reference"];
  const { exitCode, stdout } = await bench("large-result", ...options, "--", ...mutant("drops-a-row"));
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/no speed claim[\s\S]*functions: 30000 items against 29999/);
  expect(stdout).not.toContain("Wall time");
});

test("backend restarts are counted, and can break a budget", async () => {
  const options = ["--rounds", "1", "--budget", "backendRestarts=0"];
  const { exitCode, receipt } = await bench("task", ...options, "--", ...mutant("restarts-backend"));
  expect([exitCode, receipt.scenarios[0].medians.candidate.backendRestarts]).toEqual([1, 2]);
});

test.each([
  [
    "skips the backend",
    { call: "/set_comment", args: { address: "0x1", comment: "a" } },
    ["--", ...mutant("drops-writes")],
    "no request for /set_comment",
  ],
  ["fails", { call: "/get_metadata", replies: [{ status: 500 }] }, [], "step 1 failed"],
  ["hangs", { call: "/get_metadata", replies: [{ hold: "for ever" }], within: 0.2 }, [], "no answer within 0.2 s"],
  ["breaks a cap", { call: "/get_metadata" }, ["--max-rss", "20"], "memory cap"],
])("a server that %s has no figures", async (_, step, options, reason) => {
  const { exitCode, receipt, stdout } = await bench(scenarioFile({ steps: [step] }), "--rounds", "1", ...options);
  const [{ medians, attempts }] = receipt.scenarios;
  expect([exitCode, medians.candidate]).toEqual([1, null]);
  expect(stdout).toContain(reason);
  expect(existsSync(project.at(`out/${attempts[0].log}`))).toBe(true);
});

test("exec passes output and status through, masks secrets, and exits 1 at a cap", async () => {
  const passed = await bench("exec", "--", "sh", "-c", "echo hello; exit 7", "--token", "made-up-secret");
  expect([passed.exitCode, passed.stdout]).toEqual([7, "hello"]);
  expect(JSON.stringify(passed.receipt)).not.toContain("made-up-secret");

  const capped = await bench("exec", "--max-wall", "0.2", "--", "sleep", "100");
  expect([capped.exitCode, capped.receipt.breach.cap]).toEqual([1, "wallSeconds"]);
  expect(capped.stderr).toContain("--max-wall");
});

test.each([
  [["nonsense"], "no such scenario"],
  [["exec"], "-- COMMAND"],
  [["exec", "--rounds", "2", "--", "true"], "is for scenarios"],
  [["--max-rss", "0"], "above 0"],
  [["--budget", "wallMs=1.1x"], "--baseline"],
])("bench %j is bad usage", async (args, remedy) => {
  expect(await bench(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(remedy) });
});

test("a generated contract is one that a run reads", async () => {
  await project.cli("fixture", "contract", "--count", "4", "--out", "large");
  const { exitCode, stdout } = await project.cli("run", "--suite", "routing", "--server", "gui", "--contract", "large");
  expect(exitCode, stdout).toBe(0);
  const { cases } = project.results();
  expect(cases).toContainEqual(expect.objectContaining({ id: "routing/set_item_3", status: "pass" }));
});
