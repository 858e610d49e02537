// What a case of the snapshot suite has shown of the server.

import { sha256 } from "../../../cases/format/io/digest.ts";
import { holdsKey } from "../../../cases/format/io/find-secrets.ts";
import { isRecord, parseJson, sameJson } from "../../../cases/format/io/json.ts";
import { distinct, groupBy, without } from "../../../cases/format/io/lists.ts";
import { MASK } from "../../../cases/format/io/secrets.ts";
import { eventsOf } from "../../../cases/format/log.ts";
import { plainSchema, requiredNames } from "../../../cases/format/samples.ts";
import {
  type Behaviour,
  BYTES,
  type Facts,
  FOR_EVER,
  INDENTED,
  itemMark,
  LISTING_CASE,
  NOTHING,
  optionText,
  PASSES_ON,
  ROWS,
  TIMEOUTS_CASE,
  VARIES,
} from "../../../cases/format/snapshot.ts";
import type { Target } from "../../../cases/format/target.ts";
import { argumentSchemas, type ListedTool } from "../../../cases/format/tool-map.ts";
import { callsIn, type Request } from "./calls.ts";
import type { ObservedCase } from "./case.ts";
import { looksFailed, withoutMoments } from "./result.ts";
import type { StepCall } from "./steps.ts";

const PASSES_IT_ON = "passes it on";
/** Enough to show a change, and too few to confirm a guess at a key. */
const DIGEST_DIGITS = 4;
const FIRST_EPHEMERAL_PORT = 32_768;

export function behaviourOf(observed: ObservedCase): Behaviour {
  const { testCase, events, calls } = observed;
  const [, part, name = ""] = /^[^/]+\/([^/]+)\/([^@]+)/.exec(testCase.id) ?? [];
  if (testCase.id.startsWith(LISTING_CASE)) return listed(observed);
  if (testCase.id.startsWith(TIMEOUTS_CASE)) return { timeouts: timeoutsIn(observed) };
  if (part === "calls" || part === "options") {
    const [scripted, plain] = [calls.filter(({ step }) => step.replies), calls.filter(({ step }) => !step.replies)];
    const facts =
      part === "calls" ? { ...workedOut(plain), ...taken(scripted) } : optionFacts(scripted, observed.target);
    return Object.keys(facts).length > 0 ? { [part]: { [name]: facts } } : {};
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

/** The first two calls have no option. Each later one has one, which is held only if it changes something. */
function optionFacts([first, again, ...others]: StepCall[], { housekeeping = [] }: Target): Facts {
  if (!first) return {};
  const mainOf = ({ last, requests }: StepCall): Request | undefined => last ?? requests.at(-1);
  const sentBy = (call: StepCall | undefined): Record<string, unknown> => {
    const request = call && mainOf(call);
    return request ? valuesOf(request) : {};
  };
  const usual = sentBy(first);
  const changedIn = (call: StepCall | undefined): string[] =>
    Object.keys({ ...usual, ...sentBy(call) })
      .filter((param) => !sameJson(usual[param], sentBy(call)[param]))
      .sort();
  // A clock may not have moved between the first two.
  const anew = [...changedIn(again), ...Object.keys(usual).filter((param) => hasMoment(JSON.stringify(usual[param])))];
  const hasFailed = ({ result }: StepCall): boolean => !result || looksFailed(result);
  const usualRows = rowsIn(first);
  const asidesOf = (call: StepCall | undefined): string[] =>
    distinct(call?.requests.map(({ route }) => route) ?? []).filter(
      (route) => call && route !== mainOf(call)?.route && !housekeeping.includes(route),
    );
  // A number may be the time that the call took.
  const wording = (call: StepCall | undefined): string => timeless(call).replace(/\d+(\.\d+)?/g, "0");
  // A change that says what it was given, or a result that only repeats the value, may still have lost it.
  const isReworded = (call: StepCall, value: unknown): boolean =>
    mainOf(first)?.effect === "read" &&
    wording(first) === wording(again) &&
    wording(call) !== wording(first) &&
    !(textOf(call).includes(String(value)) && !textOf(first).includes(String(value)));
  const tried = others.flatMap((call) => {
    const [request, sent] = [mainOf(call), sentBy(call)];
    const [argument, value] = Object.entries(call.args).find(([name, each]) => !sameJson(first.args[name], each)) ?? [];
    if (argument === undefined) return [];
    // Of any other value, the server may have refused the form.
    const holdsBack = typeof value === "boolean" && again && mainOf(again);
    if (!request) return holdsBack ? { option: optionText(argument, value), effect: "sends nothing" } : [];
    const changed = changedIn(call).filter((param) => !anew.includes(param));
    const rest = changed.filter((param) => spelt(value) !== spelt(sent[param]));
    const rows = hasFailed(call) ? usualRows : rowsIn(call, value);
    const effects = [
      ...(rest.length < changed.length ? [PASSES_IT_ON] : []),
      ...(request.route === mainOf(first)?.route ? [] : [`goes to ${request.route}`]),
      ...rest.map((param) => `sends ${param} = ${steady(param, sent[param], digestOf)}`),
      // The first call may ask for something that the server then keeps.
      ...without(asidesOf(call), [...asidesOf(first), ...asidesOf(again)]).map((route) => `also asks ${route}`),
      ...without(asidesOf(again), asidesOf(call)).map((route) => `does not ask ${route}`),
      ...(sameJson(rows, usualRows) ? [] : [`shows ${rows.join(" and ") || "no row"}`]),
      ...(hasFailed(call) && !hasFailed(first) ? ["fails"] : []),
    ];
    if (effects.length === 0 && isReworded(call, value)) effects.push("changes the result");
    return effects.length > 0 ? { option: optionText(argument, value), effect: effects.join(", ") } : [];
  });
  const lists = Object.entries({
    // Other suites hold a whole reply to all its rows.
    shows: (first.mapping?.reply ?? "whole") === "whole" ? [] : usualRows.filter((rows) => rows.startsWith("each")),
    [PASSES_ON]: tried.flatMap(({ option, effect }) => (effect === PASSES_IT_ON ? option : [])),
  });
  return Object.fromEntries([
    ...lists.filter(([, items]) => items.length > 0),
    ...tried.flatMap(({ option, effect }) => (effect === PASSES_IT_ON ? [] : [[`with ${option}`, effect]])),
  ]);
}

/** For each list or text of the reply, the rows that the result has. */
function rowsIn(call: StepCall, option?: unknown): string[] {
  const reply = JSON.stringify(replyTo(call));
  // A result may repeat an option's value, which is then a mark without the rest of its row.
  const lists = distinct([...reply.matchAll(/row(\d+)x01/g)].map(([, list]) => Number(list)));
  return lists.flatMap((list) => {
    const isShown = (row: number): boolean =>
      call.result?.text.includes(itemMark(list, row) + (option === itemMark(list, row) ? "_" : "")) === true;
    const shown = Array.from({ length: ROWS }, (_, index) => index + 1).filter(isShown);
    const [path] = changeBetween(parseJson(reply.replace(itemMark(list, 1), "")), replyTo(call), "") ?? [];
    const which = shown.length === ROWS ? "each row" : `rows ${shown.join(" ")}`;
    return shown.length > 0 ? `${which} of ${path?.replace(/\[\].*/, "") || "the reply"}` : [];
  });
}

/** A query or a form has every value as text, and a language may write 5000 as 5000.0 or true as True. */
function spelt(value: unknown): string {
  return String(value)
    .replace(/^(True|False)$/, (flag) => flag.toLowerCase())
    .replace(/^(\d+)\.0$/, "$1");
}

function valuesOf({ path, query, body }: Request): Record<string, unknown> {
  return { ...path, ...query, ...body };
}

function replyTo({ step }: StepCall): unknown {
  const { json, text = "" } = step.replies?.[0] ?? {};
  return json ?? parseJson(text) ?? text;
}

function steady(name: string, value: unknown, forKey = (_text: string) => VARIES): string {
  const text = JSON.stringify(inKeyOrder(value)) ?? NOTHING;
  if (text.includes(MASK) || hasMoment(text)) return VARIES;
  return holdsKey(name, value) ? forKey(text) : text;
}

function hasMoment(text: string): boolean {
  return withoutMoments(text) !== text;
}

/** What an option has made of the harness's own values is seldom a key, though encoded bytes look like one. */
function digestOf(text: string): string {
  return `(digest ${sha256(text).slice(0, DIGEST_DIGITS)})`;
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
  if (!first) return {};
  const isSteady = timeless(first) === timeless(again);
  const facts: Record<string, string[]> = { shows: [], uses: [], "keeps the white space of": [] };
  const [usedBytes, unusedBytes] = [new Set<string>(), new Set<string>()];
  for (const call of varied) {
    const [path, value] = changeBetween(replyTo(first), replyTo(call), "") ?? [];
    const has = (part: string): boolean =>
      [part, JSON.stringify(part).slice(1, -1)].some(
        (each) => textOf(call).includes(each) && !textOf(first).includes(each),
      );
    if (path === undefined || !call.result) continue;
    if (isOfBytes(value)) {
      if (timeless(call) === timeless(first)) unusedBytes.add(path);
      else usedBytes.add(path);
      continue;
    }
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
  for (const path of isSteady ? usedBytes : []) if (!unusedBytes.has(path)) facts.uses?.push(`each byte of ${path}`);
  return Object.fromEntries(Object.entries(facts).filter(([, paths]) => paths.length > 0));
}

function textOf(call: StepCall | undefined): string {
  return call?.result?.text ?? "";
}

function timeless(call: StepCall | undefined): string {
  return withoutMoments(textOf(call));
}

function isOfBytes(value: unknown): boolean {
  return typeof value === "string" && value.replaceAll(" ", "").length === BYTES * 2 && /^[\da-f ]+$/.test(value);
}

function changeBetween(before: unknown, after: unknown, path: string): [string, unknown] | undefined {
  if (sameJson(before, after)) return undefined;
  if (typeof after !== "object" || after === null) return [path || "the reply", after];
  const name = (key: string): string => (Array.isArray(after) ? `${path}[]` : path ? `${path}.${key}` : key);
  return Object.entries(after)
    .map(([key, child]) => changeBetween(Object(before)[key], child, name(key)))
    .find(Boolean);
}
