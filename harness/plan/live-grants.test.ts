import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadTarget } from "../../cases/format/load-target.ts";
import { rulesOf } from "../../fake-ghidra/backends.ts";
import { grantsFor } from "./live-grants.ts";
import { selectCases } from "./select.ts";

/** The routes that a live run on a program of the user's may change. */
function granted(selection, target = loadTarget("ghidra-mcp")) {
  const backend = rulesOf(target);
  const contract = backend.load(target.contract);
  const live = { url: "unix:none", writes: true, destructive: true };
  const subject = { target, backend, contract, routes: contract.routes, live, fromCorpus: () => [] };
  const variants = selectCases({ suites: [], casePaths: [], transports: [], profiles: [], ...selection }, subject);
  expect(variants).not.toEqual([]);
  return [...new Set(variants.flatMap((variant) => grantsFor(variant, subject, "dry_run")).map(({ route }) => route))];
}

function suiteFolderWith(step) {
  const folder = mkdtempSync(join(tmpdir(), "grants-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, "mine"));
  writeFileSync(join(folder, "mine/a.yaml"), JSON.stringify({ cases: [{ id: "mine/a", steps: [step] }] }));
  return folder;
}

test.each(["ghidra-mcp", "ghydra", "lauriewired"])("no built-in case of %s names a route", (name) => {
  expect(granted({}, loadTarget(name))).toEqual([]);
  expect(granted({ suites: ["agents", "guards"], agents: ["claude"] }, loadTarget(name))).toEqual([]);
});

test("a case of the user's names its route, also in a target's folder or an agent's script", () => {
  const call = { call: "/save_program", expect: { forwarded: true } };
  const target = { ...loadTarget("ghidra-mcp"), suiteFolders: [suiteFolderWith(call)] };
  expect(granted({ suites: ["mine"] }, target)).toEqual(["/save_program"]);
  expect(granted({ casePaths: [suiteFolderWith({ script: [{ call: "/save_program" }] })] })).toEqual(["/save_program"]);
});

test.each([
  ["routing/server/connect@headless", ["/server/connect"]],
  ["server/", []],
  ["connect", []],
  ["save_", []],
])("--grep %s names %j", (text, routes) => {
  expect(granted({ suites: ["routing"], grep: [text] })).toEqual(routes);
});
