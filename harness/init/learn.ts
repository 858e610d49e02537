import type { Contract, Operation, Recording, Wire } from "../../cases/format/contract.ts";
import { jointLabel, labelOf, seemsToRead } from "../../cases/format/effects.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import type { Target, ToolCall } from "../../cases/format/target.ts";
import type { ListedTool, Mapping } from "../../cases/format/tool-map.ts";
import { argumentSchemas } from "../../cases/format/tool-map.ts";
import type { Effect } from "../../cases/format/vocabulary.ts";
import { recordReads } from "../../fake-ghidra/openapi/record.ts";
import { someOf } from "../../reports/plain-text.ts";
import { show } from "../judge/findings/show.ts";
import { looksFailed } from "../judge/observe/result.ts";
import { schemaOf } from "./calls.ts";
import { learnInstances } from "./instances.ts";
import { mappingOf } from "./mappings.ts";
import type { Placed } from "./operations.ts";
import {
  holdsMarker,
  operationsOf,
  placed,
  shapeKey,
  valuesIn,
  withoutEmptySegments,
  withSlotsOfOthers,
} from "./operations.ts";
import { describedBy } from "./parameters.ts";
import type { Observed } from "./recorder.ts";
import type { Stub } from "./stubs.ts";
import { recordingOf } from "./stubs.ts";
import type { SurveyRequest } from "./survey.ts";
import { bestStub, isManaging, keyOf, survey } from "./survey.ts";
import { contradiction, crossedIn, isUnasked } from "./suspects.ts";
import { confirmed, habitsOf, toolMapOf } from "./trials.ts";
import { addressCall, isToldUrl, URL_PORT } from "./wire.ts";

/** With fewer of its tools reaching the plugin, a bridge's writes may be switched off. */
const LEAST_SHARE = 0.85;

export interface Learned {
  target: Target;
  routes: Operation[];
  wire: Wire;
  /** The reply of each new operation: a made-up one, or the plugin's. */
  replies: Map<string, Stub | Recording>;
  /** What it sent that is likely a bug, and that the files do not hold. */
  suspects: string[];
  tools: ListedTool[];
  /** The tools that have no mapping, each with the reason. */
  unlearned: Map<string, string>;
}

interface PlacedCall {
  args: Record<string, unknown>;
  main: Placed;
  others: Placed[];
}

export async function learn(request: SurveyRequest): Promise<Learned | undefined> {
  const found = await survey(request);
  if (!found) return undefined;
  const { tools, shared, scores, places, greeting, wire, known, connect } = found;
  const unasked = found.unasked.map((request) => ({ request, when: "by itself" }));
  const calls = found.calls.map((call) => {
    const tool = tools.find(({ name }) => name === call.tool) as ListedTool;
    const extra = call.requests.filter((each) => isUnasked(each, call, tool));
    unasked.push(...extra.map((request) => ({ request, when: `during ${call.tool}` })));
    return { ...call, requests: call.requests.filter((each) => !extra.includes(each)) };
  });
  const callsByTool = new Map(
    tools.map((tool) => [
      tool,
      placeCalls(
        tool,
        calls.filter((call) => call.tool === tool.name),
      ),
    ]),
  );
  const opening = shared.map((each) => placed(each, {}));
  const all = [...callsByTool.values()].flat().flatMap(({ main, others }) => [main, ...others]);
  for (const each of all) Object.assign(each, withSlotsOfOthers(each, all));
  const unmapped = [...unasked.map(({ request }) => request), ...found.surveyed];
  const operations = operationsOf([...opening, ...all, ...unmapped.map((request) => placed(request, {}))]);
  const operationOf = (each: Placed): Operation => operations.get(shapeKey(each)) as Operation;

  const mappings = [...callsByTool].flatMap(([tool, own]) =>
    [...groupBy(own, ({ main }) => shapeKey(main)).values()].map((group): Mapping => {
      const route = operationOf(group[0].main);
      const samples = group.map(({ args, main, others }) => ({
        args,
        values: valuesIn(main, route),
        others: others.map((each) => ({
          route: operationOf(each).path,
          isChange: each.request.method !== "GET",
        })),
      }));
      return { tool: tool.name, ...mappingOf(tool, route, samples) };
    }),
  );
  const housekeeping = distinct(opening.map((each) => operationOf(each).path));
  const sendsGets = all.some(({ request }) => request.method === "GET");
  const stubs = new Map<string, Stub>();
  const learnedRoutes = [...operations.values()].map((route): Operation => {
    const users = mappings.filter((mapping) => mapping.route === route.path || mapping.also?.includes(route.path));
    const isShared = housekeeping.includes(route.path);
    stubs.set(route.path, isShared ? greeting : bestStub(users.map(({ tool }) => scores.get(tool))));
    const { effect_unsure: _, ...described } = describedBy(
      route,
      mappings,
      tools,
      all.filter((each) => operationOf(each) === route),
    );
    const own = tools.filter(({ name }) =>
      mappings.some((mapping) => mapping.tool === name && mapping.route === route.path),
    );
    const labels = (own.length > 0 ? own : [{ name: "" }]).map((tool) =>
      labelOf(tool, route.method ?? "", route.template ?? "", sendsGets),
    );
    // A connection may be made anew at any time, and is then greeted again.
    const isGreeting = isShared && (route.method === "GET" || (wire.rpc !== undefined && own.length === 0));
    return {
      ...described,
      ...(isGreeting ? { effect: "read" } : (request.replies.labelOf(route) ?? jointLabel(labels))),
    };
  });
  const routes = [...known.routes, ...learnedRoutes];

  const base: Target = {
    ...request.target,
    listenOn: places.some((place) => place !== URL_PORT) ? places.filter((place) => place !== URL_PORT) : undefined,
    ...(connect && { connect, listenOn: [URL_PORT] }),
    housekeeping: [...known.routes.map(({ path }) => path), ...housekeeping],
  };
  const contractWith = (replies: Map<string, Stub | Recording>): Contract => ({
    source: "the learned contract",
    routes,
    openApi: wire,
    recordings: [
      ...known.recordings,
      ...[...replies].map(([path, reply]) => (typeof reply === "string" ? recordingOf(reply, path) : reply)),
    ],
  });
  const contradicted = new Map(
    mappings.flatMap(({ tool, route }) => {
      const reason = contradiction({ name: tool }, routes.find(({ path }) => path === route) as Operation);
      return reason ? [[tool, reason]] : [];
    }),
  );
  const reaching = new Set(mappings.map(({ tool }) => tool));
  const local =
    reaching.size >= tools.length * LEAST_SHARE || tools.length - reaching.size === 1
      ? tools
      : tools.filter(isManaging);
  const candidates = [
    ...mappings.filter(({ tool }) => !contradicted.has(tool)),
    ...local.flatMap((tool) => (reaching.has(tool.name) ? [] : localMapping(tool, calls))),
  ];
  const confirm = (replies: Map<string, Stub | Recording>) =>
    confirmed(candidates, base, contractWith(replies), request);
  const withStubs = reaching.size > 0 ? await confirm(stubs) : [];
  const real = await realReplies(request, wire, learnedRoutes, withStubs);
  const withReal = real.size > 0 ? await confirm(new Map<string, Stub | Recording>([...stubs, ...real])) : withStubs;
  // On real data a tool may go on to requests that were not learned.
  const asReal = (mapping: Mapping) =>
    withReal.find(({ tool, route }) => tool === mapping.tool && route === mapping.route);
  for (const mapping of withStubs) if (!asReal(mapping)) real.delete(mapping.route ?? "");
  const kept = withStubs.map((mapping) => (real.has(mapping.route ?? "") && asReal(mapping)) || mapping);

  const habits = await habitsOf(kept, base, contractWith(stubs), request);
  const crossed = kept.flatMap((mapping) => {
    const [one, other] = crossedIn(mapping) ?? [];
    const { arguments: links } = mapping;
    if (!links || !one || !other) return [];
    mapping.arguments = { ...links, [one]: links[other] ?? "", [other]: links[one] ?? "" };
    return `${mapping.tool} sends ${one} as ${links[one]}, and ${other} as ${links[other]}. Its mapping has them the other way round.`;
  });
  const doubled = routes.flatMap(({ template = "" }) => (template.includes("//") ? template : []));
  const ignoresUrl =
    isToldUrl(request.options) && !request.target.listenOn && base.listenOn && !places.includes(URL_PORT);
  const suspects = [
    ...(ignoresUrl
      ? [`It ignores \${url}, and goes to ${places.join(" and ")}. If it cannot be told an address, leave \${url} out.`]
      : []),
    ...(doubled.length > 0
      ? [`These paths have an empty segment, which the contract leaves out: ${someOf(doubled, 4)}.`]
      : []),
    ...crossed,
    ...[...groupBy(unasked, ({ request }) => keyOf(request))].map(
      ([key, [{ when }]]) =>
        `It sends ${key} ${when}, a change that no call asked for. If that is meant, list it under "${when === "by itself" ? "housekeeping" : "also"}".`,
    ),
  ];

  const features = [...habits, ...(/\$\{url\}/.test(JSON.stringify(request.options)) ? ["given-url"] : [])];
  const [telling, reading] = [connect && addressCall(tools, `\${url}`), firstRead(kept, routes)];
  const unlearned = tools.filter(({ name }) => name !== telling?.call && !kept.some(({ tool }) => tool === name));
  const fromStart = known.recordings.filter((each) => !request.known.recordings.includes(each));
  const target: Target = {
    ...base,
    ...(features.length > 0 && { features: Object.fromEntries(features.map((name) => [name, {}])) }),
    ...((ignoresUrl || connect) && { listenOn: undefined }),
    connect: reading && [...(telling ? [telling] : []), reading],
    ...chosenRoles(kept, routes),
    tools: toolMapOf(kept),
  };
  return {
    target: {
      ...target,
      ...(await learnInstances(
        tools,
        target,
        contractWith(new Map<string, Stub | Recording>([...stubs, ...real])),
        request,
      )),
    },
    routes: routes.map((route) =>
      route.template ? { ...route, template: withoutEmptySegments(route.template) } : route,
    ),
    wire: wire.rpc ? wire : {},
    replies: new Map<string, Stub | Recording>([
      ...fromStart.map((each) => [each.path, each] as const),
      ...stubs,
      ...real,
    ]),
    suspects,
    tools,
    unlearned: new Map(
      unlearned.map(({ name }) => [
        name,
        contradicted.get(name) ?? whyUnlearned(calls.filter(({ tool }) => tool === name)),
      ]),
    ),
  };
}

/** The saved replies, and the running plugin's to each read. */
async function realReplies(
  { replies }: SurveyRequest,
  wire: Wire,
  routes: Operation[],
  mappings: Mapping[],
): Promise<Map<string, Recording>> {
  const plugin = replies.plugin(wire);
  const usual = ({ path }: Operation) => mappings.find(({ route }) => route === path)?.sends ?? {};
  const asked = plugin ? await recordReads(plugin, routes, usual) : undefined;
  return new Map(
    routes.flatMap((route) => {
      const reply = replies.savedFor(route) ?? asked?.get(route.path);
      return typeof reply === "object" ? [[route.path, reply]] : [];
    }),
  );
}

/** A call's main request is its last change, or else the one with the most markers. */
function placeCalls(tool: ListedTool, calls: Observed[]): PlacedCall[] {
  const marked = calls
    .flatMap(({ args, requests }) => requests.map((each) => placed(each, args)))
    .filter(({ slots }) => slots.length > 0);
  const usual = Object.fromEntries(
    [...argumentSchemas(tool).keys()].map((name) => [name, schemaOf(tool, name).default]),
  );
  return calls.flatMap(({ args, requests }) => {
    const weight = ({ request: { method, url, body } }: Placed): number =>
      (method === "GET" ? 0 : 1000) +
      Object.values(args).filter((marker) => holdsMarker(url + JSON.stringify(body), marker)).length;
    const all = requests.map((each) => placed(each, args, marked, usual));
    const main = all.toSorted((a, b) => weight(a) - weight(b)).at(-1);
    // The very same change sent twice is a defect to report, and no habit to learn.
    const isRepeat = ({ request }: Placed): boolean =>
      request.method !== "GET" &&
      request.method === main?.request.method &&
      request.url === main.request.url &&
      sameJson(request.body, main.request.body);
    return main ? { args, main, others: all.filter((each) => each !== main && !isRepeat(each)) } : [];
  });
}

/** A write that succeeds and sends nothing is not mapped, since that would make its silence the rule. */
function localMapping(tool: ListedTool, calls: Observed[]): Mapping[] {
  const good = calls.find((call) => call.tool === tool.name && !looksFailed(call.result));
  return good && (isManaging(tool) || seemsToRead(tool)) ? [{ tool: tool.name, examples: [good.args] }] : [];
}

/** Most bridges connect only when they are called. */
function firstRead(mappings: Mapping[], routes: Operation[]): ToolCall | undefined {
  const cost = ({ route, examples, also = [] }: Mapping): number =>
    (routes.find(({ path }) => path === route)?.effect === "read" ? 0 : 1000) +
    100 * also.length +
    Object.keys(examples?.[0] ?? {}).length;
  const usual = [...groupBy(mappings, ({ tool }) => tool).values()].map(([mapping]) => mapping);
  const [mapping] = usual.filter(({ route }) => route).toSorted((a, b) => cost(a) - cost(b));
  return mapping && { call: mapping.tool, args: mapping.examples?.[0] ?? {} };
}

function chosenRoles(mappings: Mapping[], routes: Operation[]): Pick<Target, "roles"> {
  const routeOf = (name: RegExp, effect: Effect): string | undefined =>
    mappings.find(
      (mapping) =>
        name.test(mapping.tool) &&
        routes.some((route) => route.path === mapping.route && route.effect === effect && !route.effect_unsure),
    )?.route;
  const roles = Object.entries({
    decompile: routeOf(/decompil/i, "read"),
    comment: routeOf(/comment/i, "write"),
  }).filter(([, route]) => route);
  return roles.length > 0 ? { roles: Object.fromEntries(roles) as Target["roles"] } : {};
}

function whyUnlearned(calls: Observed[]): string {
  const last = calls.at(-1);
  if (!last) return "it gave no answer in time, or needs an address";
  if (calls.some(({ requests }) => requests.length > 0)) return "its requests differ from one start to the next";
  return `it sent no request, and said ${show(last.result.text.slice(0, 100))}`;
}
