import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Target } from "../../cases/format/target.ts";
import { isWebSocket, type Transport } from "../../cases/format/vocabulary.ts";
import type { Endpoints } from "../session/settings.ts";
import { withVariablesFilled } from "./variables.ts";

/** Whether the server's own command or variables tell it where to listen. */
export function isToldPort({ command, env }: Config): boolean {
  return JSON.stringify([command, env]).includes(`\${port}`);
}

/** Cases that name no transport run on stdio, so they are moved to that of a URL, or to HTTP if there is a `${port}`. */
export function withImpliedTransport(options: Config, target: Target): Config {
  const { stdio, http } = target.transports ?? { stdio: {} };
  if (!stdio) return options;
  if (options.url === undefined) {
    // A target that has flags for HTTP switches the server over by itself.
    const isHttp = isToldPort(options) && http && !http.flags && !http.env;
    return isHttp ? { transport: ["http"], ...options } : options;
  }
  const [url = ""] = [withVariablesFilled({ url: options.url }).url].flat().slice(-1);
  const { transport = [/\/sse\/?(\?|$)/.test(url) ? "sse" : "http"] } = options;
  if (transport.length !== 1 || transport[0] === "stdio") {
    throw new InputError("--url speaks one transport. Give --transport http or --transport sse, or neither.");
  }
  return { ...options, transport };
}

/** The transports that each URL serves. A ws: URL is the server's own, or for ws-out the one that it dials. */
export function endpointsOf({ url = [], transport = [] }: Config, target: Target): Endpoints {
  const hasSockets = Object.keys(target.transports ?? {}).some((name) => isWebSocket(name as Transport));
  const endpoints: Endpoints = {};
  for (const text of [url].flat()) {
    const { protocol, hostname } = URL.canParse(text) ? new URL(text) : { protocol: "", hostname: "" };
    if (protocol === "http:") Object.assign(endpoints, { http: text, sse: text, stateless: text });
    else if (protocol !== "ws:" || !hasSockets) {
      const socket = hasSockets ? ", or its WebSocket, such as ws://127.0.0.1:8765/ws/agent" : "";
      throw new InputError(`--url: give the server's MCP endpoint, such as http://127.0.0.1:8081/mcp${socket}.`);
    } else if (!transport.includes("ws-out")) endpoints.ws = text;
    else if (/^(127(\.\d+){3}|\[::1\]|localhost)$/.test(hostname)) endpoints["ws-out"] = text;
    else throw new InputError("--url: with --transport ws-out the harness listens there. Give a loopback address.");
  }
  return endpoints;
}
