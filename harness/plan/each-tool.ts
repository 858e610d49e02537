// The cases that are made for each tool from its mapping, so that every tool meets every rule.

import type { Case } from "../../cases/format/case.ts";
import { jsonSchemaOf, type Operation, type Param, takesEmpty } from "../../cases/format/contract.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { ScriptedReply } from "../../cases/format/reply.ts";
import type { Step } from "../../cases/format/step.ts";
import { CACHE } from "../../cases/format/target.ts";
import { argumentIn, type Mapping, mappingFor, mappingsOn } from "../../cases/format/tool-map.ts";
import { fitting } from "./fitting.ts";
import { FREE_TEXT, routingSteps, takesAnyValue } from "./made-up.ts";
import { plainWrites } from "./roles.ts";
import type { Subject } from "./subject.ts";

/** C++ has functions of such names, and each sign means something in a URL or a form. */
const RESERVED_SIGNS = "operator/+&#?%41é";
/** An ordinary space and an overlay. */
const SPACED_ADDRESSES = ["ram:00401000", "overlay1::00401000"];
const PAGE_SIZE = /^(limit|page_?size|max_?results)$/i;
/** Past the round numbers at which results are usually cut. */
const LONG_REPLY_BYTES = 120_000;
/** The feature of a server that sends a failed request again, most likely after a pause. */
export const RETRIES = "retries";
const AT_ONCE = "many-requests-at-a-time";
/** More slow cases than this are spread over several servers. */
export const MOST_SLOW_IN_A_ROW = 24;
const MOST_TRIES = 5;
const FAILED_WRITE = "A write that fails is reported, and no further change is sent for it";
const REFUSED_WRITE = "A write that the plugin refuses is reported, and no further change is sent for it";
const REFUSED_READ = "A read that the plugin refuses is reported";
/** A server may pause after these, and try again. One that does not get over a dropped connection spoils no other. */
const PASSING_FAULTS: [name: string, outcome: string, reply: ScriptedReply][] = [
  ["status-5xx", "that meets a server error is reported", { status: 500, text: "broken" }],
  ["dropped", "whose connection drops is reported", { fault: "drop-after-read" }],
];
const ARRIVES_OR_REFUSED = { forwarded: true, orRefused: true } as const;
const WHOLE = { forwarded: true, result: { intact: true } } as const;

/** `routes` are those of one variant of the backend. */
export type Offer = Pick<Subject, "target" | "backend"> & { routes: readonly Operation[] };

/** One way in which a tool reaches the plugin, with calls that take it. The first has the fewest arguments. */
interface Way {
  mapping: Mapping;
  route: Operation | undefined;
  calls: Step[];
}

/** The tool has an interface of its own, and only a contract describes its plugin. So it may rightly bend or refuse a value. */
export function hasOwnRules(mapping: Mapping | undefined, { backend }: Pick<Subject, "backend">): boolean {
  return mapping !== undefined && !mapping.isDerived && !backend.hasOwnSchema;
}

/** By the name that the ids of their cases end in: the route's if the plugin names its tools, and else the tool's. */
function waysOf(offer: Offer): [string, [Way, ...Way[]]][] {
  const { target, routes } = offer;
  const byPath = new Map(routes.map((route) => [route.path, route]));
  const isRoutesOwn = (mapping: Mapping): boolean =>
    mapping.isDerived ?? mappingFor(target, mapping.route ?? "") === mapping;
  const ways = mappingsOn(target, routes).map((mapping): Way => {
    const { tool, examples } = mapping;
    const route = byPath.get(mapping.route ?? "");
    const offered = route?.params.filter(({ name }) => argumentIn(mapping, name) !== undefined) ?? [];
    const madeUp = route && !examples ? routingSteps(route, offered) : [];
    // A call by route is put in the tool's own terms once the tool is listed.
    if (madeUp[0] && isRoutesOwn(mapping)) return { mapping, route, calls: madeUp };
    const renamed = madeUp.map(({ args = {} }) =>
      Object.fromEntries(Object.entries(args).map(([name, value]) => [argumentIn(mapping, name), value])),
    );
    const calls = (examples ?? (route ? renamed : [{}])).map((args) => ({
      call: tool,
      ...(mapping.route && { route: mapping.route }),
      args,
    }));
    return { mapping, route, calls };
  });
  const nameOf = ({ mapping }: Way): string =>
    mapping.route && isRoutesOwn(mapping) && !hasOwnRules(mapping, offer)
      ? mapping.route.slice(1)
      : mapping.tool.replace(/\s/g, "-");
  return [...groupBy(ways, nameOf)];
}

/** The least call of each tool on each route that its server is told of. A tool's other routes are added to its name. */
export function leastCalls(offer: Offer): { name: string; mapping: Mapping; route: Operation; call: Step }[] {
  return waysOf(offer).flatMap(([name, ways]) =>
    [...groupBy(ways, ({ route }) => route?.path ?? "")].flatMap(([path, [{ mapping, route, calls }]], index) =>
      route && !route.catalog_only && calls[0]
        ? { name: index > 0 ? name + path : name, mapping, route, call: calls[0] }
        : [],
    ),
  );
}

/** Each call of each tool, on each of its routes. */
export function routingCases(offer: Offer): Case[] {
  const callable = waysOf(offer).filter(([, ways]) => ways.some(({ calls, mapping }) => calls[0] ?? mapping.exact));
  return callable.map(([name, ways]) => ({
    id: `routing/${name}`,
    everyRevision: true,
    // A tool that sends nothing may change the server itself, as by choosing another instance.
    shared: ways.every(({ mapping }) => mapping.route),
    steps: ways.flatMap(({ mapping: { tool, route, exact = [] }, calls }) => [
      ...calls.map((call) => ({ ...call, expect: route ? WHOLE : { result: { flagged: false } } })),
      ...exact.map(({ args, requests }) => ({ call: tool, route, args, expect: { requests } })),
    ]),
  }));
}

/** One tool may hide a failure, fall back to another route or cut its result where all the others do not. */
export function faultCases(offer: Offer): Case[] {
  const { connectedBy = [], features = {} } = offer.target;
  // A server may rightly take a failure of these routes for the end of its connection.
  const tools = leastCalls(offer).filter(({ route }) => !connectedBy.includes(route.path));
  // Its pauses would add up to minutes, since it may take one call at a time. So each read gets cases of its own.
  const pausesInTurn = RETRIES in features && !(AT_ONCE in features);
  const postsWrites = tools.some(({ route }) => route.effect !== "read" && route.method !== "GET");
  const ofEach = tools.flatMap(({ name, mapping: { reply = "whole", also = [] }, route, call }): Case[] => {
    const answered = (one: ScriptedReply, expect: Step["expect"]) => ({ ...call, replies: [one], within: 15, expect });
    const isRead = route.effect === "read";
    const failing = (...replies: ScriptedReply[]): Step[] =>
      replies.map((one) =>
        isRead
          ? answered(one, { requests: [{ route: route.path, atMost: MOST_TRIES + also.length }] })
          : answered(one, { forwarded: true, result: { error: true } }),
      );
    const withStatus = (status: number): ScriptedReply => ({ status, text: "broken" });
    // It shows how the tool's result reads when nothing has failed.
    const control: Step = { ...call, replies: [{}] };
    const named = (kind: string, title: string, steps: Step[]): Case => ({
      id: `faults/each-${kind}/${name}`,
      title,
      shared: true,
      steps,
    });
    // Servers often pause and send any GET again.
    const pausing = ((route.method === "GET" && postsWrites) || RETRIES in features) && {
      slow: true,
      wants: [AT_ONCE],
    };
    const ofWrite = [
      named("write", FAILED_WRITE, failing({ fault: "drop-after-read" }, withStatus(500))),
      named("refusal", REFUSED_WRITE, [...failing(withStatus(409), withStatus(503)), control]),
    ].map((each) => ({ ...each, ...pausing }));
    const ofRead = [named("read", REFUSED_READ, [...failing(withStatus(400), withStatus(404)), control])];
    for (const [kind, outcome, one] of pausesInTurn ? PASSING_FAULTS : []) {
      const recovers: Step = { ...control, expect: { forwarded: true } };
      const steps = [faultedRead(call, route, one), ...(one.fault ? [recovers] : [])];
      ofRead.push({ ...named(`read-${kind}`, `A read ${outcome}`, steps), slow: true });
    }
    const long = named("result", "A long reply comes back whole", [answered({ longer: LONG_REPLY_BYTES }, WHOLE)]);
    return [...(isRead ? ofRead : ofWrite), ...(reply === "whole" || reply === "rendered" ? [long] : [])];
  });

  // Otherwise all its reads wait at once.
  const reads = groupBy(
    tools.filter(({ route }) => route.effect === "read"),
    ({ mapping }) => mapping.tool,
  );
  const together = PASSING_FAULTS.map(
    ([name, outcome, one]): Case => ({
      id: `faults/every-read/${name}`,
      title: `Each read ${outcome}`,
      shared: true,
      slow: true,
      wants: [AT_ONCE],
      steps: [...reads].flatMap(([tool, alike]) =>
        alike.map(({ route, call }, index) => ({
          ...faultedRead(call, route, one),
          background: tool + "'".repeat(index),
        })),
      ),
    }),
  );
  return [...ofEach, ...(reads.size > 0 && !pausesInTurn ? together : [])];
}

function faultedRead(call: Step, { path }: Operation, reply: ScriptedReply): Step {
  return { ...call, replies: [reply], within: 60, expect: { requests: [{ route: path, ifAny: true }] } };
}

export function argumentCases(offer: Offer): Case[] {
  return [
    ...reservedSignCases(offer),
    ...valueCases(offer, "edge", "Zero, false and empty arrive, or the call is refused", edgeValues),
    ...valueCases(offer, "address", "An address keeps its address space, or the call is refused", spacedAddresses),
    ...afterEachWrite(offer),
  ];
}

/** The values to try for a parameter, in the place of one that works. */
type Trial = (param: Param, usual: unknown) => unknown[];

const edgeValues: Trial = (param, usual) => {
  // A bridge may keep a timeout within its own bounds.
  if (typeof usual === "number") return /timeout/.test(param.name) ? [] : [0];
  if (typeof usual === "boolean") return [false];
  // To take an empty value for none is the usual convention. That leaves nothing to judge where none is no option.
  const differsFromNone = param.required || Boolean(param.default);
  if (param.source === "path" || (differsFromNone && !takesEmpty(param))) return [];
  return typeof usual === "string" ? [""] : Array.isArray(usual) ? [[]] : [];
};

const spacedAddresses: Trial = ({ param_type }, usual) =>
  param_type === "address" && typeof usual === "string" ? SPACED_ADDRESSES : [];

/** Each call changes one argument, so that the refusal of one value hides no other. */
function valueCases(offer: Offer, kind: string, title: string, trial: Trial): Case[] {
  return waysOf(offer).flatMap(([name, ways]) => {
    const steps = ways.flatMap(({ mapping, route, calls }) => {
      if (!route || route.catalog_only) return [];
      const keyOf = ({ name }: Param): string =>
        calls[0]?.call === route.path ? name : (argumentIn(mapping, name) ?? "");
      const tried = [...groupBy(route.params, keyOf)].flatMap(([key, params]) => {
        const call = calls.find(({ args = {} }) => Object.hasOwn(args, key));
        if (!call || params.some(({ name, ignored }) => ignored || mapping.computes?.includes(name))) return [];
        const usual = call.args?.[key];
        // Without an argument of its least call, a tool may well take another route.
        const required = call === calls[0];
        // A call that the contract forbids would fail a correct bridge.
        const suits = (value: unknown) => (param: Param) =>
          trial({ ...param, required: required || param.required }, usual).some((each) => sameJson(each, value)) &&
          (!param.schema || sameJson(fitting(jsonSchemaOf(param), value, 0), value));
        // Many plugins read a page size of 0 as none, and a contract has no way to say so.
        const isSoft = route.effect === "read" && hasOwnRules(mapping, offer) && PAGE_SIZE.test(key);
        const step: Step = { ...call, ...(isSoft && { level: "should" }), expect: ARRIVES_OR_REFUSED };
        return trial(params[0], usual)
          .filter((value) => params.every(suits(value)))
          .map((value): Step => ({ ...step, args: { ...call.args, [key]: value } }));
      });
      // The first call shows that calls arrive. The routing suite judges it.
      const { expect: _, ...control } = calls[0] ?? {};
      return tried.length > 0 ? [control, ...tried] : [];
    });
    return steps.length > 0 ? { id: `arguments/each-${kind}/${name}`, title, shared: true, steps } : [];
  });
}

/** One write may leave a cache as it is where all the others empty it. */
function afterEachWrite(offer: Offer): Case[] {
  const { target, routes } = offer;
  if (!target.features?.[CACHE]) return [];
  const reads = ["$read", "$decompile"].map((call): Step => ({ call, ifOffered: true }));
  const title = "A read that is repeated after this write is sent again";
  return plainWrites(
    routes.filter(({ catalog_only }) => !catalog_only),
    target,
  ).map((write) => ({
    id: `arguments/each-change${write.call}`,
    title,
    shared: true,
    steps: [...reads, write, ...reads],
  }));
}

/** `explore` gives such signs to the other tools. */
function reservedSignCases(offer: Offer): Case[] {
  return waysOf(offer).flatMap(([name, ways]) => {
    const steps = ways.flatMap(({ mapping, route, calls }) => {
      const free = (hasOwnRules(mapping, offer) && route ? route.params : [])
        .filter((param) => param.type === "string" && takesAnyValue(param) && !mapping.computes?.includes(param.name))
        .map((param) => ({ param: param.name, argument: argumentIn(mapping, param.name) ?? "" }))
        .filter(({ argument }) => FREE_TEXT.test(argument));
      const freeIn = ({ call, args = {} }: Step): string[] =>
        free
          .map(({ param, argument }) => (call === route?.path ? param : argument))
          .filter((key) => Object.hasOwn(args, key));
      const [call = {}] = calls.toSorted((a, b) => freeIn(b).length - freeIn(a).length);
      // A search may ignore case, and a change has to keep it.
      const ending = RESERVED_SIGNS + (route?.effect === "read" ? "" : "Caps");
      const odd = Object.fromEntries(freeIn(call).map((key) => [key, `${call.args?.[key]}_${ending}`]));
      if (freeIn(call).length === 0) return [];
      return [
        { ...call, expect: { forwarded: true } },
        { ...call, args: { ...call.args, ...odd }, expect: ARRIVES_OR_REFUSED },
      ] satisfies Step[];
    });
    const title = "A name with signs that mean something in a URL arrives whole";
    return steps.length > 0 ? { id: `arguments/each-text/${name}`, title, shared: true, steps } : [];
  });
}

/** One turn that calls the tool of every route, with the arguments that it requires. */
export function everyToolCase(offer: Offer): Case[] {
  const parallel = leastCalls(offer).map(({ call: { call = "", args = {} } }) => ({ call, args }));
  const title = "Every tool of the full catalog can be called";
  return parallel.length > 0 ? [{ id: "agents/every-tool", title, steps: [{ script: [{ parallel }] }] }] : [];
}
