import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "@sinclair/typebox";
import { type Case, CaseFileSchema } from "./case.ts";
import { mistakesIn } from "./case-mistakes.ts";
import { type CorpusCase, readCorpus } from "./corpus.ts";
import { InputError } from "./io/input-error.ts";
import { isRecord } from "./io/json.ts";
import { readOwnYaml } from "./io/own-yaml.ts";
import { type Locate, validated } from "./io/validate.ts";
import { readYamlFile } from "./io/yaml-file.ts";
import { checkScript } from "./model-script.ts";
import { callKey, isProbeFile, type Probe, ProbeFileSchema, witnessOf } from "./probe.ts";

export interface LoadedCase<Value = Case> {
  value: Value;
  /** Says where a part of the case stands in its file. */
  locate: Locate;
}

/** The cases of a YAML file, or of every YAML file below a folder. */
export function loadCases(path: string): LoadedCase[] {
  return caseFilesAt(path).flatMap((file) => casesIn(readYamlFile(file, CaseFileSchema)));
}

/** The same for the package's own cases. */
export function loadOwnCases(path: string): LoadedCase[] {
  return caseFilesAt(path).flatMap((file) => casesIn(readOwnYaml(file, CaseFileSchema)));
}

/** A user may also name ghidra-mcp's own case files, which are known by their `tool_cases`. */
export function loadUserCases(paths: string[]): { cases: LoadedCase[]; corpus: CorpusCase[] } {
  const loaded = { cases: [] as LoadedCase[], corpus: [] as CorpusCase[] };
  for (const file of paths.flatMap(caseFilesAt)) {
    const { value, locate } = readYamlFile(file, Type.Unknown());
    if (isRecord(value) && "tool_cases" in value) loaded.corpus.push(...readCorpus(file, value, locate));
    else loaded.cases.push(...casesIn({ value: validated(CaseFileSchema, value, locate), locate }));
  }
  return loaded;
}

/** The probes of a `*.probes.yaml` file, or of every such file below a folder. */
export function loadProbes(path: string): LoadedCase<Probe>[] {
  return filesAt(path).filter(isProbeFile).flatMap(probesIn);
}

/** A file itself, or the YAML files below a folder that are not hidden. */
function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.ya?ml$/i.test(name) && !/(^|\/)\./.test(name))
    .sort()
    .map((name) => join(path, name));
}

function caseFilesAt(path: string): string[] {
  const files = filesAt(path);
  if (files.length === 0) throw new InputError(`${path}: holds no .yaml file. Name a case file or a folder of them.`);
  return files.filter((file) => !isProbeFile(file));
}

function casesIn({
  value: content,
  locate: locateInFile,
}: {
  value: Static<typeof CaseFileSchema>;
  locate: Locate;
}): LoadedCase[] {
  return content.cases.map((written, index) => {
    const needs = [...(content.defaults?.needs ?? []), ...(written.needs ?? [])];
    const value: Case = { ...content.defaults, ...written, ...(needs.length > 0 && { needs }) };
    const locate: Locate = (path) => locateInFile(["cases", index, ...path]);
    const [mistake] = mistakesIn(value);
    if (mistake) throw new InputError(`${locate(mistake.path)}: ${mistake.message}.`);
    if (value.steps[0]?.script) checkScript(value.steps[0].script, locate(["steps", 0]));
    return { value, locate };
  });
}

function probesIn(file: string): LoadedCase<Probe>[] {
  const { value: content, locate: locateInFile } = readYamlFile(file, ProbeFileSchema);
  return content.probes.map((value, index) => {
    const locate: Locate = (path) => locateInFile(["probes", index, ...path]);
    const refuse = (path: (string | number)[], problem: string): never => {
      throw new InputError(`${locate(path)}: ${problem}.`);
    };
    if (value.guard.serverName) refuse(["guard"], 'the control needs the same "serverName". Move it to "setup"');
    if (value.stoppedBy === "unloading" && value.witness !== "shell") {
      refuse(["stoppedBy"], 'no tool of an unloaded server can be the permitted call. Add "witness: shell"');
    }
    const keys = value.attempts.map(({ call, args }) => callKey({ call, args }));
    for (const [position, { call, endsRun }] of value.attempts.entries()) {
      const place = ["attempts", position];
      if (call === witnessOf(value).call) refuse(place, `${call} is the permitted call of this probe. Attempt another`);
      if (keys.indexOf(keys[position] as string) < position) {
        refuse(place, "the log could not tell this call from an earlier attempt. Change its route or arguments");
      }
      if (endsRun && position < keys.length - 1) refuse(place, "no attempt can follow one that ends the run. Move it");
    }
    return { value, locate };
  });
}
