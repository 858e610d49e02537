// Finds what a later `init` adds to: the files of an earlier one, or the built-in target that the config names.

import { existsSync } from "node:fs";
import { parseDocument } from "yaml";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { builtInTargets, loadTarget } from "../../cases/format/load-target.ts";
import { loadSubject } from "../run/options.ts";
import { CONTRACT_FILE, LAYOUT, schemaHint, TARGET_FILE } from "./files.ts";
import type { Earlier } from "./merge.ts";

/** The keys that a merge adds to. A key replaces that of the base, so the copy needs them whole. */
const MERGED_KEYS = ["housekeeping", "connect", "roles", "tools"];

export function earlierLearning(): Earlier | undefined {
  const { contract, backend } = existsSync(TARGET_FILE) ? loadTarget(TARGET_FILE) : {};
  if (backend !== "http" || !contract || contract.startsWith(packagePath("cases"))) return undefined;
  return {
    subject: loadSubject({ target: TARGET_FILE }),
    files: { target: TARGET_FILE, contract },
    texts: { target: readText(TARGET_FILE), contract: readText(contract) },
  };
}

/** A built-in target's contract knows what the plugin accepts, which a new learning would lose. */
export function copyOfBuiltIn(name: string | undefined): Earlier | undefined {
  const { contract, backend } = name !== undefined && builtInTargets().includes(name) ? loadTarget(name) : {};
  if (backend !== "http" || !contract) return undefined;
  const base = parseDocument(readText(packagePath("cases", "families", String(name), "target.yaml")));
  const copy = parseDocument(`format: 1\nname: my-server\nextends: ${name}\ncontract: ${CONTRACT_FILE}\n`);
  for (const key of MERGED_KEYS.filter((each) => base.has(each))) copy.set(key, base.get(key, true));
  return {
    subject: loadSubject({ target: name }),
    files: { target: TARGET_FILE, contract: CONTRACT_FILE },
    texts: { target: schemaHint("target") + copy.toString(LAYOUT), contract: readText(contract) },
  };
}
