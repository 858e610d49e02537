// The file in which the user confirms effects and accepts ways, and the draft that an audit writes for it.

import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isMap, parseDocument } from "yaml";
import { type Decisions, DecisionsSchema } from "../../cases/format/audit-decisions.ts";
import { beginningOf, OutputFolder } from "../../cases/format/io/outputs.ts";
import { readText, readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { isWithin, withParents } from "../sandbox/mounts.ts";
import type { AuditedCall } from "./catalog.ts";
import type { Found } from "./discover.ts";

const FILE = "ghidra-audit.yaml";
const DRAFT = "ghidra-audit.draft.yaml";
const HEAD = "# What ghidra-harness audit has been told. An effect is read, write, destructive, execute or session.";

export interface UserDecisions extends Decisions {
  /** Where it is, or would be. */
  file: string;
}

/** The nearest one, from the folder in which the agent starts up to the project's top. */
export function readDecisions({ cwd, root }: Pick<Found, "cwd" | "root">): UserDecisions {
  const places = withParents(cwd).flatMap((folder) =>
    isWithin(folder, root) ? relative(".", join(folder, FILE)) : [],
  );
  const file = places.find((path) => existsSync(path));
  return file ? { ...readYamlFile(file, DecisionsSchema).value, file } : { file: places[0] ?? FILE };
}

/** Writes the user's file with each unconfirmed effect added, and says what to do with it. */
export function draftEffects(
  { file }: UserDecisions,
  servers: { name: string; calls: AuditedCall[] }[],
  folder: string,
): string[] {
  const text = existsSync(file) ? readText(file) : "format: 1\n";
  const document = parseDocument(text.startsWith(HEAD) ? text : `${HEAD}\n${text}`);
  const unsure = servers.flatMap(({ name: server, calls }) =>
    calls.flatMap((call) => (call.doubt ? { server, ...call } : [])),
  );
  if (unsure.length === 0) return [];
  for (const { server, name, effect, doubt } of unsure) {
    if (!isMap(document.getIn(["effects", server]))) document.setIn(["effects", server], document.createNode({}));
    document.setIn(["effects", server, name], Object.assign(document.createNode(effect), { comment: ` ${doubt}` }));
  }
  const outputs = new OutputFolder(folder, [[/./, (path) => beginningOf(path, HEAD.length).startsWith(HEAD)]]);
  outputs.claim([DRAFT]);
  outputs.write({ [DRAFT]: document.toString() });
  return [
    `${join(folder, DRAFT)} proposes an effect for each tool that is not known. Correct it, and copy it to ${file}.`,
  ];
}
