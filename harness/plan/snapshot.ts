// The cases that show what a snapshot holds. They expect nothing: the judge sets what they saw beside the snapshot.

import type { Case } from "../../cases/format/case.ts";
import type { Recording } from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import {
  BYTES,
  caseFor,
  IGNORED_CASES,
  INDENTED,
  ignoredArguments,
  itemMark,
  LISTING_CASE,
  optionsIn,
  ROWS,
  type Snapshot,
  TIMEOUTS_CASE,
} from "../../cases/format/snapshot.ts";
import type { Step } from "../../cases/format/step.ts";
import { hasOwnRules, leastCalls, type Offer } from "./each-tool.ts";

type Path = (string | number)[];

/** A change to one of these would turn a reply into a failure. */
const VERDICT = /^(success|ok|status|error|connected)$/;
const TOTAL = /total|^size$|count$/i;
const PROSE = /code|decompil|comment|text|listing|disassembl|output/i;
const HEX = /^(0x)?[\da-f]{6,}$/i;
const MOST_VALUES = 60;
const LISTS = ["resources/list", "resources/templates/list", "prompts/list"];

export function snapshotCases(offer: Offer, recordings: Recording[], snapshot: Snapshot): Case[] {
  // On another profile the server may have other tools.
  const [server] = offer.backend.variants;
  const backends = { main: server ? { server } : {} };
  const listing: Case = {
    id: LISTING_CASE,
    title: "It still has its tools, resources and prompts, with their parameters, defaults and hints",
    shared: true,
    backends,
    steps: [{ rpc: "tools/list" }, ...LISTS.map((rpc): Step => ({ rpc, ifDeclared: true }))],
  };
  const exampleFor = (route: string): string => recordings.find(({ path }) => path === route)?.response ?? "{}";
  const own = leastCalls(offer)
    .filter(({ mapping }) => hasOwnRules(mapping, offer))
    .map((way) => ({ ...way, example: exampleFor(way.route.path) }));
  const calls = own.flatMap(({ name, mapping, call, example }): Case[] => {
    // A result that holds the whole reply is held to that by the other suites.
    const replies = (mapping.reply ?? "whole") === "whole" ? [] : variations(example);
    const worked = (mapping.computes ?? mapping.also) ? (mapping.examples ?? [call.args]) : [];
    const steps: Step[] = [
      ...replies.map((reply) => ({ ...call, replies: [reply] })),
      ...worked.map((args) => ({ ...call, args })),
    ];
    const title = "It still sends what it works out, and its result still shows what it showed";
    return steps.length > 0 ? [{ id: caseFor("calls", name), title, shared: true, backends, steps }] : [];
  });
  // A result may draw on the replies to a tool's other reads too.
  const asides = own.flatMap(({ name, mapping: { also = [] }, call }) =>
    offer.routes.flatMap(({ path: route, effect }): Case[] => {
      if (effect !== "read" || !also.includes(route)) return [];
      const steps = variations(exampleFor(route)).map((reply): Step => ({ ...call, route, replies: [reply] }));
      const title = `Its result still shows what it showed of the reply to ${route}`;
      return [{ id: caseFor("calls", `${name}+${route}`), title, shared: true, backends, steps }];
    }),
  );
  const options = own.flatMap(({ name, call, example }): Case[] => {
    if (!snapshot.options || !Object.hasOwn(snapshot.options, name)) return [];
    const replies = [withRows(example)];
    // Twice without an option, to see which values are made up anew for each call.
    const more = [{}, {}, ...optionsIn(snapshot.options[name]).map(([argument, value]) => ({ [argument]: value }))];
    const steps = more.map((each): Step => ({ ...call, args: { ...call.args, ...each }, replies }));
    return [
      { id: caseFor("options", name), title: "Each option still does what it did", shared: true, backends, steps },
    ];
  });
  const timed = leastCalls(offer).map(({ call }): Step => ({ ...call, timed: true }));
  const timeouts: Case = {
    id: TIMEOUTS_CASE,
    title: "Each tool still waits as long for the plugin as it did",
    shared: true,
    costly: true,
    backends,
    steps: timed,
  };
  const listens = Object.keys(snapshot.listens ?? {}).map(
    (transport): Case => ({
      id: caseFor("listens", transport),
      title: "Without an address, it still listens where it did",
      backends,
      transports: ["stdio"],
      flags: ["--transport", transport],
      ready: "listening",
      steps: [{ inspect: "listeners" }],
    }),
  );
  const ignored = ignoredArguments(snapshot, offer.target).map(
    (name): Case => ({ ...listing, id: IGNORED_CASES + name, title: `The argument ${name} has an effect` }),
  );
  return [
    listing,
    ...calls,
    ...asides,
    ...options,
    ...ignored,
    ...(timed.length > 0 && snapshot.timeouts ? [timeouts] : []),
    ...listens,
  ];
}

/** The example with values that all differ, twice, and then with each value changed in turn. */
function variations(example: string): ScriptedReply[] {
  const json = parseJson(example);
  if (typeof json !== "object" || json === null)
    return [example, example, `${example}\nvalue0b`, example + INDENTED].map((text) => ({ text }));
  const leaves = leavesIn(json, [])
    .filter(({ path }) => !VERDICT.test(String(path.at(-1))))
    .slice(0, MOST_VALUES);
  const base = leaves.reduce<unknown>(
    (whole, leaf, index) => withValue(whole, leaf.path, distinctValue(leaf, index)),
    json,
  );
  const changed = leaves.flatMap((leaf, index) => {
    const other = withValue(base, leaf.path, otherValue(leaf, index));
    if (isBytes(leaf))
      return [other, ...Array.from({ length: BYTES }, (_, at) => withValue(base, leaf.path, bytesLike(leaf, at)))];
    return isProse(leaf) ? [other, withValue(base, leaf.path, `value${index}b${INDENTED}`)] : [other];
  });
  return [base, base, ...changed].map((each) => ({ json: each }));
}

/** The example with many items in each list and many lines in each text, each of which starts with a mark. */
function withRows(example: string): ScriptedReply {
  let lists = 0;
  const rows = <Row>(row: (mark: string) => Row): Row[] => {
    lists += 1;
    return Array.from({ length: ROWS }, (_, index) => row(itemMark(lists, index + 1)));
  };
  const linesLike = (text: string): string => rows((mark) => `${mark}_${text.trim().split("\n")[0]}`).join("\n");
  const marked = (item: unknown, mark: string): unknown =>
    leavesIn(item, [])
      .filter(({ path, value }) => typeof value === "string" && !HEX.test(value) && !VERDICT.test(String(path.at(-1))))
      .reduce((whole, { path, value }) => withValue(whole, path, `${mark}_${value}`), item);
  const grown = (value: unknown, path: Path): unknown => {
    if (Array.isArray(value)) return value.length > 0 ? rows((mark) => marked(value[0], mark)) : value;
    if (!isRecord(value)) return isProse({ path, value }) ? linesLike(String(value)) : value;
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, grown(child, [key])]));
  };
  const json = parseJson(example);
  return typeof json === "object" && json !== null ? { json: grown(json, []) } : { text: linesLike(example) };
}

/** The bytes of an item in a list, such as those of an instruction, are often cut to fit a column. */
function isBytes({ path, value }: Leaf): boolean {
  const isNamedSo = /hex|bytes|^data$/i.test(String(path.at(-1))) && !path.some((key) => typeof key === "number");
  return isNamedSo && typeof value === "string" && /^([\da-f]{2} ?)+$/i.test(value);
}

function bytesLike({ value }: Leaf, changed?: number): string {
  const bytes = Array.from({ length: BYTES }, (_, at) => (at === changed ? 0x7e : 0x61 + at).toString(16));
  return bytes.join(String(value).includes(" ") ? " " : "");
}

function isProse({ path, value }: Leaf): boolean {
  return typeof value === "string" && (value.includes("\n") || PROSE.test(String(path.at(-1))));
}

interface Leaf {
  path: Path;
  value: unknown;
}

/** Of a list, the first item stands for all. */
function leavesIn(value: unknown, path: Path): Leaf[] {
  if (Array.isArray(value)) return value.length > 0 ? leavesIn(value[0], [...path, 0]) : [];
  if (isRecord(value)) return Object.entries(value).flatMap(([key, child]) => leavesIn(child, [...path, key]));
  return value === null ? [] : [{ path, value }];
}

/** A total exceeds its page. Any other value stays, since a tool may test it. */
function distinctValue({ path, value }: Leaf, index: number): unknown {
  if (isBytes({ path, value })) return bytesLike({ path, value });
  return typeof value === "number" && TOTAL.test(String(path.at(-1))) ? 2500 + index : value;
}

function otherValue({ value }: Leaf, index: number): unknown {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return 7300 + index;
  return HEX.test(String(value)) ? String(value).replace(/.{4}$/, `${7300 + index}`) : `value${index}b`;
}

function withValue(whole: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const copy = Array.isArray(whole) ? [...whole] : { ...Object(whole) };
  copy[key] = withValue(copy[key], rest, value);
  return copy;
}
