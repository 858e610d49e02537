import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { shown, showsItsChecks } from "./shown.testkit.ts";
import { NODE, workspace } from "./workspace.testkit.ts";

const SERVER = packagePath("harness/e2e/protocol-server.testkit.js");

async function run(context, habit, id, ...flags) {
  const project = workspace({}, context);
  const port = id.startsWith("http/") ? [`\${port}`] : [];
  const choice = ["--target", "generic", "--suite", id.split("/")[0], "--grep", id, ...flags];
  const { all } = await project.cli("run", ...choice, "--", NODE, SERVER, habit, ...port);
  const { status, findings } = project.results().cases.find((each) => each.id === id);
  return { all, status, found: [...new Set(shown(findings).map(({ level, check }) => `${level} ${check}`))].sort() };
}

test.concurrent.for([
  ["sound", "catalog/discover"],
  ["sound", "catalog/resources"],
  ["sound", "catalog/read-hints"],
  ["picky-prompt", "catalog/prompts"],
  ["old", "catalog/discover"],
  ["old+silent", "catalog/discover"],
  ["sound", "http/handshake/discover"],
  ["sound", "http/session/required"],
])("a server with the habit %s passes %s", async ([habit, id], context) => {
  const { status, all } = await run(context, habit, id);
  expect(status, all).toBe("pass");
});

test.concurrent.for([
  ["dies", "catalog/discover", ["must server.survives"]],
  ["trusts-params", "catalog/odd-params", ["must server.survives"]],
  ["old+sulks", "catalog/discover", ["must mcp.discovery"]],
  ["no-result-type", "catalog/discover", ["must mcp.fields", "should mcp.fields"]],
  ["no-ttl", "catalog/discover", ["must mcp.fields", "should mcp.fields"]],
  ["slow+odd-scope", "catalog/discover", ["must mcp.fields", "should mcp.fields"]],
  ["nameless-resource", "catalog/resources", ["must mcp.resources"]],
  ["lost-resource", "catalog/resources", ["must mcp.resources"]],
  ["no-prompts", "catalog/prompts", ["must mcp.prompts"]],
  ["system-prompt", "catalog/prompts", ["must mcp.prompts"]],
  ["foreign-token", "catalog/resources", ["must mcp.progress"]],
  ["late-progress", "catalog/resources", ["must mcp.progress"]],
  ["stalls", "catalog/resources", ["should mcp.progress"]],
  ["asks-roots", "catalog/resources", ["must mcp.client-capability"]],
  ["text-id", "catalog/resources", ["must rpc.id"]],
  ["other-id", "catalog/resources", ["must rpc.id"], "--step-timeout", "3"],
  ["null-id", "catalog/resources", ["must rpc.id"], "--step-timeout", "3"],
  ["no-hints", "catalog/read-hints", ["should tool.read-hint"]],
  ["keeps-sessions", "http/session/required", ["should http.leftover-session"]],
])("the defect %s is found by %s", async ([habit, id, checks, ...flags], context) => {
  const { found, all } = await run(context, habit, id, ...flags);
  expect(found, all).toEqual(checks);
});

test.concurrent.for([
  ["sound", undefined],
  ["no-result-type", "resultType"],
  ["no-ttl", "ttlMs"],
  ["odd-scope", "cacheScope"],
])("the official client judges the habit %s as mcp.fields does", async ([habit, field]) => {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode: { pin: "2026-07-28" } } });
  await client.connect(new StdioClientTransport({ command: NODE, args: [SERVER, habit] }));
  const outcome = await client.listTools().then(({ tools }) => tools[0].name, String);
  await client.close();
  expect(outcome).toContain(field ?? "get_greeting");
});

showsItsChecks(import.meta.url);
