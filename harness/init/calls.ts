// The calls with which a tool is explored. Each argument holds a marker, so that it can be found on the wire.

import { sameJson } from "../../cases/format/io/json.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { plainSchema, requiredNames, sampleArguments } from "../../cases/format/samples.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { argumentSchemas, isLocator } from "../../cases/format/tool-map.ts";

type Args = Record<string, unknown>;

const MAX_CHOICES = 12;
const MAX_OPTIONAL = 24;

function optionalNames(tool: ListedTool): string[] {
  const required = requiredNames(tool);
  return [...argumentSchemas(tool).keys()]
    .filter((name) => !required.includes(name) && !isLocator(name))
    .slice(0, MAX_OPTIONAL);
}

export function schemaOf(tool: ListedTool, argument: string): Record<string, unknown> {
  return plainSchema(argumentSchemas(tool).get(argument), tool.inputSchema);
}

/** What it requires, then all but its flags, then all. */
export function firstCalls(tool: ListedTool): Args[] {
  const [required, optional] = [requiredNames(tool), optionalNames(tool)];
  const values = optional.filter((name) => schemaOf(tool, name).type !== "boolean");
  return distinct([[], values, optional].map((names) => sampleArguments(tool, [...required, ...names])));
}

/** For a tool that refused its first calls: a flag may be a dry run, and a string an address, JSON or a word of the refusal. */
export function rescueCalls(tool: ListedTool, refusals: string[]): Args[] {
  const required = sampleArguments(tool, requiredNames(tool));
  const singles = optionalNames(tool).map((name) => ({ ...required, ...sampleArguments(tool, [name]) }));
  const texts = Object.keys(required).filter(
    (name) => typeof required[name] === "string" && !schemaOf(tool, name).enum,
  );
  const offered = refusals.flatMap(
    (text) =>
      /(?:one of|must be|expected|valid[\w ]*:|(?:options|use|available|supported)"?:)(.*)/i
        .exec(text)?.[1]
        ?.match(/\w[\w-]+/g) ?? [],
  );
  const addressFor = (name: string): string => `0x${4200 + texts.indexOf(name)}00`;
  const guessesFor = (name: string): string[] => [
    addressFor(name),
    '[{"name":"mark1q"}]',
    '{"name":"mark2q"}',
    "16",
    ...offered.slice(0, MAX_CHOICES),
  ];
  return distinct([
    ...singles,
    ...Object.entries(required).flatMap(([name, value]) =>
      typeof value === "boolean" ? [{ ...required, [name]: !value }] : [],
    ),
    { ...required, ...Object.fromEntries(texts.map((name) => [name, addressFor(name)])) },
    ...texts.flatMap((name) => guessesFor(name).map((guess) => ({ ...required, [name]: guess }))),
  ]);
}

/** The call that works, with each other argument in turn. */
export function singleCalls(tool: ListedTool, working: Args): Args[] {
  const others = optionalNames(tool).filter((name) => !Object.hasOwn(working, name));
  return others.map((name) => ({ ...working, ...sampleArguments(tool, [name]) }));
}

/** An address often shadows a name and changes the route, so each argument is also given alone and left out once. */
export function formCalls(tool: ListedTool, working: Args, refused: string[]): Args[] {
  const optional = optionalNames(tool).filter((name) => !refused.includes(name));
  const all = { ...sampleArguments(tool, optional), ...working };
  const without = (...names: string[]): Args =>
    Object.fromEntries(Object.entries(all).filter(([name]) => !names.includes(name)));
  const markers = sampleArguments(tool, Object.keys(all));
  const renewed = Object.keys(all).filter((name) => sameJson(all[name], markers[name]));
  const choices = Object.keys(all).flatMap((name) => {
    const { type, enum: members = type === "boolean" ? [true, false] : [] } = schemaOf(tool, name);
    const values = [members]
      .flat()
      .filter((value) => value !== null)
      .slice(0, MAX_CHOICES);
    return values.flatMap((value) => [
      { ...working, [name]: value },
      { ...all, [name]: value },
    ]);
  });
  return distinct([
    working,
    all,
    { ...all, ...sampleArguments(tool, renewed, 1) },
    ...optional.map((name) => without(name)),
    ...optional.map((name) => without(...optional.filter((other) => other !== name))),
    ...choices,
  ]);
}
