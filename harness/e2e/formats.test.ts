// samples/format-1 is a small project with one file of each stored format, and a run and its evidence.
// samples/release-0.2.0 has what that release wrote differently. They are frozen:
// a change that makes them fail here would fail on users' files too.

import { cpSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { loadProbes, loadUserCases } from "../../cases/format/load-cases.ts";
import { loadScenarios } from "../../cases/format/load-scenarios.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { verify } from "../cli/evidence.ts";
import { examineRun } from "../evidence/examine-run.ts";
import { readEvidence } from "../evidence/json-file.ts";
import { git } from "../evidence/repository.testkit.ts";
import { withConfigFile } from "../run/config-file.ts";
import { readBaseline } from "../store/baseline-file.ts";
import { RunFolder } from "../store/run-folder.ts";
import { inProcess } from "./in-process.testkit.ts";
import { mutant, workspace } from "./workspace.testkit.ts";

const LOG = "run/logs/001-shared.jsonl";
const READERS = [
  ["case", "cases.yaml", () => loadUserCases(["cases.yaml"])],
  ["target", "target.yaml", () => loadTarget("target.yaml")],
  ["baseline", "baseline.yaml", () => readBaseline("baseline.yaml")],
  ["config", "ghidra-harness.yaml", () => withConfigFile({})],
  ["probe", "guard.probes.yaml", () => loadProbes("guard.probes.yaml")],
  ["scenario", "scenario.yaml", () => loadScenarios(["scenario.yaml"])],
  ["contract-provenance", "contract/provenance.json", () => loadContract("contract")],
  ["run", "run/run.json", () => new RunFolder("run").readManifest()],
  ["log", LOG, () => new RunFolder("run").readSession({ name: "001-shared" })],
  ["results", "run/results.json", () => examineRun("run", "1.0.0")],
  ["evidence", "evidence.json", () => readEvidence("evidence.json")],
];

function sample() {
  const project = workspace();
  cpSync(packagePath("harness/e2e/samples/format-1"), project.folder, { recursive: true });
  return project;
}

test.each([...READERS, ["contract", "contract/routes.json"], ["contract-reply", "contract/replies-gui.jsonl"]])(
  "the sample fits the published schema %s.json",
  (name, file) => {
    const schema = JSON.parse(readFileSync(packagePath(`cases/schemas/${name}.json`), "utf8"));
    const validate = new Ajv({ strictTypes: false, validateSchema: false }).compile(schema);
    const text = sample().read(file);
    for (const part of file.endsWith(".jsonl") ? text.trim().split("\n") : [text]) {
      expect(validate(parse(part)), JSON.stringify(validate.errors)).toBe(true);
    }
    expect(validate(file.endsWith("routes.json") ? [{}] : { format: 2 })).toBe(false);
  },
);

describe.each(READERS)("the reader of %s", (_name, file, read) => {
  test("takes the sample, and refuses a newer format by name", async () => {
    const project = sample();
    await inProcess(project.folder, read);
    project.write(file, project.read(file).replace(/(format"?: ?)1/, "$12"));
    await expect(inProcess(project.folder, read)).rejects.toThrow(new RegExp(`^${file}(:1)?: .*format 2 is newer`));
  });
});

test("evidence of a newer predicate type is refused by name", () => {
  const { at, read, write } = sample();
  write("evidence.json", read("evidence.json").replace("evidence:v1", "evidence:v2"));
  expect(() => readEvidence(at("evidence.json"))).toThrow("format 2 is newer");
});

test("the sample run is judged as it was, and its evidence still holds", async () => {
  const project = sample();
  git(project.folder, "init");
  const flags = { release: "1.0.0", require: ["sample"], run: "run" };
  const verified = await inProcess(project.folder, () => verify("evidence.json", flags));
  expect(verified.exitCode, verified.all).toBe(0);

  const verdicts = () =>
    project.results("run").cases.map(({ id, status, findings }) => [id, status, findings.map(({ check }) => check)]);
  const saved = verdicts();
  project.write("run/results.json", "");
  expect((await project.cli("judge", "run")).exitCode).toBe(0);
  expect(verdicts()).toEqual(saved);
});

test("a run of 0.2.0 is judged as it was, and its baseline, which holds the server's words, still holds", async () => {
  const project = workspace();
  cpSync(packagePath("harness/e2e/samples/release-0.2.0"), project.folder, { recursive: true });
  cpSync(packagePath("harness/e2e/samples/format-1/contract"), project.at("contract"), { recursive: true });
  const schema = JSON.parse(readFileSync(packagePath("cases/schemas/results.json"), "utf8"));
  expect(new Ajv({ strictTypes: false, validateSchema: false }).validate(schema, project.results("run"))).toBe(true);

  const saved = project.statuses("run");
  expect(saved).toEqual({ "sample/read": "pass", "sample/failed-write": "known" });
  await inProcess(project.folder, () => examineRun("run", "1.0.0"));
  expect((await project.cli("judge", "run")).exitCode).toBe(0);
  expect(project.statuses("run")).toEqual(saved);

  // The plugin's words, which the bridge hands on, have changed since.
  project.write("cases.yaml", project.read("cases.yaml").replace("text: Renamed", "text: All done"));
  const again = await project.cli("run", "--", ...mutant("ignores-status"));
  expect(again.exitCode, again.all).toBe(0);
  expect(project.statuses()).toEqual(saved);
});
