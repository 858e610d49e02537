import { InputError } from "../../cases/format/io/input-error.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { eventsOf } from "../../cases/format/log.ts";
import { requiredNames } from "../../cases/format/samples.ts";
import type { Target } from "../../cases/format/target.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { argumentSchemas, writtenMappings } from "../../cases/format/tool-map.ts";
import type { Transport } from "../../cases/format/vocabulary.ts";
import { USUAL_PORT } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { counted, someOf } from "../../reports/plain-text.ts";
import type { Subject } from "../plan/subject.ts";
import { isToldPort, withImpliedTransport } from "../run/attach.ts";
import type { Options } from "../run/config-file.ts";
import { familyOf, loadSubject } from "../run/options.ts";
import { LISTING, setupProblem, type Trial, toolsListedIn } from "../run/trial.ts";
import { namesBinary } from "../session/backends/real-ghidra.ts";
import { type Bindings, findBindings, hasBindings } from "./bindings.ts";
import { type FitRequest, type Fitted, fitFamily } from "./features.ts";
import { untriedInstances } from "./instances.ts";
import type { Learned } from "./learn.ts";
import { learn } from "./learn.ts";
import { counterpartIn, type Earlier } from "./merge.ts";
import { RealReplies } from "./real-replies.ts";
import { isStub } from "./stubs.ts";
import { isToldSocket, isToldUrl, likelyPlaces, URL_PORT } from "./wire.ts";

type Proposal = { notes: string[] } & (Fitted | { learned: Learned; earlier: Earlier | undefined } | Bindings);

interface ProposalRequest extends FitRequest {
  /** Learn the contract of a known server too. */
  mustLearn: boolean;
  /** What an earlier `init` wrote, with the user's corrections. */
  written?: Earlier | undefined;
  /** The built-in target that the project has used so far. */
  builtIn?: Earlier | undefined;
  /** The running plugin, and the saved replies. */
  backend?: string | undefined;
  replies: string[];
}

/** Where a server listens that its own command has told a port. */
const OWN_ENDPOINTS = { http: { path: "/mcp" }, sse: { path: "/sse" } };

const CARRIED: Record<string, string> = {
  http: "over HTTP",
  lines: "as a line of JSON",
  "length-be": "as JSON after its length",
  "length-le": "as JSON after its length",
  websocket: "over a WebSocket",
};

/** Recognises a server by its tools, or else learns what they send. */
export async function propose(
  options: Options,
  request: ProposalRequest,
): Promise<Proposal & { transport?: Transport }> {
  const isNamed = options.target ?? options.contract;
  if (options.url) {
    const attached = withImpliedTransport(options, loadSubject({ target: "generic" }).target);
    const bindings = isNamed ? undefined : await findBindings(attached, undefined, request.trials.conditions);
    return (
      bindings ?? { builtIn: "generic", notes: ["A running server that shows no program is tested without a backend."] }
    );
  }
  // A server that is started with a program holds its own Ghidra.
  const holdsGhidra = !isNamed && (namesBinary(options.command, options.env) || hasBindings());
  if (holdsGhidra && !isToldPort(options))
    return (await findBindings(options, undefined, request.trials.conditions)) as Bindings;
  const usual = loadSubject({ ...options, target: holdsGhidra ? "generic" : options.target });
  const listOn = (transport: Transport, target: Target): Promise<Trial> =>
    request.trials.run(
      { ...options, transport: [transport] },
      {
        ...usual,
        target: isNamed || options.namespaces === false ? target : { ...target, listenOn: placesAtFirst(options) },
      },
      [LISTING],
    );
  if (!isToldPort(options)) return proposeFrom(await listOn("stdio", usual.target), options, usual, request);

  const transports = {
    ...OWN_ENDPOINTS,
    ...(options.target ? usual.target : request.written?.subject.target)?.transports,
  };
  const overHttp = await listOn("http", { ...usual.target, transports });
  // A server that has only the older transport listens, and knows no /mcp.
  const isElsewhere = eventsOf(overHttp.logs[0] ?? [], "http").some(({ status }) => status === 404);
  const overSse = isElsewhere ? await listOn("sse", { ...usual.target, transports }) : undefined;
  const [transport, listing] =
    overSse && !setupProblem(overSse) ? (["sse", overSse] as const) : (["http", overHttp] as const);
  const own = { stdio: {}, [transport]: transports[transport] };
  const placed: Options = { ...options, transport: [transport] };
  const bindings = holdsGhidra ? await findBindings(placed, undefined, request.trials.conditions) : undefined;
  return { ...(bindings ?? (await proposeFrom(listing, placed, usual, request, own))), transport };
}

async function proposeFrom(
  listing: Trial,
  options: Options,
  usual: Subject,
  { mustLearn, written, builtIn, backend, replies: saved, trials, used, update }: ProposalRequest,
  transports?: Target["transports"],
): Promise<Proposal> {
  const [events = []] = listing.logs;
  const tools = toolsListedIn(events);
  const problem = setupProblem(listing);
  const lists = `The server lists ${counted(tools.length, "tool")}.`;
  if (options.target ?? options.contract) {
    if (problem) throw new InputError(problem);
    return {
      builtIn: options.target ?? usual.target.name,
      notes: [`${lists} Nothing was learned, since you named its target.`],
    };
  }
  const family = mustLearn || written || backend || saved.length > 0 ? undefined : recognised(tools);
  if (family) {
    const fitted = await fitFamily(family, options, events, { used, update, trials });
    return { ...fitted, notes: [`${lists} It is a server of the built-in target ${family}.`, ...fitted.notes] };
  }

  const hasGrown = !mustLearn && familyOf(tools)?.target.name === builtIn?.subject.target.name;
  const base = written ?? (hasGrown ? builtIn : undefined);
  const earlier = base?.subject;

  if (listing.results.run.isolation === "none") {
    throw new InputError(
      "init calls each of the server's tools, and without namespaces that could change your files or a real Ghidra. " +
        'See "ghidra-harness doctor" for how to get them, or write the target by hand.',
    );
  }
  const isTold = isToldUrl(options) || isToldSocket(options);
  const replies = new RealReplies(saved, backend, usual.contract);
  const {
    housekeeping = [],
    handshake,
    listenOn,
    env = isTold ? undefined : usual.target.env,
    flags,
  } = earlier?.target ?? {};
  // A made-up reply gives way to a real one.
  const isMadeUp = (path: string): boolean =>
    earlier?.contract.recordings.some((each) => each.path === path && isStub(each)) === true;
  const isKept = ({ path }: { path: string }): boolean =>
    housekeeping.includes(path) && !((backend ?? saved[0]) && isMadeUp(path));
  const learned = await learn({
    options,
    trials,
    tools,
    isToldUrl: isTold,
    replies,
    wire: earlier?.contract.openApi?.rpc ? earlier.contract.openApi : { carrier: "any" },
    target: {
      format: 1,
      name: "my-server",
      extends: "http",
      backend: "http",
      env,
      flags,
      transports,
      handshake,
      listenOn,
    },
    known: {
      routes: earlier?.routes.filter(isKept) ?? [],
      recordings: earlier?.contract.recordings.filter(isKept) ?? [],
    },
    examples: writtenMappings(earlier?.target ?? {}).flatMap(({ tool, examples = [] }) =>
      examples.slice(0, 1).map((args) => ({ tool, args })),
    ),
  });
  if (!learned && problem) throw new InputError(problem);
  if (!learned) {
    const bindings = await findBindings({ ...options, plugin: undefined }, tools, trials.conditions);
    if (bindings) return bindings;
    const remedy = `If it is a bridge, give it the plugin's address, as in --ghidra-server '\${url}' or --env 'NAME=\${url}'.`;
    return {
      builtIn: "generic",
      notes: [`${lists} Its reads sent no request, so it is tested without a backend.`, remedy],
    };
  }
  const [unused] = replies.unused;
  if (unused !== undefined)
    throw new InputError(
      `--reply: the server never asks for ${unused || "anything as it starts"}. Write ROUTE=FILE with a route of its.`,
    );
  // It has a port of its own, so it does not read the variable.
  if (learned.target.listenOn && !earlier) learned.target.env = undefined;
  if (learned.tools.length === 0) {
    const asked = learned.routes.map(({ method, path, template = path }) => `${method} ${template}`).join(" and ");
    const notes = [
      `The server lists no tool until its plugin answers ${asked}, and no made-up reply satisfies it.`,
      "Run init again with --backend URL while the plugin runs, or with its saved reply as --reply FILE.",
    ];
    return { learned, earlier: base, notes };
  }
  if (!writtenMappings(learned.target).some(({ route }) => route)) {
    const [[tool, why] = []] = learned.unlearned;
    throw new InputError(
      `No tool sent a request to \${url} or to a usual port, so nothing was learned. ${tool}: ${why}.`,
    );
  }
  return { learned, earlier: base, notes: accountOf(learned, earlier) };
}

/** A server may not start until its plugin takes a connection. ghidra-mcp's own would find a second plugin on its port. */
function placesAtFirst(options: Options): Target["listenOn"] {
  return [
    URL_PORT,
    ...likelyPlaces(options).filter(
      (place) => isToldSocket(options) || (typeof place === "number" && ![URL_PORT, USUAL_PORT].includes(place)),
    ),
  ];
}

/** A family whose target maps its tools has just those. With any others, the server is a fork. */
function recognised(tools: ListedTool[]): string | undefined {
  const { target } = familyOf(tools) ?? {};
  const mappings = writtenMappings(target ?? {});
  const isMapped = (tool: ListedTool): boolean => {
    const own = mappings.filter((mapping) => mapping.tool === tool.name);
    const known = own.flatMap((mapping) => [mapping.arguments ?? {}, ...(mapping.examples ?? [])].flatMap(Object.keys));
    return (
      own.length > 0 &&
      requiredNames(tool).every((name) => known.includes(name)) &&
      known.every((name) => argumentSchemas(tool).has(name))
    );
  };
  const isSame = tools.every(isMapped) && mappings.every((mapping) => tools.some(({ name }) => name === mapping.tool));
  return !target?.tools || isSame ? target?.name : undefined;
}

function accountOf(
  { target, routes, tools, unlearned, wire, replies, suspects }: Learned,
  earlier: Subject | undefined,
): string[] {
  const mappings = writtenMappings(target);
  const sending = new Set(mappings.flatMap(({ tool, route }) => (route ? tool : [])));
  const local = mappings.flatMap(({ tool, route }) => (route ? [] : tool));
  const unsure = routes
    .filter((route) => (counterpartIn(earlier?.routes ?? [], route) ?? route).effect_unsure)
    .map(({ path }) => path);
  const unchecked = distinct(mappings.flatMap(({ tool, reply }) => (reply === "unchecked" ? tool : [])));
  const at = target.listenOn?.map((place) => (typeof place === "number" ? `port ${place}` : place)).join(" and ");
  const real = [...replies].flatMap(([path, reply]) => (typeof reply === "string" ? [] : path));
  const listed = (what: string, names: string[]): string[] =>
    names.length > 0 ? [`${what}: ${someOf(names, 8)}.`] : [];
  return [
    `Learned what ${sending.size} of ${counted(tools.length, "tool")} send, on ${counted(routes.length, "operation")}${at ? ` at ${at}` : ""}.`,
    ...(wire.rpc
      ? [`Each call names its operation in "${wire.rpc.method}", and travels ${CARRIED[wire.carrier ?? "http"]}.`]
      : []),
    ...suspects.map((text) => `Likely a bug, on which a run will fail: ${text}`),
    ...listed("The contract holds the plugin's own replies to these, so read them before you share it", real),
    ...listed("These tools send no request of their own", local),
    ...untriedInstances(tools, { ...earlier?.target, ...target }),
    ...listed("No made-up reply satisfied these tools, so their results are not checked", unchecked),
    ...listed("The effect of these is unsure, so they count as changes until you correct their x-effect", unsure),
    ...[...unlearned].slice(0, 10).map(([tool, why]) => `Not learned: ${tool}, since ${why}.`),
    ...(unlearned.size > 0
      ? [
          `A run exits 3 for as long as a tool is not learned. Give each an example under "tools" and run init again, or accept the gap with --update-baseline.`,
        ]
      : []),
    "The contract records what the server sent, which may not be what it should send. Read it before you commit it.",
  ];
}
