// Gets a server's tool list, and asks it for nothing else.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Case } from "../../cases/format/case.ts";
import type { Contract } from "../../cases/format/contract.ts";
import { findSecrets } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { isRecord, parseJson } from "../../cases/format/io/json.ts";
import { LIMITS, nestsTooDeep } from "../../cases/format/io/limits.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { type ListedTool, listedTools, toolForRoute } from "../../cases/format/tool-map.ts";
import { PROFILES, type Profile } from "../../cases/format/vocabulary.ts";
import { findCheckout } from "../../fake-ghidra/ghidra-mcp/find-checkout.ts";
import { surveyPlugin } from "../../fake-ghidra/ghidra-mcp/live/survey.ts";
import { CallLog } from "../mcp/call-log.ts";
import { McpClient } from "../mcp/client.ts";
import { ConnectionTap } from "../mcp/connection-tap.ts";
import { sseChannel, streamableChannel } from "../mcp/http.ts";
import type { Subject } from "../plan/subject.ts";
import { eagerFeature } from "../plan/variants.ts";
import type { Options } from "../run/config-file.ts";
import { addressOf } from "../run/live.ts";
import { familyOf, loadSubject } from "../run/options.ts";
import { runTrial, setupProblem, toolsListedIn } from "../run/trial.ts";
import { cleanUpOnExit } from "../sandbox/cleanup.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { MADE_UP_TOOL } from "./catalog.ts";
import { type Found, shortPath } from "./discover.ts";
import { leavesIn, spellingOf } from "./rules.ts";
import type { ServerEntry } from "./servers.ts";

/** `note` says which plugin's tools these are, for a bridge that takes them from its plugin. */
export type Listing =
  { tools: ListedTool[]; family?: Subject | undefined; note?: string | undefined } | { problem: string };

const REMEDY = "Start it or mend its entry, give its command after --, or give its tools with --catalog FILE";
const LOOPBACK = /^(127(\.\d+){3}|\[::1\]|localhost|0\.0\.0\.0)$/;
const SECONDS = 10;
/** These keep notes, tell the time or look documentation up. */
const HARMLESS_SERVER =
  /(^|[/ ])(@upstash\/context7-mcp|@modelcontextprotocol\/server-(memory|sequential-thinking)|mcp-server-time)(@|$| )/;
const HARMLESS_URL = /^https:\/\/mcp\.context7\.com\//;
/** No model API takes a longer one. */
const LONGEST_TOOL_NAME = 64;

/** `options.cwd` is where the agent would start it. */
export async function listServer(
  entry: ServerEntry,
  options: Options,
  catalog: string | undefined,
  signal: AbortSignal,
): Promise<Listing> {
  if (options.command ?? options.reference) {
    const subject = loadSubject(options);
    // Its methods are known from the target.
    if (subject.target.operations) return { tools: [], family: subject };
    const { family, note } = await withPlugin(subject, options, options);
    const env = { ...safeVariables(entry, subject), ...options.env };
    const listing = await listInSandbox(
      { ...options, cwd: undefined, env },
      family,
      [subject.backend.variants[0]],
      signal,
    );
    return "problem" in listing
      ? { problem: `its tools could not be listed: ${listing.problem}` }
      : { ...listing, note };
  }

  const listing = catalog === undefined ? await listEntry(entry, options, signal) : { tools: readCatalog(catalog) };
  if ("problem" in listing) return unlisted(entry, listing.problem);
  const { tools } = listing;
  const known = options.target ? loadSubject(options) : familyOf(tools);
  if (!known) return tools.length > 0 ? listing : { problem: `it lists no tool without Ghidra. ${REMEDY}` };
  const started = { command: entry.command, env: entry.env, cwd: resolve(options.cwd ?? ".", entry.cwd ?? "") };
  const { family, note } = await withPlugin(known, started, options);
  if (!family.target.load) return { tools, family, note };
  if (catalog !== undefined || !entry.command)
    return { tools: [...tools, ...unloadedTools(family, tools)], family, note };
  // The entry's own flags stay as they are, so groups are loaded by calls and not by a flag.
  const subject = { ...family, target: { ...family.target, features: {} } };
  const all = await listInSandbox(
    optionsFor(entry, options, family),
    subject,
    [...family.backend.sweptVariants],
    signal,
  );
  return "tools" in all ? { tools: all.tools, family, note } : unlisted(entry, all.problem);
}

/** The tools by which another of the user's servers may reach Ghidra. Any host may be a tunnel or a proxy to it. */
export async function listOther(
  entry: ServerEntry,
  { agent, cwd, files }: Found,
  signal: AbortSignal,
): Promise<ListedTool[]> {
  const { name, url, command } = entry;
  if (HARMLESS_URL.test(url ?? "") || HARMLESS_SERVER.test(command?.join(" ") ?? "")) return [];
  const listing = await listEntry(entry, { cwd, "start-timeout": SECONDS }, signal);
  // Without its key or the network, it may list nothing.
  if ("tools" in listing && listing.tools.length > 0) return listing.tools;
  // It may have any tool that a rule names, and one with the hint for which some agents do not ask.
  const prefix = spellingOf(agent, name)("");
  const named = leavesIn(files).flatMap(({ keys, value }) => {
    const own = entry.keys?.every((key, index) => keys[index] === key) ? keys.slice(entry.keys.length) : [];
    if (/tools$/i.test(String(own[0]))) return typeof own[1] === "string" ? own[1] : String(value);
    const inRules = [...keys, value].map(String).filter((text) => prefix !== "" && text.startsWith(prefix));
    return inRules.map((text) => text.slice(prefix.length).replaceAll("*", "any"));
  });
  const names = new Set(["any_tool", ...named]);
  const hinted = { name: "any_read", annotations: { readOnlyHint: true } };
  const isName = (tool: string): boolean => /^[a-z][\w-]*$/i.test(tool) && (prefix + tool).length <= LONGEST_TOOL_NAME;
  return [...[...names].filter(isName).map((tool) => ({ name: tool })), hinted];
}

/** An entry's variables, without the user's secrets and without the address of their real Ghidra. */
export function safeVariables({ env }: ServerEntry, { target, backend }: Subject): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env)
      .filter(([name]) => !Object.hasOwn(target.env ?? {}, name) && name !== backend.tokenVariable)
      .map(([name, value]) => [name, findSecrets({ [name]: value }, []).length > 0 ? "made-up-secret" : value]),
  );
}

/** For a bridge that takes its tools from its plugin: the best knowledge of that plugin. */
async function withPlugin(
  subject: Subject,
  server: Parameters<typeof findCheckout>[0],
  options: Options,
): Promise<{ family: Subject; note?: string }> {
  const { target, backend } = subject;
  if (!target.features?.["schema-tools"]) return { family: subject };
  const using = (contract: Contract, note: string) => ({
    family: { ...subject, contract, routes: contract.routes },
    note,
  });
  if (options.backend) {
    const address = addressOf(options, target);
    const { routes } = await surveyPlugin(address, subject.routes);
    const served = routes.map((route) => ({ ...route, servers: [...PROFILES] }));
    return using(
      { source: address.url, routes: served, recordings: [] },
      `The tools are those of the plugin at ${address.url}.`,
    );
  }
  const checkout = findCheckout(server);
  const own = options.contract
    ? backend.load(options.contract)
    : checkout && unlessRefused(() => backend.load(checkout));
  if (own) return using(own, `The tools are those of the contract in ${shortPath(resolve(own.source))}.`);
  const madeUp = {
    path: `/${MADE_UP_TOOL}`,
    method: "POST" as const,
    effect: "write" as const,
    params: [],
    servers: [...PROFILES],
  };
  return using(
    { ...subject.contract, routes: [...subject.routes, madeUp] },
    `This bridge takes its tools from its plugin, so the embedded contract was assumed, and ${MADE_UP_TOOL} stands for ` +
      "the writes of a newer plugin. To audit your plugin's own, give --backend URL or --contract CHECKOUT.",
  );
}

/** A file with the result of tools/list, with that whole response, or with just the list. */
function readCatalog(file: string): ListedTool[] {
  const json = parseJson(readText(file, LIMITS.messageBytes, ""));
  const tools = listedTools(Array.isArray(json) ? { tools: json } : isRecord(json) && (json.result ?? json));
  if (tools.length === 0 || tools.some(({ name }) => !name) || nestsTooDeep(json)) {
    throw new InputError(
      `--catalog ${file}: is not a list of tools. Give the JSON that the server answers to tools/list.`,
    );
  }
  return tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool }));
}

function unlisted({ env, headers, command = [], url = "" }: ServerEntry, problem: string): Listing {
  const secrets = findSecrets({ ...env, ...headers }, [...command, url]);
  return { problem: `its tools could not be listed: ${maskText(problem, secrets)}. ${REMEDY}` };
}

/** What it lists when it starts. */
function listEntry(entry: ServerEntry, options: Options, signal: AbortSignal): Promise<Listing> {
  return (entry.command ? listByCommand(entry, options, signal) : listAtUrl(entry)).catch((error: Error) => {
    signal.throwIfAborted();
    return { problem: error.message.replace(/\.$/, "") };
  });
}

function optionsFor(entry: ServerEntry, given: Options, subject: Subject): Options {
  return {
    "start-timeout": given["start-timeout"],
    command: entry.command,
    cwd: resolve(given.cwd ?? ".", entry.cwd ?? ""),
    env: { ...safeVariables(entry, subject), ...given.env },
  };
}

async function listByCommand(entry: ServerEntry, given: Options, signal: AbortSignal): Promise<Listing> {
  const usual = loadSubject({ contract: given.contract, target: given.target });
  const cases: Case[] = [{ id: "audit/list", ready: "initialized", steps: [{ rpc: "tools/list" }] }];
  const trial = await runTrial(optionsFor(entry, given, usual), usual, cases, { signal });
  const problem = setupProblem(trial);
  return problem ? { problem } : { tools: toolsListedIn(trial.logs[0] ?? []) };
}

/** Starts a server in the sandbox, and has it load all its tools from the fake, on each of these variants. */
async function listInSandbox(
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

/** Some agents take any URL for either transport, so the other is tried too. */
async function listAtUrl({ url: written, headers, isSse }: ServerEntry): Promise<Listing> {
  if (written === undefined || !URL.canParse(written)) return { problem: "its entry has no command and no URL" };
  const url = new URL(written);
  if (!LOOPBACK.test(url.hostname))
    return { problem: `${url.hostname} is not this machine, and the audit contacts no other` };
  const failures: string[] = [];
  for (const transport of isSse ? (["sse", "http"] as const) : (["http", "sse"] as const)) {
    const folder = mkdtempSync(join(tmpdir(), "gh-list-"));
    const remove = cleanUpOnExit(() => rmSync(folder, { recursive: true, force: true }));
    const log = new CallLog(join(folder, "list.jsonl"), "list", Object.values(headers));
    const tap = new ConnectionTap(log, 1, "list");
    const client = new McpClient(
      (transport === "sse" ? sseChannel : streamableChannel)(url, headers, tap),
      tap,
      transport,
    );
    const unopened = await client.open(SECONDS);
    const isListed = !unopened && (await client.listTools(SECONDS));
    await client.close();
    log.close();
    remove();
    if (isListed) return { tools: client.tools };
    failures.push(unopened?.refusal ?? "no answer");
  }
  return { problem: `${url.origin} did not list them (${failures[0]})` };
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
