// What a case of the snapshot suite has shown of the server.

import { holdsKey } from "../../../cases/format/io/find-secrets.ts";
import { isRecord, parseJson, sameJson } from "../../../cases/format/io/json.ts";
import { distinct, groupBy } from "../../../cases/format/io/lists.ts";
import { MASK } from "../../../cases/format/io/secrets.ts";
import { eventsOf } from "../../../cases/format/log.ts";
import { plainSchema, requiredNames } from "../../../cases/format/samples.ts";
import {
  type Behaviour,
  type Facts,
  FOR_EVER,
  INDENTED,
  LISTING_CASE,
  NOTHING,
  TIMEOUTS_CASE,
  VARIES,
} from "../../../cases/format/snapshot.ts";
import { argumentSchemas, type ListedTool } from "../../../cases/format/tool-map.ts";
import { callsIn, type Request } from "./calls.ts";
import type { ObservedCase } from "./case.ts";
import type { StepCall } from "./steps.ts";

/** Dates, times, durations and the numbers that count them. */
const MOMENT =
  /\d{4}-\d\d-\d\d(?:[T ][\d:.,]+\S*)?|\b\d\d:\d\d:\d\d\S*|\b[\d.]+ ?(?:ms|s|seconds)\b|\b\d{10,13}(?:\.\d+)?\b|\b\d+\.\d{3,}(?:e-\d+)?/g;
const FIRST_EPHEMERAL_PORT = 32_768;

export function behaviourOf(observed: ObservedCase): Behaviour {
  const { testCase, events, calls } = observed;
  const [, part, name = ""] = /^[^/]+\/([^/]+)\/([^@]+)/.exec(testCase.id) ?? [];
  if (testCase.id.startsWith(LISTING_CASE)) return listed(observed);
  if (testCase.id.startsWith(TIMEOUTS_CASE)) return { timeouts: timeoutsIn(observed) };
  if (part === "calls") {
    const facts = {
      ...workedOut(calls.filter(({ step }) => !step.replies)),
      ...taken(calls.filter(({ step }) => step.replies)),
    };
    return Object.keys(facts).length > 0 ? { calls: { [name]: facts } } : {};
  }
  const places = eventsOf(events, "inspection").flatMap(({ found }) => found);
  const at = places.map((place) =>
    place.replace(/\d+$/, (port) => (Number(port) < FIRST_EPHEMERAL_PORT ? port : "any")),
  );
  return at.length > 0 ? { listens: { [name]: { at: distinct(at).sort().join(" and ") } } } : {};
}

function listed({ log, events }: ObservedCase): Behaviour {
  const itemsOf = (method: string, key: string): Record<string, unknown>[] =>
    callsIn(log, method, events).flatMap(({ answer }) =>
      [Object(answer?.message.result)[key] ?? []].flat().filter(isRecord),
    );
  const byName = (entries: [unknown, Facts][]): Record<string, Facts> =>
    Object.fromEntries(
      entries.map(([name, facts]) => [String(name), facts] as const).sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  const { tools = [] } = callsIn(log, "tools/list", events).at(-1) ?? {};
  const resources = [
    ...itemsOf("resources/list", "resources"),
    ...itemsOf("resources/templates/list", "resourceTemplates"),
  ];
  const argumentsOf = (prompt: Record<string, unknown>): Facts =>
    Object.fromEntries(
      [prompt.arguments ?? []]
        .flat()
        .filter(isRecord)
        .map(({ name, required }) => [name, required ? "required text" : "text"]),
    );
  return {
    tools: byName(tools.map((tool) => [tool.name, toolFacts(tool)])),
    resources: byName(
      resources.map(({ uri, uriTemplate, mimeType }) => [uri ?? uriTemplate, { type: String(mimeType ?? "any") }]),
    ),
    prompts: byName(itemsOf("prompts/list", "prompts").map((prompt) => [prompt.name, argumentsOf(prompt)])),
  };
}

function toolFacts(tool: ListedTool): Facts {
  const parameters = [...argumentSchemas(tool)].flatMap(([name, written]) => {
    const { type = "any", default: usual, enum: choices } = plainSchema(written, tool.inputSchema);
    const given = (usual ?? null) === null ? "" : ` = ${steady(name, usual)}`;
    const fact = `${requiredNames(tool).includes(name) ? "required " : ""}${type}${given}`;
    return [[name, fact], ...(Array.isArray(choices) ? [[`${name} takes`, choices.map(String)]] : [])];
  });
  const hints = Object.entries("annotations" in tool && isRecord(tool.annotations) ? tool.annotations : {})
    .filter(([name, value]) => name.endsWith("Hint") && typeof value === "boolean")
    .map(([name, value]) => [`(${name})`, String(value)]);
  return Object.fromEntries([...parameters, ...hints]);
}

/** A tool's first route stands for its others. */
function timeoutsIn({ steps }: ObservedCase): Record<string, Facts> {
  const seen = steps.flatMap(({ calls: [call], events }) => {
    const [seconds] = eventsOf(events, "inspection").flatMap(({ found }) => found);
    const waits = Number.isFinite(Number(seconds)) ? `${seconds} s` : FOR_EVER;
    return call && seconds ? [[call.tool, { waits }] as const] : [];
  });
  return Object.fromEntries([...groupBy(seen, ([tool]) => tool).values()].map(([first]) => first));
}

/** What a mapping leaves open: the parameters that the tool works out, and the changes that it makes on the side. */
function workedOut(calls: StepCall[]): Facts {
  const valuesOf = ({ path, query, body }: Request): Record<string, unknown> => ({ ...path, ...query, ...body });
  const facts = calls.flatMap(({ mapping: { computes = [], also = [] } = {}, args, last, requests }) => {
    const sentTo = (route: string): string[] =>
      requests
        .filter((each) => each.route === route && each.effect !== "read")
        .map((each) => steady("", valuesOf(each)));
    const changing = distinct(also).filter((route) => sentTo(route).length > 0);
    const sent = [
      ...computes.map((param) => [param, last ? steady(param, valuesOf(last)[param]) : NOTHING]),
      ...changing.map((route) => [route, sentTo(route).includes(VARIES) ? VARIES : sentTo(route).join(", then ")]),
    ];
    return sent.map(([what, value]) => [`sends ${what} for ${JSON.stringify(args)}`, value]);
  });
  return Object.fromEntries(facts);
}

function steady(name: string, value: unknown): string {
  const text = JSON.stringify(inKeyOrder(value)) ?? NOTHING;
  return holdsKey(name, value) || text.includes(MASK) || text.replace(MOMENT, "") !== text ? VARIES : text;
}

/** The order of an object's keys is layout, and so is that of JSON inside a text. */
function inKeyOrder(value: unknown): unknown {
  if (typeof value === "string" && /^[[{]/.test(value)) return JSON.stringify(inKeyOrder(parseJson(value))) ?? value;
  if (Array.isArray(value)) return value.map(inKeyOrder);
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, inKeyOrder(value[key])]),
  );
}

/** The first two calls had one reply. Each later one differs from it in one value. */
function taken([first, again, ...varied]: StepCall[]): Facts {
  const textOf = (call: StepCall | undefined): string => call?.result?.text ?? "";
  const replyTo = ({ step }: StepCall): unknown => {
    const { json, text = "" } = step.replies?.[0] ?? {};
    return json ?? parseJson(text) ?? text;
  };
  if (!first) return {};
  const timeless = (call: StepCall | undefined): string => textOf(call).replace(MOMENT, "");
  const isSteady = timeless(first) === timeless(again);
  const facts: Record<string, string[]> = { shows: [], uses: [], "keeps the white space of": [] };
  for (const call of varied) {
    const [path, value] = changeBetween(replyTo(first), replyTo(call), "") ?? [];
    const has = (part: string): boolean =>
      [part, JSON.stringify(part).slice(1, -1)].some(
        (each) => textOf(call).includes(each) && !textOf(first).includes(each),
      );
    if (path === undefined || !call.result) continue;
    const isIndented = String(value).endsWith(INDENTED);
    const mark =
      typeof value === "number"
        ? [String(value), value.toString(16), value.toLocaleString("en")]
        : [
            String(value)
              .split("\n")
              .at(-1)
              ?.replace(/^(0x)?0*/, "") ?? "",
          ];
    if (isIndented && has("    indented")) facts["keeps the white space of"]?.push(path);
    else if (!isIndented && typeof value !== "boolean" && mark.some(has)) facts.shows?.push(path);
    else if (!isIndented && isSteady && timeless(call) !== timeless(first)) facts.uses?.push(path);
  }
  return Object.fromEntries(Object.entries(facts).filter(([, paths]) => paths.length > 0));
}

function changeBetween(before: unknown, after: unknown, path: string): [string, unknown] | undefined {
  if (sameJson(before, after)) return undefined;
  if (typeof after !== "object" || after === null) return [path || "the reply", after];
  const name = (key: string): string => (Array.isArray(after) ? `${path}[]` : path ? `${path}.${key}` : key);
  return Object.entries(after)
    .map(([key, child]) => changeBetween(Object(before)[key], child, name(key)))
    .find(Boolean);
}
