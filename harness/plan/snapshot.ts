// The cases that show what a snapshot holds. They expect nothing: the judge sets what they saw beside the snapshot.

import type { Case } from "../../cases/format/case.ts";
import type { Recording } from "../../cases/format/contract.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import { caseFor, INDENTED, LISTING_CASE, type Snapshot, TIMEOUTS_CASE } from "../../cases/format/snapshot.ts";
import type { Step } from "../../cases/format/step.ts";
import { hasOwnRules, leastCalls, type Offer } from "./each-tool.ts";

type Path = (string | number)[];

/** A change to one of these would turn a reply into a failure. */
const VERDICT = /^(success|ok|status|error|connected)$/;
const TOTAL = /total|^size$|count$/i;
const PROSE = /code|decompil|comment|text|listing|disassembl|output/i;
const MOST_VALUES = 60;
const LISTS = ["resources/list", "resources/templates/list", "prompts/list"];
/** What `--transport` is given where a server has that flag. One that holds a Ghidra takes too long to start for this. */
const TRANSPORTS = ["sse", "streamable-http"];

/** Without a snapshot, these are the cases that make one. */
export function snapshotCases(offer: Offer, recordings: Recording[], snapshot: Snapshot | undefined): Case[] {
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
  const calls = leastCalls(offer).flatMap(({ name, mapping, route, call }): Case[] => {
    if (!hasOwnRules(mapping, offer)) return [];
    const example = recordings.find(({ path }) => path === route.path);
    // A result that holds the whole reply is held to that by the other suites.
    const replies = (mapping.reply ?? "whole") === "whole" ? [] : variations(example?.response ?? "{}");
    const worked = (mapping.computes ?? mapping.also) ? (mapping.examples ?? [call.args]) : [];
    const steps: Step[] = [
      ...replies.map((reply) => ({ ...call, replies: [reply] })),
      ...worked.map((args) => ({ ...call, args })),
    ];
    const title = "It still sends what it works out, and its result still shows what it showed";
    return steps.length > 0 ? [{ id: caseFor("calls", name), title, shared: true, backends, steps }] : [];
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
  const listens = (snapshot ? Object.keys(snapshot.listens ?? {}) : offer.target.answers ? [] : TRANSPORTS).map(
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
  return [listing, ...calls, ...(timed.length > 0 && (!snapshot || snapshot.timeouts) ? [timeouts] : []), ...listens];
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
    const isProse =
      typeof leaf.value === "string" && (leaf.value.includes("\n") || PROSE.test(String(leaf.path.at(-1))));
    return isProse ? [other, withValue(base, leaf.path, `value${index}b${INDENTED}`)] : [other];
  });
  return [base, base, ...changed].map((each) => ({ json: each }));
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
  return typeof value === "number" && TOTAL.test(String(path.at(-1))) ? 2500 + index : value;
}

function otherValue({ value }: Leaf, index: number): unknown {
  if (typeof value === "boolean") return !value;
  if (typeof value === "number") return 7300 + index;
  return /^(0x)?[\da-f]{6,}$/i.test(String(value))
    ? String(value).replace(/.{4}$/, `${7300 + index}`)
    : `value${index}b`;
}

function withValue(whole: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const copy = Array.isArray(whole) ? [...whole] : { ...Object(whole) };
  copy[key] = withValue(copy[key], rest, value);
  return copy;
}
