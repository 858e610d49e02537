import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Case, CaseFileSchema } from "./case.ts";
import { mistakesIn } from "./case-mistakes.ts";
import { InputError } from "./input-error.ts";
import { checkScript } from "./model-script.ts";
import type { Locate } from "./validate.ts";
import { readYamlFile } from "./yaml-file.ts";

export interface LoadedCase {
  value: Case;
  /** Says where a part of the case stands in its file. */
  locate: Locate;
}

/** The cases of a YAML file, or of every YAML file below a folder. */
export function loadCases(path: string): LoadedCase[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return loadCaseFile(path);
  const files = readdirSync(path, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.ya?ml$/i.test(name) && !/(^|\/)\./.test(name))
    .sort();
  if (files.length === 0) throw new InputError(`${path}: holds no .yaml file. Name a case file or a folder of them.`);
  return files.flatMap((name) => loadCaseFile(join(path, name)));
}

function loadCaseFile(file: string): LoadedCase[] {
  const { value: content, locate: locateInFile } = readYamlFile(file, CaseFileSchema);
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
