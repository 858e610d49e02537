// Where the real replies to a bridge's first requests come from: saved files, a running plugin, or ghidra-mcp's contract.

import type { Contract, Operation, Recording, Wire } from "../../cases/format/contract.ts";
import { type Label, labelOf } from "../../cases/format/effects.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { parseJson } from "../../cases/format/io/json.ts";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { liveAddress } from "../../fake-ghidra/ghidra-mcp/live/client.ts";
import { Responder } from "../../fake-ghidra/ghidra-mcp/responder.ts";
import { INSTANCE_INFO_PATH, SCHEMA_PATH } from "../../fake-ghidra/ghidra-mcp/rules/routes.ts";
import { MEDIA_TYPES } from "../../fake-ghidra/openapi/document.ts";
import { ask, type LivePlugin } from "../../fake-ghidra/openapi/record.ts";

const SECONDS = 30;
const GREETING = /ping|version|health|schema|tools|capabilities|hello/i;

export class RealReplies {
  /** By route. The one that names none is under the empty name. */
  readonly #saved: Map<string, string>;
  readonly #address: LivePlugin["address"] | undefined;
  readonly #ofGhidraMcp: Responder;
  readonly #labelled: Operation[];
  #speaksGhidraMcp = false;

  /** `saved` are `[ROUTE=]FILE`. */
  constructor(saved: string[], backend: string | undefined, ghidraMcp: Contract) {
    this.#saved = new Map(
      saved.map((written) => {
        const [, route = "", file = written] = /^(\/[^=]*)=(.+)$/s.exec(written) ?? [];
        return [route, readReply(file)];
      }),
    );
    if (this.#saved.size < saved.length)
      throw new InputError("--reply: two files are for one route. Write each as ROUTE=FILE.");
    this.#address =
      backend === undefined ? undefined : liveAddress("--backend", backend, process.env.GHIDRA_MCP_AUTH_TOKEN);
    this.#labelled = ghidraMcp.routes;
    this.#ofGhidraMcp = new Responder({ profile: "gui", contract: ghidraMcp, lenient: true, pid: 1 }, () => undefined);
  }

  plugin(wire: Wire): LivePlugin | undefined {
    return this.#address && { address: this.#address, wire, seconds: SECONDS };
  }

  /** For a plugin that has ghidra-mcp's schema, what that contract says an operation does. */
  labelOf({ template, method }: Operation): Label | undefined {
    const known = this.#labelled.find((route) => route.path === template && route.method === method);
    return this.#speaksGhidraMcp && known
      ? { effect: known.effect, ...(known.effect_unsure && { effect_unsure: true }) }
      : undefined;
  }

  /** The routes of saved replies that nothing has asked for. */
  get unused(): string[] {
    return [...this.#saved.keys()];
  }

  /** `isLast`: the bridge asked for nothing after it, so it is the one that a file without a route is for. */
  savedFor({ path, template = path }: Operation, isLast = false): Recording | undefined {
    const key = [path, template, ...(isLast ? [""] : [])].find((each) => this.#saved.has(each));
    const response = this.#saved.get(key ?? "?");
    if (key === undefined || response === undefined) return undefined;
    this.#saved.delete(key);
    return recorded(path, response);
  }

  /** The reply to a request that the bridge sends by itself. A running plugin is asked only what reads. */
  async atStart(
    route: Operation,
    values: Record<string, unknown>,
    wire: Wire,
    isLast: boolean,
  ): Promise<Recording | undefined> {
    const { path, template = path, method = "GET" } = route;
    this.#speaksGhidraMcp ||= [SCHEMA_PATH, INSTANCE_INFO_PATH].includes(template);
    const saved = this.savedFor(route, isLast);
    if (saved) return saved;
    const plugin = this.plugin(wire);
    if (plugin) {
      const reads =
        method === "GET" || GREETING.test(path) || labelOf({ name: "" }, method, path, false).effect === "read";
      const reply = reads ? await ask(plugin, route, values) : "it may change something";
      if (typeof reply === "string" && /^(E[A-Z]+$|no reply)/.test(reply))
        throw new InputError(
          `--backend ${plugin.address.url}: cannot be read (${reply}). Check that the plugin runs there.`,
        );
      return typeof reply === "string" ? undefined : reply;
    }
    const inspection = this.#ofGhidraMcp.inspect({ method, url: template, headers: {} }, { text: "" });
    const known = this.#speaksGhidraMcp && this.#ofGhidraMcp.routeToRun(inspection);
    if (!known) return undefined;
    return recorded(path, this.#ofGhidraMcp.ordinaryAnswer(known, inspection).text);
  }
}

function readReply(file: string): string {
  const text = readText(file, LIMITS.contractBytes / 2);
  // It would be served as plain text, and the bridge would be blamed for not reading it.
  if (/\.json$/i.test(file) && parseJson(text) === undefined)
    throw new InputError(
      `${file}: is not valid JSON. Save the reply as the plugin sent it, or name a text reply .txt.`,
    );
  return text;
}

function recorded(path: string, response: string): Recording {
  const contentType = MEDIA_TYPES[parseJson(response) === undefined ? "text" : "json"];
  return { path, arguments: {}, contentType, response, error: false };
}
