// Finds out how a server that holds or launches Ghidra is asked about a program, and writes that into a target.

import { existsSync } from "node:fs";
import { isMap, parseDocument } from "yaml";
import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { type EventOf, eventsOf } from "../../cases/format/log.ts";
import { hasBackend } from "../../cases/format/target.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { counted, someOf } from "../../reports/plain-text.ts";
import type { CaseResult } from "../../reports/results.ts";
import { bind } from "../answers/roles.ts";
import { selectCases } from "../plan/select.ts";
import type { Options } from "../run/config-file.ts";
import { hasGhidra, loadSubject, selectionOf } from "../run/options.ts";
import { runTrial, setupProblem, type Trials } from "../run/trial.ts";
import { LAYOUT, schemaHint, TARGET_FILE } from "./files.ts";

const HEAD = `format: 1
name: my-server
extends: generic
# Each tool's role, and the arguments with which it has worked. A tool that is not listed is bound by its name.
answers:
  tools: {}
`;

export interface Bindings {
  /** The whole of the target file. */
  text: string;
  notes: string[];
  /** The server showed no program, so no binding is confirmed. */
  isUnfinished: boolean;
}

/** Whether an earlier init has written a target for a server with no backend. */
export function hasBindings(): boolean {
  return existsSync(TARGET_FILE) && !hasBackend(loadSubject({ target: TARGET_FILE }).target);
}

/** Undefined for a server that shows no program and cannot be given one. `tools` are those that it lists. */
export async function findBindings(
  options: Options,
  tools: ListedTool[] | undefined,
  conditions: Trials["conditions"],
): Promise<Bindings | undefined> {
  const roles = tools && bind(tools).map(({ role }) => role);
  const isGiven = hasGhidra(options) || hasBindings();
  if (!isGiven && roles && !roles.some((role) => role === "functions" || role === "decompile")) return undefined;
  const subject = loadSubject({ target: hasBindings() ? TARGET_FILE : "generic" });
  subject.target.answers ??= {};
  const variants = selectCases(selectionOf({ suite: ["answers"], transport: options.transport }), subject);
  const trial = await runTrial(options, subject, variants, conditions);
  const problem = setupProblem(trial);
  if (problem && isGiven) throw new InputError(problem);
  const [events = []] = trial.logs;
  const [witness] = eventsOf(events, "witness");
  if (!witness && !isGiven && !roles?.includes("open")) return undefined;
  if (existsSync(TARGET_FILE) && !hasBindings())
    throw new InputError(`${TARGET_FILE} is there, and is the target of a bridge. Move it away, and run init again.`);

  const document = parseDocument(hasBindings() ? readText(TARGET_FILE) : schemaHint("target") + HEAD);
  const bound = eventsOf(events, "bound");
  for (const { operation, role, args } of bound) {
    const path = ["answers", "tools", operation];
    if (!document.hasIn(path)) document.setIn(path, document.createNode({ role, args }, { flow: true }));
  }
  const written = document.getIn(["answers", "tools"]);
  if (isMap(written) && written.items.length > 0) written.flow = false;

  const { cases } = trial.results;
  const [first] = cases;
  const notes = witness
    ? accountOf(cases, bound, witness)
    : [`No binding is confirmed, since ${first?.reason}.`, ...missingGhidra()];
  return { text: document.toString({ ...LAYOUT, lineWidth: 0 }), notes, isUnfinished: !witness };
}

function missingGhidra(): string[] {
  return process.env.GHIDRA_INSTALL_DIR ? [] : ["GHIDRA_INSTALL_DIR is not set. Most servers find Ghidra by it."];
}

function accountOf(cases: CaseResult[], bound: EventOf<"bound">[], { fixture }: EventOf<"witness">): string[] {
  const PREFIX = "answers/tools/";
  const ofTools = cases.filter(({ id }) => id.startsWith(PREFIX));
  const operationOf = (id: string): string => id.slice(PREFIX.length).replace(/@.*/, "");
  const named = (what: string, some: CaseResult[]): string[] =>
    some.length > 0
      ? [
          `${what}: ${someOf(
            some.map(({ id }) => operationOf(id)),
            8,
          )}.`,
        ]
      : [];
  const roles = groupBy(bound, ({ role }) => role);
  return [
    `The server shows ${fixture ? "the fixture" : "a program of its own, so no answer is known"}.`,
    `Of its ${counted(ofTools.length, "operation")}, ${bound.length} have worked in ${counted(roles.size, "role")}.`,
    ...named(
      "These have no role, so the truth of their answers is not checked",
      ofTools.filter(
        ({ status, id }) => status === "pass" && !bound.some(({ operation }) => operation === operationOf(id)),
      ),
    ),
    ...named(
      "These are not called here",
      ofTools.filter(({ skipCause }) => skipCause === "environment"),
    ),
    ...named(
      "These fail a check, which the run will show",
      ofTools.filter(({ status }) => status === "fail"),
    ),
    ...named(
      `No call to these succeeded, so a run exits 3 until you give them "args" in ${TARGET_FILE} or accept that with --update-baseline`,
      ofTools.filter(({ status }) => status === "untested"),
    ),
  ];
}
