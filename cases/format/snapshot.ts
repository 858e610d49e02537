// `ghidra-snapshot.yaml`: what a server did when it was last accepted. It holds facts, and never wording.

import { type Static, Type } from "@sinclair/typebox";
import { parseJson } from "./io/json.ts";
import { groupBy } from "./io/lists.ts";
import { closed, FormatVersion } from "./schema-parts.ts";
import type { Target } from "./target.ts";
import { isLocator, writtenMappings } from "./tool-map.ts";

export const SNAPSHOT_FILE = "ghidra-snapshot.yaml";
export const SNAPSHOT_SUITE = "snapshot";
/** The case that sees each of these parts. The others are seen by the case of their own name. */
export const LISTING_CASE = `${SNAPSHOT_SUITE}/lists`;

export const TIMEOUTS_CASE = `${SNAPSHOT_SUITE}/timeouts`;
/** Begins the id of the case that stands for an argument of no known effect. */
export const IGNORED_CASES = `${SNAPSHOT_SUITE}/ignored/`;

/** Ends a fact in the place of a value that is a secret, or differs from one start or machine to the next. */
export const VARIES = "(varies)";
/** The value of a parameter that is not sent. */
export const NOTHING = "nothing";
export const FOR_EVER = "for ever";
/** Ends a text in a reply, to see whether its white space is kept. */
export const INDENTED = "\n    indented\n\n\tlast";
/** The options that reach the plugin as they were given, and do no more. Each other one is a fact of its own, under `with`. */
export const PASSES_ON = "passes on";
/** How many items each list has, and how many lines each text, in the reply with which options are tried. */
export const ROWS = 12;
/** How long a value in hex is made, before each of its bytes is changed in turn. It fills more than one line of a dump. */
export const BYTES = 20;

const FactsSchema = Type.Record(
  Type.String(),
  Type.Union([Type.String(), Type.Array(Type.String())], { errorText: "must be text or a list of texts" }),
);
const part = (description: string) => Type.Optional(Type.Record(Type.String(), FactsSchema, { description }));

export const SnapshotSchema = closed(
  {
    format: FormatVersion,
    tools: part("By tool: each parameter with its type and default, and the hints."),
    resources: part("By URI or template."),
    prompts: part("By prompt: each argument."),
    calls: part(
      "By tool: the values that it works out, and the values of a reply that its result shows or depends on.",
    ),
    options: part("By tool: what one more argument changes in its requests and its result."),
    timeouts: part("By tool: how long it waits for the plugin's reply."),
    listens: part("By transport: where it listens if it is given no address."),
  },
  { title: "ghidra-mcp-harness snapshot" },
);

export type Snapshot = Static<typeof SnapshotSchema>;
export type Behaviour = Omit<Snapshot, "format">;
export type Facts = Static<typeof FactsSchema>;
type Part = keyof Behaviour;

export interface Difference {
  /** Nothing is harmed by what was `added`. */
  kind: "added" | "lost" | "changed";
  part: Part;
  name: string;
  before: string;
  after: string;
}

type Change = Omit<Difference, "part" | "name">;

export const PARTS = ["tools", "resources", "prompts", "calls", "options", "timeouts", "listens"] as const;
/** Of a value that a result used to depend on, it is no loss that it is now shown. */
const ALSO_UNDER: Record<string, string> = { uses: "shows" };

/** Starts each item of a list, and each line of a text, in the reply with which options are tried. */
export function itemMark(list: number, row: number): string {
  return `row${list}x${String(row).padStart(2, "0")}`;
}

export function optionText(argument: string, value: unknown): string {
  return `${argument} = ${JSON.stringify(value)}`;
}

/** A run repeats the options that the snapshot names, and so does not depend on the words that suggested them. */
export function optionsIn(facts: Facts = {}): [string, unknown][] {
  const texts = [facts[PASSES_ON] ?? [], Object.keys(facts).flatMap((key) => /^with (.*)/s.exec(key)?.[1] ?? [])];
  return [...new Set(texts.flat())].flatMap((text): [string, unknown][] => {
    const [, argument, json = ""] = /^(.+?) = (.*)/s.exec(text) ?? [];
    return argument ? [[argument, parseJson(json)]] : [];
  });
}

/** The arguments of bridged tools that no mapping carries and for which no effect is on record, as `TOOL.NAME`. */
export function ignoredArguments({ tools = {}, options = {} }: Behaviour, target: Target): string[] {
  const selecting = Object.keys(target.instances?.argument ?? {});
  const bridged = writtenMappings(target).filter(({ route }) => route);
  return [...groupBy(bridged, ({ tool }) => tool)].flatMap(([tool, mappings]) => {
    if (!Object.hasOwn(tools, tool) || mappings.some(({ arguments: links }) => !links)) return [];
    const known = mappings.flatMap(({ arguments: links = {}, exact = [], examples = [], computes }) =>
      // What a tool works out from its examples is held under `calls`.
      [links, ...exact.map(({ args }) => args), ...(computes ? examples : [])].flatMap(Object.keys),
    );
    const used = new Set([...known, ...selecting, ...optionsIn(options[tool]).map(([name]) => name)]);
    const parameters = Object.entries(tools[tool] ?? {}).filter(
      ([key, fact]) => !(Array.isArray(fact) || key[0] === "("),
    );
    return parameters.flatMap(([name]) => (used.has(name) || isLocator(name) ? [] : `${tool}.${name}`));
  });
}

export function caseFor(part: Part, name: string): string {
  if (part === "timeouts") return TIMEOUTS_CASE;
  return ["calls", "options", "listens"].includes(part) ? `${SNAPSHOT_SUITE}/${part}/${name}` : LISTING_CASE;
}

/** `isSeen` says which entries the later side could show at all. */
export function differences(before: Behaviour, after: Behaviour, isSeen = (_id: string) => true): Difference[] {
  return PARTS.flatMap((part) => {
    const [old, now] = [new Map(Object.entries(before[part] ?? {})), new Map(Object.entries(after[part] ?? {}))];
    return [...new Set([...old.keys(), ...now.keys()])]
      .filter((name) => isSeen(caseFor(part, name)))
      .flatMap((name): Difference[] => {
        const [earlier, later] = [old.get(name), now.get(name)];
        if (part === "timeouts")
          return betweenTimeouts(earlier?.waits, later?.waits).map((each) => ({ part, name, ...each }));
        if ((earlier && later) || part === "calls" || part === "options")
          return between(earlier ?? {}, later ?? {}).map((each) => ({ part, name, ...each }));
        const [was, is] = earlier ? ["is there", "is gone"] : ["is not there", "is new"];
        return [{ kind: earlier ? "lost" : "added", part, name, before: was, after: is }];
      });
  });
}

/** Only a longer timeout is no harm. One that no longer shows may be gone. */
function betweenTimeouts(earlier: unknown, later: unknown): Change[] {
  if (earlier === later) return [];
  const isLonger = Number.parseFloat(String(later)) > Number.parseFloat(String(earlier));
  const [before = "", after = ""] = [earlier, later].map((time) => `waits ${time ?? "for a time that does not show"}`);
  return [{ kind: earlier === undefined || isLonger ? "added" : "changed", before, after }];
}

function between(before: Facts, after: Facts): Change[] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...now.keys()])].flatMap((key): Change[] => {
    const [earlier, later] = [old.get(key), now.get(key)];
    if (Array.isArray(earlier) || Array.isArray(later)) {
      const [was, is] = [[earlier ?? []].flat(), [later ?? []].flat()];
      const kept = [...is, now.get(ALSO_UNDER[key] ?? key) ?? []].flat();
      const [lost, added] = [was.filter((item) => !kept.includes(item)), is.filter((item) => !was.includes(item))];
      return [
        ...lost.map((item) => ({ kind: "lost" as const, before: `${key} ${item}`, after: `no longer ${key} ${item}` })),
        ...added.map((item) => ({ kind: "added" as const, before: "did not", after: `${key} ${item}` })),
      ];
    }
    const isAnyValue =
      earlier?.endsWith(VARIES) &&
      !key.startsWith("with ") &&
      later !== NOTHING &&
      later?.startsWith(earlier.replace(VARIES, ""));
    if (earlier === later || isAnyValue) return [];
    // A call that used to work does not give it.
    const isDemand = later?.startsWith("required") === true;
    const isRelaxed = earlier?.startsWith("required ") && later?.startsWith(earlier.replace("required ", ""));
    const kind = later === undefined ? "lost" : (earlier === undefined && !isDemand) || isRelaxed ? "added" : "changed";
    return [{ kind, before: `${key}: ${earlier ?? "none"}`, after: `${key}: ${later ?? "none"}` }];
  });
}
