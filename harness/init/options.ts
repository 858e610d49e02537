// The values with which a new snapshot tries each argument, beyond the examples of its tool's mapping.

import { distinct } from "../../cases/format/io/lists.ts";
import { type Behaviour, itemMark, optionsIn, optionText, PASSES_ON } from "../../cases/format/snapshot.ts";
import type { Target } from "../../cases/format/target.ts";
import { argumentSchemas, isLocator, type ListedTool, writtenMappings } from "../../cases/format/tool-map.ts";
import { schemaOf } from "./calls.ts";
import { isManaging } from "./survey.ts";

const MOST_CHOICES = 8;
const FRACTION = 0.75;
/** Above the round numbers to which a value is usually held. */
const LARGE = 5000;
/** As the first, the last or the number of the rows to show, it gives a different part of a reply. */
const FEW = 3;

/** The earlier options stay, so that a description in other words loses none. */
export function optionsToTry(tools: ListedTool[], target: Target, earlier: Behaviour["options"]): Behaviour["options"] {
  const mappings = writtenMappings(target);
  const entries = tools.flatMap((tool) => {
    const own = mappings.filter((mapping) => mapping.tool === tool.name && mapping.route);
    if (own.length === 0 || isManaging(tool)) return [];
    const names = [...argumentSchemas(tool).keys()].filter((name) => !isLocator(name));
    const travels = (name: string): boolean => own.some(({ arguments: links }) => !links || name in links);
    const options = [
      ...names.flatMap((name) => valuesFor(tool, name, travels(name)).map((value) => [name, value] as const)),
      ...optionsIn(earlier?.[tool.name]).filter(([name]) => names.includes(name)),
    ];
    return [[tool.name, { [PASSES_ON]: distinct(options.map(([name, value]) => optionText(name, value))) }]];
  });
  return Object.fromEntries(entries);
}

/** Other suites try the plain values of an argument that travels to the plugin. */
function valuesFor(tool: ListedTool, name: string, travels: boolean): unknown[] {
  const { type, enum: members, maximum = LARGE } = schemaOf(tool, name);
  if (Array.isArray(members)) return members.filter((each) => each !== null).slice(0, MOST_CHOICES);
  // The example may have either value.
  if (type === "boolean") return travels ? [] : [true, false];
  if (type === "integer" || type === "number")
    return [...(type === "number" ? [FRACTION] : []), travels ? Math.min(LARGE, Number(maximum)) : FEW];
  if (type === "array") return travels ? [] : [[itemMark(1, FEW)]];
  const choices = describedChoices(tool, name).slice(0, MOST_CHOICES);
  return type !== "string" ? [] : choices.length > 0 || travels ? choices : [itemMark(1, FEW)];
}

/** Most servers name a parameter's choices only in prose: in quotes, between bars, or after "one of". */
export function describedChoices(tool: ListedTool, name: string): string[] {
  const lines = String(("description" in tool && tool.description) || "").split("\n");
  const own = lines.filter((line) => line.replace(/^[\s*`-]*(:param )?/, "").split(/[\s:`(]/)[0] === name);
  const prose = [schemaOf(tool, name).description ?? "", ...own].join("\n");
  const quoted = [...prose.matchAll(/(["'`])([\w.-]{1,24})\1/g)].map(([, , word = ""]) => word);
  const listed = [
    ...prose.matchAll(/(?:one of:? |\()(\w+(?:(?:,? or |, )\w+)+)(?=[);]|\.?$|\. )|(\w+(?: ?\| ?\w+)+)/gim),
  ].flatMap(([, commas, bars]) => (commas ?? bars ?? "").split(/,? or |, | ?\| ?/));
  return distinct([...quoted, ...listed]).filter((word) => word !== name);
}
