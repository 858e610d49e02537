// Finds where a bridge looks for its plugin, what it sends by itself, and what each of its tools sends.

import type { RequestEvent } from "../../cases/format/backend-events.ts";
import type { Operation, Param, Wire } from "../../cases/format/contract.ts";
import { ANY_REQUEST, operationId } from "../../cases/format/contract.ts";
import { seemsToRead } from "../../cases/format/effects.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import { requiredNames } from "../../cases/format/samples.ts";
import type { Target } from "../../cases/format/target.ts";
import { isLocator, type ListedTool } from "../../cases/format/tool-map.ts";
import { looksFailed } from "../judge/observe/result.ts";
import { firstCalls, formCalls, rescueCalls, singleCalls } from "./calls.ts";
import { methodOf, pathOf } from "./operations.ts";
import type { RealReplies } from "./real-replies.ts";
import type { Call, Observed, RecorderSetup, Sweep } from "./recorder.ts";
import { record } from "./recorder.ts";
import type { Stub } from "./stubs.ts";
import { GREETINGS, recordingOf, replyKindOf, STUB_NAMES, showsStub } from "./stubs.ts";
import { isSureChange } from "./suspects.ts";
import { addressCall, likelyPlaces, type Place, placesNamedIn, URL_PORT, wiresOf } from "./wire.ts";

/** A tool with such a name may change the server itself, and so spoil the calls after it. */
const MANAGING = /instance|connect|shutdown|exit|quit|kill|restart|launch|server/i;
const MAX_PROBES = 6;
/** A handshake is seldom longer. */
const MOST_ROUNDS = 6;

export interface Survey {
  tools: ListedTool[];
  /** Where its requests arrived. */
  places: Place[];
  wire: Wire;
  /** The call that tells it where its plugin is, if it needs one. */
  connect: Target["connect"];
  /** What it is answered as it starts. */
  known: RecorderSetup["known"];
  greeting: Stub;
  /** The handshake, polls and checks, which belong to no one tool. */
  shared: RequestEvent[];
  /** The changes among those. They are not to be learned. */
  unasked: RequestEvent[];
  /** What it sends for its resources and prompts. A run lets any GET of theirs pass, so those are left out. */
  surveyed: RequestEvent[];
  /** Each tool's calls, with the stub that suits it and with only its own requests. */
  calls: Observed[];
  /** How well each stub suits each tool. */
  scores: Map<string, Map<Stub, number>>;
}

export interface SurveyRequest extends Pick<RecorderSetup, "options" | "trials" | "known" | "target" | "wire"> {
  replies: RealReplies;
  /** Empty if the server starts only when a plugin answers. */
  tools: ListedTool[];
  /** The user says that there is a plugin, so a tool that may write can be called before one has shown. */
  isToldUrl: boolean;
  /** Calls that the user knows to work. */
  examples: Call[];
}

/** Undefined if the server sends no request. Then only tools that seem to read were called. */
export async function survey(given: SurveyRequest): Promise<Survey | undefined> {
  const first = await sweepOnOwnWire(given);
  if (!first) return undefined;
  const { tools, greeting, shared, sweep, request } = first;
  const keys = new Set(shared.map(keyOf));
  const sendersOf = (key: string): string[] =>
    distinct(sweep.flatMap(({ tool, requests }) => (requests.some((each) => keyOf(each) === key) ? tool : [])));
  // A change that the server makes as it starts, such as a save, may also be all that one tool does.
  const isOwnChange = (each: RequestEvent, { requests }: Observed): boolean =>
    each === requests.at(-1) && each.method !== "GET" && keys.has(keyOf(each)) && sendersOf(keyOf(each)).length === 1;
  const own = (call: Observed): Observed => ({
    ...call,
    requests: call.requests.filter(
      (each) => (each.route === ANY_REQUEST && !keys.has(keyOf(each))) || isOwnChange(each, call),
    ),
  });
  const used = distinct(sweep.map(own).flatMap(({ requests }) => requests.flatMap(({ port }) => port ?? [])));
  const places = used.length > 0 ? used : first.places.slice(0, 1);
  const routes = sharedOperations(shared);
  const setup: RecorderSetup = {
    ...request,
    target: { ...request.target, listenOn: places.length > 0 ? places : undefined },
    greeting,
    known: {
      routes: [...request.known.routes, ...routes],
      recordings: [...request.known.recordings, ...routes.map(({ path }) => recordingOf(greeting, path))],
    },
  };
  const play = async (calls: Call[]): Promise<Observed[]> =>
    calls.length > 0 ? (await record(setup, calls)).calls.map(own) : [];

  const plain = tools.filter((tool) => !isManaging(tool));
  const seen = sweep.map(own);
  const of = ({ name }: ListedTool, calls = seen): Observed[] => calls.filter(({ tool }) => tool === name);
  const rescue = async (some: ListedTool[]): Promise<void> => {
    const silent = some.filter((tool) => of(tool).length > 0 && !workingCall(of(tool)));
    const refusals = (tool: ListedTool): string[] => of(tool).map(({ result }) => result.text);
    seen.push(...(await play(silent.flatMap((tool) => callsOf(tool, rescueCalls(tool, refusals(tool)))))));
  };
  await rescue(plain);
  seen.push(...(await play(tools.filter(isManaging).flatMap((tool) => callsOf(tool, managingCalls(tool, places[0]))))));
  await rescue(
    tools.filter(
      (tool) =>
        isManaging(tool) && !requiredNames(tool).some(isLocator) && of(tool).every(({ result }) => looksFailed(result)),
    ),
  );

  const working = tools.flatMap((tool) => {
    const args = workingCall(of(tool))?.args;
    return args ? { tool, args } : [];
  });
  working.sort((a, b) => Number(isManaging(a.tool)) - Number(isManaging(b.tool)));
  const tried = await play(
    working.flatMap(({ tool, args }) => [
      ...STUB_NAMES.map((stub) => ({ tool: tool.name, args, stub })),
      ...callsOf(tool, singleCalls(tool, args)),
    ]),
  );
  const scores = new Map(
    working.map(({ tool }) => [
      tool.name,
      new Map(of(tool, tried).flatMap((call) => (call.stub ? [[call.stub, scoreOf(call, call.stub)]] : []))),
    ]),
  );
  const stubFor = ({ name }: ListedTool): Stub => bestStub([scores.get(name)]);
  const forms = await play(
    working.flatMap(({ tool, args }) => {
      const refused = of(tool, tried)
        .filter(({ requests }) => requests.length === 0)
        .flatMap((call) => Object.keys(call.args));
      const calls = formCalls(
        tool,
        args,
        refused.filter((name) => !Object.hasOwn(args, name)),
      );
      return callsOf(tool, calls).map((call) => ({ ...call, stub: stubFor(tool) }));
    }),
  );
  const calls = tools.flatMap((tool) =>
    scores.has(tool.name)
      ? [...of(tool, tried).filter(({ stub }) => stub === stubFor(tool)), ...of(tool, forms)]
      : of(tool),
  );
  // An option may ask for another kind of reply, such as JSON in place of lines. The stub has to suit both.
  const choosy = working.flatMap(({ tool }) => {
    const [usual, ...others] = of(tool, calls).filter(({ requests }) => requests.length > 0);
    const other = usual && !looksFailed(usual.result) && others.find(({ result }) => looksFailed(result));
    return other ? STUB_NAMES.map((stub) => ({ tool: tool.name, args: other.args, stub })) : [];
  });
  for (const call of await play(choosy)) {
    const [own, stub] = [scores.get(call.tool), call.stub as Stub];
    own?.set(stub, (own.get(stub) ?? 0) + scoreOf(call, stub));
  }
  const [unasked, harmless] = [shared.filter(isSureChange), shared.filter((each) => !isSureChange(each))];
  return {
    tools,
    places,
    wire: request.wire,
    connect: request.target.connect,
    known: request.known,
    greeting,
    shared: harmless,
    unasked,
    surveyed: first.surveyed.filter(
      (each) => each.method !== "GET" && each.route === ANY_REQUEST && !keys.has(keyOf(each)),
    ),
    calls,
    scores,
  };
}

export function bestStub(scores: (Map<Stub, number> | undefined)[]): Stub {
  const total = (stub: Stub): number => scores.reduce((sum, each) => sum + (each?.get(stub) ?? -100), 0);
  return STUB_NAMES.toSorted((a, b) => total(b) - total(a))[0] ?? "text";
}

export function isManaging(tool: ListedTool): boolean {
  return MANAGING.test(tool.name) || requiredNames(tool).some(isLocator);
}

export function keyOf({ method, url }: RequestEvent): string {
  return `${method} ${pathOf(url)}`;
}

interface FirstSweep extends Pick<Survey, "tools" | "greeting" | "shared" | "places" | "surveyed"> {
  /** With the wire, and the replies that were found for its start. */
  request: SurveyRequest;
  sweep: Observed[];
  /** If there are any, its messages were not understood yet, and the rest says little. */
  wires: Wire[];
}

/** Until its messages are told apart, they all look like one operation. */
async function sweepOnOwnWire(request: SurveyRequest): Promise<FirstSweep | undefined> {
  const first = await firstSweep(request);
  let best: FirstSweep | undefined;
  for (const wire of first?.wires ?? []) {
    const next = await firstSweep({ ...request, wire, target: { ...request.target, listenOn: first?.places } });
    best ??= next;
    if (next?.sweep.some(({ result }) => showsStub(result))) return next;
  }
  return best ?? first;
}

/** Tries each greeting until one lets most tools through. */
async function firstSweep(given: SurveyRequest): Promise<FirstSweep | undefined> {
  let request = given;
  let { tools } = request;
  let places = request.target.listenOn ?? likelyPlaces(request.options);
  let best: (FirstSweep & { reached: number }) | undefined;
  for (const greeting of GREETINGS) {
    const play = (calls: Call[], surveys = false): Promise<Sweep> =>
      record({ ...request, target: { ...request.target, listenOn: places }, greeting }, calls, surveys);
    const wiresIn = (sweep: Sweep): Wire[] => (request.wire.rpc ? [] : wiresOf(sweep));
    const outcome = (sweep: Sweep, shared: RequestEvent[] = []): FirstSweep => {
      const used = distinct(requestsIn(sweep).flatMap(({ port }) => port ?? []));
      return {
        request,
        tools,
        greeting,
        shared,
        places: used.length > 0 ? used : places,
        sweep: sweep.calls,
        surveyed: sweep.surveyed,
        wires: wiresIn(sweep),
      };
    };
    // Twice, since a handshake may come with the first call alone.
    const probe = (): Promise<Sweep> =>
      play(
        tools
          .filter((tool) => !isManaging(tool) && seemsToRead(tool))
          .toSorted((a, b) => requiredNames(a).length - requiredNames(b).length)
          .slice(0, MAX_PROBES)
          .flatMap((tool) => callsOf(tool, [firstCalls(tool)[0] ?? {}, firstCalls(tool)[0] ?? {}])),
      );

    // Each new place or reply may change what it asks for next, and which tools it lists.
    let probed = await probe();
    for (let round = 0; round < MOST_ROUNDS && wiresIn(probed).length === 0; round++) {
      const said = [probed.problem ?? "", ...probed.calls.map(({ result }) => result.text)];
      const named = requestsIn(probed).length === 0 ? placesNamedIn(said).filter((each) => !places.includes(each)) : [];
      const known = await withStartUpReplies(request, probed.opening);
      const hasFirstTools = probed.calls.length === 0 && probed.tools.length > tools.length;
      if (!probed.problem) tools = probed.tools;
      const isLost = requestsIn(probed).length + named.length === 0 && !hasFirstTools && !request.target.connect;
      const telling = isLost ? addressCall(tools, `http://127.0.0.1:${URL_PORT}`) : undefined;
      if (named.length === 0 && known === request.known && !hasFirstTools && !telling) break;
      places = [...places, ...named];
      request = { ...request, known, target: { ...request.target, ...(telling && { connect: [telling] }) } };
      probed = await probe();
    }
    if (wiresIn(probed).length > 0) return outcome(probed);
    if (tools.length === 0) {
      // It wants its tools from the plugin. What it asked for is all that can be learned.
      const shared = probed.opening.filter(({ route }) => route === ANY_REQUEST);
      if (probed.opening[0]) best ??= { ...outcome(probed, shared), reached: 0 };
      continue;
    }
    if (probed.problem) continue;
    if (requestsIn(probed).length === 0 && !request.isToldUrl) return undefined;
    // A bridge that scans for plugins is to find just one.
    const scanned = [...groupBy(requestsIn(probed), ({ port }) => `${port}`).values()].sort(
      (a, b) => b.length - a.length,
    );
    const busiest = scanned[1] && scanned[0]?.[0].port;
    if (busiest && new Set(probed.opening.map(({ port }) => port)).size > 1) places = [busiest];

    const plain = tools.filter((tool) => !isManaging(tool));
    const calls = plain.flatMap((tool) => [
      ...request.examples.filter((call) => call.tool === tool.name),
      ...callsOf(tool, firstCalls(tool)),
    ]);
    const sweep = await play(calls, true);
    if (wiresIn(sweep).length > 0) return outcome(sweep);
    const shared = sharedRequests(probed, sweep, plain.length);
    const keys = shared.map(keyOf);
    const reached = new Set(
      sweep.calls
        .filter(({ requests }) => requests.some((each) => each.route === ANY_REQUEST && !keys.includes(keyOf(each))))
        .map(({ tool }) => tool),
    ).size;
    if (!best?.tools[0] || reached > best.reached) best = { ...outcome(sweep, shared), reached };
    if (reached >= plain.length * 0.6) break;
  }
  return best;
}

/** The same object if no request of its start has gained a real reply. */
async function withStartUpReplies(
  { known, replies, wire }: SurveyRequest,
  opening: RequestEvent[],
): Promise<SurveyRequest["known"]> {
  const unanswered = opening.filter((each) => each.route === ANY_REQUEST && !isSureChange(each));
  const [routes, recordings] = [[...known.routes], [...known.recordings]];
  for (const shared of sharedOperations(unanswered)) {
    const route = { ...shared, path: shared.template ?? shared.path };
    const own = unanswered.findLast((each) => pathOf(each.url) === route.template);
    const reply = await replies.atStart(route, { ...own?.query, ...own?.body }, wire, own === unanswered.at(-1));
    if (reply) routes.push(route);
    if (reply) recordings.push(reply);
  }
  return routes.length > known.routes.length ? { routes, recordings } : known;
}

/** What came before any call, what came only with the first one, and what most tools send before their own request. */
function sharedRequests(probed: Sweep, sweep: Sweep, toolCount: number): RequestEvent[] {
  const [once, again] = probed.calls;
  const lazy = (once?.requests ?? []).filter(
    (each) => again?.requests.length && !again.requests.some((other) => keyOf(other) === keyOf(each)),
  );
  const before = sweep.calls.flatMap(({ tool, requests }) => requests.slice(0, -1).map((each) => ({ tool, each })));
  const checks = [...groupBy(before, ({ each }) => keyOf(each)).values()].filter((group) => {
    const key = keyOf(group[0].each);
    const users = sweep.calls.filter(({ requests }) => requests.some((each) => keyOf(each) === key));
    // Where all tools share one address, a tool may simply send several requests to it.
    const leadsOn = users.filter(({ requests }) => requests.some((each) => keyOf(each) !== key));
    const count = (calls: Observed[]): number => new Set(calls.map(({ tool }) => tool)).size;
    return count(leadsOn) > 1 && count(users) > toolCount / 2;
  });
  return [...sweep.opening, ...lazy, ...checks.flat().map(({ each }) => each)].filter(
    ({ route }) => route === ANY_REQUEST,
  );
}

function sharedOperations(shared: RequestEvent[]): Operation[] {
  return [...groupBy(shared, keyOf).values()].map((requests) => {
    const [{ url }] = requests;
    const method = methodOf(requests[0]);
    const names = distinct(requests.flatMap(({ query }) => Object.keys(query)));
    const params = names.map((name): Param => ({ name, type: "any", source: "query", required: false }));
    return {
      path: operationId(pathOf(url), method, 2),
      template: pathOf(url),
      method,
      effect: "read",
      params,
      open_body: true,
    };
  });
}

function requestsIn({ opening, calls }: Sweep): RequestEvent[] {
  return [...opening, ...calls.flatMap(({ requests }) => requests)];
}

function callsOf({ name }: ListedTool, calls: Record<string, unknown>[]): Call[] {
  return calls.map((args) => ({ tool: name, args }));
}

/** The only address that may be given is the recorder's own. */
function managingCalls(tool: ListedTool, port: Place | undefined): Record<string, unknown>[] {
  const locators = requiredNames(tool).filter(isLocator);
  if (locators.some((name) => typeof port !== "number" || !/port$/i.test(name))) return [];
  return firstCalls(tool).map((args) => ({ ...args, ...Object.fromEntries(locators.map((name) => [name, port])) }));
}

/** The shortest call that sends a change, since a flag may have switched that off in another. Else the shortest. */
function workingCall(calls: Observed[]): Observed | undefined {
  const size = (call: Observed): number => Object.keys(call.args).length - (changesIn(call) > 0 ? 1000 : 0);
  return calls.filter(({ requests }) => requests.length > 0).toSorted((a, b) => size(a) - size(b))[0];
}

/** On a reply that it takes for a failure a tool may fall back to another write, which must not be learned as its way. */
function scoreOf(call: Observed, stub: Stub): number {
  const kind = replyKindOf(call.result, recordingOf(stub, "").response);
  const changes = changesIn(call);
  const byKind = { whole: 103, rendered: 102, summarised: 101, unchecked: 0 }[kind];
  return byKind + (changes > 0 ? 50 : 0) - 10 * Math.min(changes, 4);
}

function changesIn({ requests }: Observed): number {
  return requests.filter(({ method }) => method !== "GET").length;
}
