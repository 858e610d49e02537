import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROFILES } from "../../../cases/format/vocabulary.ts";
import { diffContracts } from "../../contract/diff.ts";
import { loadContract } from "../load.ts";
import { embedded, scratchFolder, startFake } from "../plugin.testkit.ts";
import { liveAddress } from "./client.ts";
import { maskReply } from "./mask.ts";
import { recordReplies } from "./record.ts";
import { claimRecording, saveRecording } from "./save.ts";
import { surveyPlugin } from "./survey.ts";

async function record({ plugin }, token) {
  const address = liveAddress("--url", plugin.port ? plugin.url : `unix:${plugin.url}`, token);
  return recordReplies(address, await surveyPlugin(address, embedded.routes), { seconds: 60 });
}

test("a recording of the fake's three servers does not differ from its contract", async () => {
  const servers = [];
  for (const profile of PROFILES) {
    const fake = await startFake({ profile });
    servers.push(await record(fake));
    expect(fake.ofKind("request").filter(({ effect, violations }) => effect !== "read" || violations[0])).toEqual([]);
  }
  expect(servers.map(({ profile, routes }) => [profile, routes.length])).toEqual([
    ["gui", 238],
    ["socket", 185],
    ["headless", 225],
  ]);
  const folder = scratchFolder();
  saveRecording(folder, servers, "1.0.0");
  // A copy of a label would outlive its correction.
  expect(readFileSync(join(folder, "routes.json"), "utf8")).not.toMatch(/honours_dry|"ends"|within_prog|omittable/);
  const recorded = loadContract(folder);
  expect(recorded.recordings.filter(({ server }) => server === "gui").length).toBeGreaterThan(70);
  expect(recorded.recordings.filter(({ response }) => response.includes("synthetic"))).toEqual([]);
  expect(diffContracts(embedded, recorded).servers).toEqual(PROFILES);
  for (const { changes } of [diffContracts(embedded, recorded), diffContracts(recorded, embedded)]) {
    expect(changes.filter(({ kind }) => kind !== "reply-missing")).toEqual([]);
  }
  expect(JSON.parse(readFileSync(join(folder, "provenance.json"), "utf8")).servers[0].version.plugin_version).toBe(
    "7.0.0",
  );
});

test("a route is not called just because it looks like a read", async () => {
  const like = (path, change) => ({ ...embedded.routes.find((route) => route.path === path), ...change });
  const lookalikes = [
    like("/list_functions", { path: "/list_and_purge" }),
    like("/list_segments", { method: "POST" }),
    like("/save_program"),
    like("/set_variable_storage", { params: [] }),
  ];
  const fake = await startFake({ contract: { ...embedded, routes: [...lookalikes, like("/list_imports")] } });
  const { routes } = await record(fake);
  expect(fake.ofKind("request").map(({ route }) => route)).toEqual(["/mcp/schema", "/list_imports"]);
  expect(routes.find(({ path }) => path === "/list_and_purge").effect).toBe("write");
});

test("neither the token nor the machine shows in a recording, and a failing route is only left out", async () => {
  const token = "made-up-token";
  const fake = await startFake({ token });
  await expect(record(fake)).rejects.toThrow(/answered 401. Set GHIDRA_MCP_AUTH_TOKEN/);
  fake.plugin.script("/get_metadata", [{ json: { executable_path: "/cases/acme/a.exe", note: `uses ${token}` } }]);
  fake.plugin.script("/list_imports", [{ fault: "drop-after-read" }]);
  const server = await record(fake, token);
  expect(server.leftOut).toContainEqual({ path: "/list_imports", reason: "ECONNRESET" });
  const folder = scratchFolder();
  saveRecording(folder, [server], "1.0.0");
  const saved = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  expect(saved.join()).toContain("/masked/a.exe");
  expect(saved.join()).not.toMatch(new RegExp(`${token}|acme|127\\.0\\.0\\.1`));
});

test.each([{ fault: "drop-after-read" }, { text: "Error: the program is closed" }, { json: { status: "error" } }])(
  "a plugin that answers most reads with %j is not recorded",
  async (reply) => {
    const fake = await startFake();
    const spared = ["/mcp/schema", "/get_metadata"];
    for (const { path } of embedded.routes) if (!spared.includes(path)) fake.plugin.script(path, [reply]);
    await expect(record(fake)).rejects.toThrow(/reads got an error or no reply/);
  },
);

test("only an earlier recording is replaced", () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "routes.json"), "[]");
  expect(() => claimRecording(folder)).toThrow(/the harness did not write this/);
  rmSync(join(folder, "routes.json"));
  saveRecording(folder, [], "1.0.0");
  expect(() => claimRecording(folder)).not.toThrow();
});

test.each([
  [{ error: "No /home/ann/my work/a.exe" }, { error: "No /masked/a.exe" }],
  [{ path: "/Users/ann" }, { path: "/masked/masked" }],
  [{ path: "C:\\Users\\Ann Lee\\a.exe" }, { path: "/masked/a.exe" }],
  [{ path: "/C:/cases/a.exe" }, { path: "/masked/a.exe" }],
  [{ path: "\\\\nas\\cases\\a.exe" }, { path: "/masked/a.exe" }],
  [{ path: "/cases/acme/p.gpr" }, { path: "/masked/p.gpr" }],
  [{ note: "ghidra://ann:pw@re.corp:13100/repo, 10.0.0.7:80" }, { note: "ghidra://localhost/repo, localhost" }],
  [
    { host: "re.corp", user: "ann", api_key: "k" },
    { host: "localhost", user: "masked", api_key: "masked" },
  ],
  [
    { pid: 77, elapsed_ms: 3.5, memory_mb: { used: 9 } },
    { pid: 1, elapsed_ms: 1, memory_mb: { used: 1 } },
  ],
  [
    { at: "2031-05-06 07:08:09", build: "20310506-070809" },
    { at: "2026-01-01T00:00:00", build: "20260101-000000" },
  ],
])("%j is masked", (reply, masked) => {
  expect(JSON.parse(maskReply(JSON.stringify(reply), []))).toEqual(masked);
});

test("masking keeps project paths, versions, code and 64-bit numbers", () => {
  const reply = String.raw`{"path":"/imports/a.elf","v":"12.1.2","size":9223372036854775807,"c":"x = a / b; /* \"\\n\" */"}`;
  expect(maskReply(reply, [])).toBe(reply);
});
