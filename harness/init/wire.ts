// Finds out how a bridge talks to its plugin, and where it looks for it.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { RequestEvent } from "../../cases/format/backend-events.ts";
import type { Rpc, Wire } from "../../cases/format/contract.ts";
import { distinct, groupBy } from "../../cases/format/io/lists.ts";
import { requiredNames } from "../../cases/format/samples.ts";
import type { ToolCall } from "../../cases/format/target.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { guessRpc } from "../../fake-ghidra/rpc.ts";
import type { Options } from "../run/config-file.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { pathOf } from "./operations.ts";
import type { Observed, Sweep } from "./recorder.ts";

/** A port, or the path of a Unix socket. */
export type Place = number | string;

/** Stands for `${url}` while the usual ports are open too. */
export const URL_PORT = 18_765;
/** Where the plugins of public bridges listen. */
const USUAL_PORTS = [
  8080, 8089, 8192, 8000, 8081, 8090, 8765, 8803, 8888, 9090, 9999, 5000, 13100, 13337, 18080, 18489,
];
const USUAL_SOCKET = `\${XDG_RUNTIME_DIR}/ghidra-mcp/ghidra-\${pid}.sock`;
const OWN_SOCKET = `\${XDG_RUNTIME_DIR}/plugin.sock`;
const SOCKET_PATH = /(?<![\w}.])\/(?:tmp|run|var)\/[\w./-]+\.sock(?:et)?\b/g;
const MOST_NAMED = 4;

function mentions({ command, env }: Options, placeholder: RegExp): boolean {
  return placeholder.test(JSON.stringify([command, env]));
}

export function isToldUrl(options: Options): boolean {
  return mentions(options, /\$\{(url|main\.(url|port))\}/);
}

export function isToldSocket(options: Options): boolean {
  return mentions(options, /\$\{socket\}/);
}

/** Where to listen for a bridge of which nothing is known yet. */
export function likelyPlaces(options: Options): Place[] {
  if (isToldSocket(options)) return [OWN_SOCKET];
  if (isToldUrl(options)) return [URL_PORT, ...USUAL_PORTS];
  const { command = [], cwd = "." } = options;
  // A failure to open a socket seldom names it, so its script is looked through.
  const texts = command
    .slice(1)
    .map((word) => `${word} ${unlessRefused(() => readFileSync(resolve(cwd, word), "utf8"))}`);
  return [URL_PORT, ...USUAL_PORTS, USUAL_SOCKET, ...placesNamedIn(texts).filter((place) => typeof place === "string")];
}

/** The call of a tool by which a client tells the bridge where its plugin is, if it has one. */
export function addressCall(tools: ListedTool[], url: string): ToolCall | undefined {
  const tool = tools.find((each) => /set|connect|use/i.test(each.name) && /^\w*url$/i.test(requiredNames(each).join()));
  return tool && { call: tool.name, args: { [requiredNames(tool).join()]: url } };
}

/** A failure to connect usually says where to. */
export function placesNamedIn(texts: string[]): Place[] {
  const ports = texts
    .flatMap((text) => [...text.matchAll(/(?:port[= ]|localhost:|127\.0\.0\.1:|127\.0\.0\.1', )(\d{4,5})\b/gi)])
    .map(([, port]) => Number(port))
    .filter((port) => port >= 1024 && port < 65_536);
  const sockets = texts.flatMap((text) => text.match(SOCKET_PATH) ?? []);
  return [...distinct(ports).slice(0, MOST_NAMED), ...distinct(sockets).slice(0, MOST_NAMED)];
}

/** The wires that fit what was sent, the likeliest first. Empty for plain HTTP. */
export function wiresOf({ opening, calls }: Pick<Sweep, "opening" | "calls">): Wire[] {
  const messages = [...opening, ...calls.flatMap(({ requests }) => requests)].filter(({ carrier }) => carrier);
  const carrier = messages[0]?.carrier;
  const path = carrier ? undefined : endpointOf(calls);
  const sent = carrier ? messages : calls.flatMap(({ requests }) => requests.filter((each) => isPostTo(path, each)));
  // A call without arguments may leave their field out.
  const { result, ...fields }: Partial<Rpc> = Object.assign({}, ...sent.map(({ body }) => guessRpc(body)).toReversed());
  const { method } = fields;
  if (method === undefined) return [];
  return distinct([result ?? "", "result", "data", ""]).map((key) => ({
    carrier,
    rpc: { ...(path && { path }), ...fields, method, ...(key && { result: key }) },
  }));
}

function isPostTo(path: string | undefined, { method, url }: RequestEvent): boolean {
  return method === "POST" && pathOf(url) === path;
}

/** The path that most tools post to, each with a name of its own for the operation. */
function endpointOf(calls: Observed[]): string | undefined {
  const sent = calls.flatMap(({ tool, requests }) => requests.map((request) => ({ tool, request })));
  const toolsAmong = (some: typeof sent): number => new Set(some.map(({ tool }) => tool)).size;
  const posts = sent.filter(({ request }) => request.method === "POST" && guessRpc(request.body));
  return [...groupBy(posts, ({ request }) => pathOf(request.url))].find(([, group]) => {
    const names = distinct(group.map(({ request: { body } }) => body[guessRpc(body)?.method ?? ""]));
    const isFixed = !/mark\d+q/.test(names.join());
    return isFixed && names.length > 1 && toolsAmong(group) > Math.max(1, toolsAmong(sent) / 2);
  })?.[0];
}
