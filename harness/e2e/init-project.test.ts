// What init writes into a project, and what it keeps out of it.

import { once } from "node:events";
import { existsSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { KEYED_BRIDGE, placesOf, textsUnder } from "./leaks.testkit.ts";
import { workspace } from "./workspace.testkit.ts";

const KEY = "Zq8xW3mK9pL2vB7nT4";
const BRIDGE = [...KEYED_BRIDGE, `\${url}`];
const GATE = ["run", "--quick"];

test.each([
  ["its own key", "api_key", KEY, false],
  ["its own short key", "api_key", "swordfish", false],
  ["the user's key under any name", "licence", `${KEY}/+=`, true],
  ["the user's key in the path", "path", KEY, true],
])("a bridge that sends %s is learned without it, and passes", async (_, name, key, isGiven) => {
  const project = workspace(isGiven ? {} : { "key.txt": key });
  const env = ["--env", `KEY_AS=${name}`, ...(isGiven ? ["--env", `SENT_KEY=${key}`] : [])];
  const init = await project.cli("init", ...env, "--", ...BRIDGE);
  expect(init.stdout).toContain("Learned what 2 of 2 tools send");
  const run = await project.start(GATE, isGiven ? { SENT_KEY: key } : {});
  expect(run.exitCode, run.all).toBe(0);
  const texts = { init: init.all, run: run.all, ...textsUnder(project.folder), "key.txt": "" };
  expect(placesOf(key.slice(0, 9), texts)).toEqual([]);
  if (isGiven) {
    // Nothing says that this value is a key, so another one is a fault.
    expect((await project.cli("run", "--suite", "routing", "--env", "SENT_KEY=other")).exitCode).toBe(1);
    return;
  }

  const routing = ["run", "--suite", "routing", "--env", "SENT_KEY=test"];
  expect((await project.cli(...routing)).exitCode).toBe(0);
  expect((await project.cli(...routing, "--env", "BUG=sends-no-key-at-all")).exitCode).toBe(1);
});

test.each([
  ["k", KEY],
  ["key", "ghidra2024"],
])("a key that the bridge sends as %s stays out of the learned files", async (name, key) => {
  const project = workspace({ "key.txt": key });
  await project.cli("init", "--env", `KEY_AS=${name}`, "--", ...BRIDGE);
  expect(placesOf(key, textsUnder(project.folder))).toEqual(["key.txt"]);
  expect((await project.cli("run", "--suite", "routing")).exitCode).toBe(0);
});

test("a long value that the server's script spells out is written as it is", async () => {
  const project = workspace();
  await project.cli("init", "--target", "generic", "--env", "BUG=sends-no-key-at-all", "--", ...BRIDGE);
  expect(parse(project.read("ghidra-harness.yaml")).env).toEqual({ BUG: "sends-no-key-at-all" });
});

test("a URL's password and query give way to variables, which a run fills in", async () => {
  const server = execa(KEYED_BRIDGE[0], [KEYED_BRIDGE[1], "none", "--port", "0"], { reject: false });
  onTestFinished(() => void server.kill());
  const port = String(await once(server.stdout, "data")).trim();
  const project = workspace();
  const init = await project.cli("init", "--url", `http://me:p@${KEY}@127.0.0.1:${port}/mcp?token=t${KEY}`);
  expect(init.stdout).toContain("set SERVER_TOKEN and SERVER_TOKEN_2");
  const run = await project.start(["run", "--suite", "catalog"], {
    SERVER_TOKEN: `p@${KEY}`,
    SERVER_TOKEN_2: `t${KEY}`,
  });
  expect(project.results().summary.pass, run.all).toBeGreaterThan(0);
  expect(placesOf(KEY, { init: init.all, run: run.all, ...textsUnder(project.folder) })).toEqual([]);
});

test("a port in the command selects HTTP, for a server without a backend and for a bridge", async () => {
  const port = ["--port", `\${port}`];
  const project = workspace();
  const given = await project.cli("run", "--target", "generic", "--suite", "catalog", "--", ...BRIDGE, ...port);
  expect(project.results().summary.pass, given.all).toBeGreaterThan(0);
  expect(Object.keys(project.statuses()).filter((id) => !id.endsWith("@http"))).toEqual([]);

  expect((await project.cli("init", "--", ...BRIDGE, ...port)).stdout).toContain("Learned what 2 of 2 tools send");
  const run = await project.cli("run", "--suite", "routing");
  expect(run.exitCode, run.all).toBe(0);
  expect(project.statuses()).toMatchObject({ "routing/rename_function@http": "pass" });
});

test("in a subfolder, init works on the project's files", async () => {
  const project = workspace();
  await project.cli("init", "--", ...BRIDGE);
  mkdirSync(project.at("src"));
  const before = textsUnder(project.folder);
  for (const args of [[], ["--", ...BRIDGE]]) {
    const { stdout } = await project.asTyped(["init", ...args], { cwd: project.at("src") });
    expect(stdout).toMatch(/The server sends what ghidra-target.yaml says.*Next: ghidra-harness run$/s);
  }
  expect(textsUnder(project.folder)).toEqual(before);
});

test("a link that leads nowhere is not replaced", async () => {
  const project = workspace();
  for (const name of ["ghidra-harness.yaml", "ghidra-openapi.yaml"]) symlinkSync("unmounted/file", project.at(name));
  await project.cli("init");
  expect(await project.cli("init", "--", ...BRIDGE)).toMatchObject({ exitCode: 2 });
  for (const name of ["ghidra-harness.yaml", "ghidra-openapi.yaml"])
    expect(readlinkSync(project.at(name))).toBe("unmounted/file");
  expect(existsSync(project.at("ghidra-target.yaml"))).toBe(false);
});

test("a contract to which nothing is added keeps its bytes, and one in JSON stays JSON", async () => {
  const project = workspace();
  await project.cli("init", "--", ...BRIDGE);
  const [target, contract] = ["target", "openapi"].map((name) => parse(project.read(`ghidra-${name}.yaml`)));
  rmSync(project.at("ghidra-openapi.yaml"));
  const { rename_function: _, ...tools } = target.tools;
  const { "/rename": _route, ...paths } = contract.paths;
  const learnAgain = async (text) => {
    project.write("ghidra-target.yaml", JSON.stringify({ ...target, tools, contract: "api.json" }));
    project.write("api.json", text);
    expect((await project.cli("init")).stdout).toContain("added    rename_function");
    return project.read("api.json");
  };
  expect(await learnAgain(JSON.stringify(contract))).toBe(JSON.stringify(contract));
  expect(JSON.parse(await learnAgain(JSON.stringify({ ...contract, paths }))).paths).toEqual(contract.paths);
});

test("init says when a config that it keeps lacks the explore suite", async () => {
  const suites = "catalog, routing, arguments, faults, discovery, groups, http";
  const project = workspace({ "ghidra-harness.yaml": `format: 1\nsuite: [${suites}]\ncases: [ghidra-cases]\n` });
  expect((await project.cli("init")).stdout).toContain("lacks explore");
  project.write("ghidra-harness.yaml", project.read("ghidra-harness.yaml").replace("http", "http, explore"));
  expect((await project.cli("init")).stdout).not.toContain("lacks explore");
});
