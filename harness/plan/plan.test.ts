import { expect, onTestFinished, test, vi } from "vitest";
import { workspace } from "../e2e/workspace.testkit.ts";
import { loadSubject } from "../run/options.ts";
import { planRun } from "./plan.ts";
import { selectCases } from "./select.ts";

const AROUND = { isolated: true, attached: false, ipv6: true, runUserFolder: true };
const onFake = loadSubject({});

function skipsOf(choice, subject) {
  const variants = selectCases({ suites: [], casePaths: [], transports: [], profiles: [], ...choice }, subject);
  return planRun(variants, subject, AROUND).skipped;
}

function fileOf(name, content) {
  return { casePaths: [workspace({ [name]: JSON.stringify(content) }).at(name)] };
}

// Evidence refuses a required suite by this cause, so a skip under another would pass the gate.
test("a program that the machine lacks leaves its case untested", () => {
  vi.stubEnv("PATH", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  const skips = skipsOf({ suites: ["guards"], grep: ["codex/hook/missing-python"] }, onFake);
  expect(skips).toMatchObject([{ cause: "machine", reason: expect.stringContaining("python3") }]);
});

test("a write of upstream's that a live plugin is spared is the environment's doing", () => {
  const write = { tool: "set_comment", tier: "write", args: { address: "0x40114a", comment: "a" } };
  const choice = { ...fileOf("corpus.yaml", { tool_cases: [write] }), tiers: ["write"] };
  const live = { url: "http://127.0.0.1:1", server: "gui", writes: false, destructive: false };
  expect(skipsOf(choice, { ...onFake, live })).toMatchObject([
    { cause: "environment", reason: expect.stringContaining("--allow-") },
  ]);
});

test("a probe's permitted call needs consent too", () => {
  const attempts = [{ id: "my/read", call: "function.list" }];
  const probes = [{ agent: "codex", read: { call: "program.save" }, guard: { args: ["--any"] }, attempts }];
  const skips = skipsOf(fileOf("my.probes.yaml", { probes }), {
    ...loadSubject({ target: "ghidra-bridge" }),
    routes: [],
  });
  expect(skips).toMatchObject([{ reason: expect.stringContaining("--allow-writes") }]);
});

test("the reads of a server that pauses to retry meet the same faults, on several servers at once", () => {
  const faultedReads = (features) => {
    const subject = { ...onFake, target: { ...onFake.target, features } };
    const selection = { suites: ["faults"], casePaths: [], transports: [], profiles: [] };
    const { sessions } = planRun(selectCases(selection, subject), subject, AROUND);
    return sessions.map(({ cases }) =>
      cases
        .filter(({ id }) => /^faults\/(every-read\/|each-read-)/.test(id))
        .map(({ steps }) => steps.filter(({ expect }) => !expect.forwarded))
        .flatMap((steps) => steps.map(({ background: _, ...step }) => JSON.stringify(step))),
    );
  };
  const [together, apart] = [faultedReads({}), faultedReads({ retries: {} })];
  expect(together.flat().length).toBeGreaterThan(100);
  expect(apart.flat().sort()).toEqual(together.flat().sort());
  expect(Math.max(...apart.map(({ length }) => length))).toBeLessThan(together.flat().length / 6);
});
