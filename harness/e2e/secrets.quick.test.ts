import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { mineOn, NODE, workspace } from "./workspace.testkit.ts";

/** Runs a server that prints what the expression gives and ends. Returns all that the run showed and saved. */
async function crashing(expression, env = {}) {
  const project = workspace({
    "server.mjs": `process.stderr.write(${expression}, () => process.exit(1));`,
    "mine.yaml": JSON.stringify({ cases: [{ id: "mine/ping", env, steps: [{ rpc: "ping" }] }] }),
  });
  const { stdout } = await project.cli(...mineOn(NODE, "server.mjs"));
  expect(project.statuses()).toEqual({ "mine/ping": "fail" });
  return everythingOf(project, stdout);
}

function everythingOf(project, stdout) {
  const files = readdirSync(join(project.folder, ".ghidra-harness"), { recursive: true, withFileTypes: true });
  const texts = files
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name))])
    .map(([name, bytes]) => [name, String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes)]);
  const all = [["stdout", stdout], ...texts];
  return { stdout, placesOf: (text) => all.filter(([, own]) => own.includes(text)).map(([name]) => name) };
}

test("a secret in a case's variables is masked where a finding says how the server was started", async () => {
  const { stdout, placesOf } = await crashing('"no"', { API_TOKEN: "made-up-hunter2" });
  expect(placesOf("hunter2")).toEqual([]);
  expect(stdout).toContain("The server was started with API_TOKEN=[redacted].");
});

test.each([16, 64])("a secret that begins before the last %i KiB of stderr leaves no end in view", async (kib) => {
  const end = "\nsecond-line-hunter2";
  const printed = `"a".repeat(1e5) + process.env.API_TOKEN + "z".repeat(${kib * 1024 - end.length - 3})`;
  const { stdout, placesOf } = await crashing(printed, { API_TOKEN: `first-line${end}` });
  expect(placesOf("hunter2")).toEqual([]);
  expect(stdout).toContain("zzzz");
});

test("a secret that the server prints as JSON is masked in its saved stderr", async () => {
  const { placesOf } = await crashing("JSON.stringify(process.env.API_TOKEN)", { API_TOKEN: 'made"up-hunter2' });
  expect(placesOf("hunter2")).toEqual([]);
});

test("a header's credential is masked in JSON that a logger has put into JSON", async () => {
  const headers = JSON.stringify({ Authorization: "Basic dXNlcjpodW50ZXIy" });
  const { placesOf } = await crashing(JSON.stringify(JSON.stringify({ msg: headers })));
  expect(placesOf("dXNlcjpodW50ZXIy")).toEqual([]);
});

test("a secret of the run that a case passes as an argument is expected masked, and shown nowhere", async () => {
  const secret = "made-up-hunter2-xyz";
  const steps = [
    { call: "/set_comment", args: { address: "0x1000", comment: secret }, expect: { forwarded: true } },
    { call: "search_tools", args: { query: secret } },
    { call: "list_instances", expect: { result: { contains: ["not there"] } } },
  ];
  const project = workspace({ "mine.yaml": JSON.stringify({ cases: [{ id: "mine/login", steps }] }) });
  const { stdout } = await project.cli("run", "--reference", "--cases", "mine.yaml", "--env", `API_TOKEN=${secret}`);
  expect(project.results().cases[0].findings.map(({ step }) => step)).toEqual([3]);
  expect(stdout).toContain('called search_tools with {"query":"[redacted]"}');
  expect(everythingOf(project, stdout).placesOf("hunter2")).toEqual([]);
});
