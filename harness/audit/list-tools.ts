// Gets a server's tool list, and asks it for nothing else.

import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Case } from "../../cases/format/case.ts";
import { findSecrets } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { LIMITS, MAX_PAGES, nestsTooDeep } from "../../cases/format/io/limits.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import { CLIENT_INFO } from "../../cases/format/mcp.ts";
import { type ListedTool, listedTools, toolForRoute } from "../../cases/format/tool-map.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import type { Subject } from "../plan/subject.ts";
import { eagerFeature } from "../plan/variants.ts";
import type { Options } from "../run/config-file.ts";
import { familyOf, loadSubject } from "../run/options.ts";
import { runTrial, setupProblem, toolsListedIn } from "../run/trial.ts";
import { readConfigText } from "./config-file.ts";
import type { ServerEntry } from "./servers.ts";

export type Listing = { tools: ListedTool[]; family?: Subject | undefined } | { problem: string };

const REMEDY = "Start it or mend its entry, give its command after --, or give its tools with --catalog FILE";
const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|localhost|0\.0\.0\.0)$/;
const URL_SECONDS = 10;

/** A file with the result of tools/list, with that whole response, or with just the list. */
export function readCatalog(file: string): Listing {
  const json = parseJson(readConfigText(file, LIMITS.messageBytes).replace(/^\uFEFF/, ""));
  const tools = listedTools(Array.isArray(json) ? { tools: json } : isRecord(json) && (json.result ?? json));
  if (tools.length === 0 || tools.some(({ name }) => !name) || nestsTooDeep(json)) {
    throw new InputError(
      `--catalog ${file}: is not a list of tools. Give the JSON that the server answers to tools/list.`,
    );
  }
  return { tools: tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool })), family: familyOf(tools) };
}

export async function listEntry(
  entry: ServerEntry,
  options: Options,
  cwd: string,
  signal: AbortSignal,
): Promise<Listing> {
  const { command, url } = entry;
  const listing = await (command ? listByCommand(entry, options, cwd, signal) : listAtUrl(entry, url)).catch(
    (error: Error) => {
      signal.throwIfAborted();
      return { problem: error.message.replace(/\.$/, "") };
    },
  );
  if ("problem" in listing)
    return { problem: `its tools could not be listed: ${maskText(listing.problem, secretsOf(entry))}. ${REMEDY}` };
  return listing.tools.length > 0 ? listing : { problem: `it lists no tool without Ghidra. ${REMEDY}` };
}

/** Starts a server in the sandbox, and has it load all its tools from the fake, on each of these variants. */
export async function listInSandbox(
  options: Options,
  subject: Subject,
  variants: (Profile | undefined)[],
  signal: AbortSignal,
): Promise<Listing> {
  const cases = variants.map(
    (server, index): Case => ({
      id: `audit/list-${index}`,
      needs: eagerFeature(subject.target),
      backends: { main: { server } },
      steps: [{ rpc: "tools/list" }],
    }),
  );
  const trial = await runTrial(options, subject, cases, { signal });
  const problem = setupProblem(trial);
  const tools = [...new Map(trial.logs.flatMap(toolsListedIn).map((tool) => [tool.name, tool])).values()];
  return problem && tools.length === 0 ? { problem } : { tools, family: subject };
}

/** An entry's variables, without the user's secrets and without the address of their real Ghidra. */
export function safeVariables({ env }: ServerEntry, { target, backend }: Subject): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => !Object.hasOwn(target.env ?? {}, name) && name !== backend.tokenVariable)
      .map(([name, value]) => [name, findSecrets({ [name]: value }, []).length > 0 ? "made-up-secret" : value]),
  );
}

function secretsOf({ env, headers, command = [], url = "" }: ServerEntry): string[] {
  return findSecrets({ ...env, ...headers }, [...command, url]);
}

async function listByCommand(entry: ServerEntry, given: Options, cwd: string, signal: AbortSignal): Promise<Listing> {
  const usual = loadSubject({ contract: given.contract, target: given.target });
  const optionsFor = (subject: Subject): Options => ({
    "start-timeout": given["start-timeout"],
    command: entry.command,
    cwd: resolve(cwd, entry.cwd ?? ""),
    env: { ...safeVariables(entry, subject), ...given.env },
  });
  const first = await runTrial(
    optionsFor(usual),
    usual,
    [{ id: "audit/list", ready: "initialized", steps: [{ rpc: "tools/list" }] }],
    { signal },
  );
  const problem = setupProblem(first);
  if (problem) return { problem };
  const tools = toolsListedIn(first.logs[0] ?? []);
  const known = familyOf(tools);
  const family = given.target || known?.target.name === usual.target.name ? usual : known;
  if (!family?.target.load) return { tools, family };
  // The entry's own flags stay as they are, so groups are loaded by calls and not by a flag.
  const subject = { ...family, target: { ...family.target, features: {} } };
  const all = await listInSandbox(optionsFor(family), subject, [...family.backend.sweptVariants], signal);
  return "tools" in all ? { tools: all.tools, family } : all;
}

async function listAtUrl({ headers }: ServerEntry, written: string | undefined): Promise<Listing> {
  if (written === undefined || !URL.canParse(written)) return { problem: "its entry has no command and no URL" };
  const url = new URL(written);
  if (!LOOPBACK.test(url.hostname))
    return { problem: `${url.hostname} is not this machine, and the audit contacts no other` };
  const options = { requestInit: { headers }, fetch: fetchOnOrigin };
  const isSse = /\/sse\/?$/.test(url.pathname);
  const client = new Client(CLIENT_INFO);
  const tools: ListedTool[] = [];
  const timeout = { timeout: URL_SECONDS * 1000 };
  try {
    await client.connect(
      isSse ? new SSEClientTransport(url, options) : new StreamableHTTPClientTransport(url, options),
      timeout,
    );
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page += 1) {
      const result = await client.listTools(cursor ? { cursor } : undefined, timeout);
      tools.push(...result.tools);
      cursor = result.nextCursor;
    }
  } catch (error) {
    return { problem: `${url.origin} did not answer (${(error as Error).message})` };
  } finally {
    await client.close();
  }
  const family = familyOf(tools);
  return { tools: [...tools, ...(family?.target.load ? unloadedTools(family, tools) : [])], family };
}

/** Loading groups would change a server that is in use, so the tools that it could load are taken from the contract. */
function unloadedTools({ target, routes }: Subject, listed: ListedTool[]): ListedTool[] {
  return routes
    .map((route) => ({
      name: toolForRoute(target, route, listed),
      description: route.description,
      inputSchema: { type: "object", properties: {} },
    }))
    .filter(({ name }) => !listed.some((tool) => tool.name === name));
}

async function fetchOnOrigin(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  const moved = new URL(response.headers.get("location") ?? "", url);
  const isFollowed = [307, 308].includes(response.status) && moved.origin === new URL(url).origin;
  return isFollowed ? fetch(moved, { ...init, redirect: "error" }) : response;
}
