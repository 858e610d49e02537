// What init makes of an older version or a fork of a known server.

import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { mutant, NODE, workspace } from "./workspace.testkit.ts";

const FORK = [NODE, packagePath("harness/e2e/forked-bridge.testkit.js")];
const FILE = "ghidra-target.yaml";
const GATE = ["run", "--quick", ...["arguments", "discovery", "groups", "http"].flatMap((suite) => ["--suite", suite])];

function leftOut(project) {
  const names = ({ transports, features }) => Object.keys({ ...transports, ...features });
  const kept = names(loadTarget(project.at(FILE)));
  return names(loadTarget("ghidra-mcp")).filter((name) => !kept.includes(name));
}

test("a server that has everything gets the built-in target, until --update drops what it has lost", async () => {
  const project = workspace({ lacks: "" });
  expect((await project.cli("init", "--", ...FORK)).stdout).not.toMatch(/left out|Kept|not tried/i);
  expect(parse(project.read("ghidra-harness.yaml")).target).toBeUndefined();
  project.write("lacks", "sse");
  expect((await project.cli("init", "--", ...FORK)).stdout).toContain("Kept the transport sse, which the server no");
  expect(existsSync(project.at(FILE))).toBe(false);
  await project.cli("init", "--update", "--", ...FORK);
  expect(leftOut(project)).toEqual(["sse"]);
});

test("a fork is not failed for what it never had, and a later init adds and does not drop", async () => {
  const variables = "GHIDRA_MCP_AUTH_TOKEN GHIDRA_MCP_REQUIRE_PROGRAM_SELECTORS GHIDRA_MCP_MAX_CONCURRENT_REQUESTS";
  const project = workspace({ lacks: `--lazy streamable-http GHIDRA_DEBUGGER_TOOLS ${variables}` });
  const { stdout } = await project.cli("init", "--", ...FORK);
  expect(stdout).toContain("Left out the feature lazy-groups. It exited with status 2. It said: unrecognized argument");
  const onHttp = ["cors", "allowed-hosts", "no-rebind-protection"];
  const byVariable = ["auth-token", "program-selectors", "one-request-at-a-time", "debugger-proxies"];
  expect(leftOut(project)).toEqual(["http", "lazy-groups", "default-groups", ...byVariable, ...onHttp]);
  const run = await project.cli(...GATE);
  expect(run.exitCode, run.all).toBe(0);

  project.write(FILE, `${project.read(FILE)}startSeconds: 30 # Mine.\n`);
  project.write("lacks", "--lazy --no-lazy");
  const later = await project.cli("init");
  expect(later.stdout).toContain("Added the transport http");
  expect(later.stdout).toContain("Kept the feature eager-groups, which the server no longer shows");
  expect(leftOut(project)).toEqual(["lazy-groups", "default-groups"]);
  expect(project.read(FILE)).toContain("startSeconds: 30 # Mine.");
});

test("a transport that crashes stays, and fails in a run", async () => {
  const project = workspace({ lacks: "sound-sse" });
  expect((await project.cli("init", "--", ...FORK)).stdout).toContain("Kept the transport sse, though its probe");
  expect((await project.cli("run", "--grep", "http/sse/round-trip")).exitCode).toBe(1);
});

test.each(["ignores-lazy", "drops-dry-run", "token-only-on-reads"])("the broken feature of %s stays", async (name) => {
  const project = workspace();
  expect((await project.cli("init", "--", ...mutant(name))).stdout).toContain("built-in target ghidra-mcp");
  expect(existsSync(project.at(FILE))).toBe(false);
});

test("a server that reads no flag has no other transport", async () => {
  const project = workspace({ lacks: "any-flag" });
  expect((await project.cli("init", "--", ...FORK)).stdout).toContain("It ignores --transport sse, and serves stdio");
  expect(leftOut(project)).toEqual(expect.arrayContaining(["http", "sse", "lazy-groups", "default-groups", "cors"]));
});

test.each([
  ["in a flag", ["--ghidra-server", `\${url}`]],
  ["from nowhere", []],
])("a fork that takes its plugin's address %s passes the gate", async (_, flags) => {
  const project = workspace({ lacks: "GHIDRA_MCP_URL" });
  await project.cli("init", "--", ...FORK, ...flags);
  const run = await project.cli(...GATE);
  expect(run.exitCode, run.all).toBe(0);
});

test("with --target nothing is tried", async () => {
  const project = workspace({ lacks: "sse" });
  await project.cli("init", "--target", "ghidra-mcp", "--", ...FORK);
  expect(existsSync(project.at("ghidra-harness.yaml"))).toBe(true);
  expect(existsSync(project.at(FILE))).toBe(false);
});

test("a target file of another kind is not overwritten", async () => {
  const own = "name: mine\nextends: lauriewired\n";
  const project = workspace({ lacks: "sse", [FILE]: own });
  expect((await project.cli("init", "--", ...FORK)).stderr).toContain("does not extend ghidra-mcp");
  expect(project.read(FILE)).toBe(own);
});
