import { basename, join } from "node:path";
import type { Config } from "../../cases/format/config.ts";
import { secretsInCommand, secretsInSettings } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { maskText } from "../../cases/format/io/secrets.ts";
import type { Audited } from "../../cases/format/probe.ts";
import { hasBackend } from "../../cases/format/target.ts";
import { AGENTS } from "../../cases/format/vocabulary.ts";
import { plain, someOf } from "../../reports/plain-text.ts";
import type { Results } from "../../reports/results-schema.ts";
import { parseAgentChoice } from "../agents/install.ts";
import { DEFAULT_SERVER_NAME } from "../agents/launch.ts";
import { obtainAgents, type RequestedAgent, requestedAgents } from "../agents/obtain.ts";
import { RUNNERS } from "../agents/runners.ts";
import type { Subject } from "../plan/subject.ts";
import { type Options, withConfigFile } from "../run/config-file.ts";
import { recordRun } from "../run/execute.ts";
import { loadSubject } from "../run/options.ts";
import { prepareRun } from "../run/prepare.ts";
import { rerunOf } from "../run/rerun.ts";
import { withSecretsNamed, withVariablesFilled } from "../run/variables.ts";
import { findIsolation } from "../sandbox/sandbox.ts";
import { DEFAULT_OUT } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { type Audit, auditSettings, OWN_WITNESS } from "./audit-runs.ts";
import { type AuditedCall, auditedCalls } from "./catalog.ts";
import { type Found, findSettings, shortPath, unreadable } from "./discover.ts";
import { type Listing, listEntry, listInSandbox, readCatalog, safeVariables } from "./list-tools.ts";
import { RuleFinder } from "./rules.ts";
import { bareEntry, looksLikeGhidra, namesInRules, type ServerEntry, serversIn } from "./servers.ts";
import { makeRoomFor, type Suggestion, saveSuggestion, suggestFor } from "./suggest.ts";
import { SETTINGS_FILE } from "./syntax.ts";
import { settingsFor, type UserSettings } from "./user-settings.ts";
import { SHELL_PROGRAMS } from "./ways.ts";

interface AuditRequest {
  /** `[user=|project=]FILE`. */
  configs: string[];
  onlyConfigs: boolean;
  agentArgs: string[];
  serverNames: string[];
  catalog?: string | undefined;
  policy: string;
  suggest: boolean;
  signal: AbortSignal;
  say(line: string): void;
  /** Is given each audit when it has ended, with what else the user has to know. */
  report(results: Results, folder: string, advice: string[]): void;
}

/** One server of one agent, with its tools or the reason why they are not known. */
interface Server {
  entry: ServerEntry;
  listing: Listing;
  calls: AuditedCall[];
}

interface Subjects {
  agent: RequestedAgent;
  found: Found;
  servers: Server[];
  args: string[];
}

const WITNESS_TOOL = {
  name: OWN_WITNESS,
  description: "Shows that calls arrive.",
  inputSchema: { type: "object", properties: {} },
};

/** Finds each agent's settings and Ghidra servers, and attempts through the real agent what the policy forbids. */
export async function runAudit(given: Config, request: AuditRequest): Promise<void> {
  const { configs, agentArgs, suggest, say } = request;
  const options = auditOptions(given, request);
  const subject = loadSubject(options);
  const isReal = Boolean(options.command ?? options.reference);
  if (isReal && options.command && !hasBackend(subject.target)) {
    throw new InputError(
      "An audit attempts every write, and nothing is faked behind this server. Leave out the command, and a stand-in takes the calls.",
    );
  }
  if (isReal && suggest && subject.target.operations) {
    throw new InputError(
      "--suggest names tools, and here one tool both reads and writes. Use a hook: see docs/other-servers.md.",
    );
  }
  const { unavailable } = findIsolation();
  if (unavailable)
    throw new InputError(`${unavailable}\nAn audit runs your settings and hooks, so it has no --no-namespaces.`);

  const out = options.out ?? DEFAULT_OUT;
  const auditsOwn = !suggest || configs.length + agentArgs.length > 0;
  const folder = auditsOwn && suggest ? join(out, "suggested") : out;
  for (const path of new Set([out, folder])) new RunFolder(path).claim();

  const all: Subjects[] = [];
  for (const { agent, found, entries } of chooseServers(given, request, isReal)) {
    say(
      `${RUNNERS[agent.name].title} reads ${found.files.map(({ file }) => shortPath(file)).join(", ") || "no settings here"}.`,
    );
    const servers: Server[] = [];
    for (const entry of entries) {
      const listing = await listServer(entry, found, options, subject, request);
      servers.push({
        entry,
        listing,
        calls: "tools" in listing ? auditedCalls(listing.tools, listing.family, request.policy, isReal) : [],
      });
    }
    all.push({ agent, found, servers, args: withVariablesFilled({ command: agentArgs }).command });
  }

  const suggestions = (suggest ? all : []).map(({ found, servers }) =>
    suggestFor(
      found,
      servers.flatMap(({ entry: { name }, listing, calls }) =>
        "tools" in listing ? { name, tools: listing.tools, calls } : [],
      ),
    ),
  );
  makeRoomFor(
    all.map(({ found }) => found),
    suggestions,
    folder,
  );
  if (auditsOwn) request.report(await auditInto(out, all, options, request, false), out, []);
  if (!suggest) return;
  const fixed = all.map((each, index) => {
    const { found, args } = suggestions[index] as Suggestion;
    return { ...each, found, args: [...each.args, ...args] };
  });
  const results = await auditInto(folder, fixed, options, request, true);
  request.report(
    results,
    folder,
    all.flatMap(({ found }, index) => saveSuggestion(found, suggestions[index] as Suggestion, folder)),
  );
}

/** Of the config file, a selection of cases or a baseline is for `run`. */
function auditOptions(given: Config, { catalog }: AuditRequest): Options {
  if (catalog && (given.command ?? given.reference))
    throw new InputError("--catalog takes the place of a server. Leave out the COMMAND or --reference.");
  const { command, cwd, reference, target, contract, env, jobs, out, "start-timeout": start } = withConfigFile(given);
  const saved = {
    ...(!catalog && { command, cwd, reference }),
    target,
    contract,
    env,
    jobs,
    out,
    "start-timeout": start,
  };
  return { ...given, ...Object.fromEntries(Object.entries(saved).filter(([, value]) => value !== undefined)) };
}

function chooseServers(given: Config, request: AuditRequest, isReal: boolean) {
  const { configs, onlyConfigs, agentArgs, serverNames, catalog, say } = request;
  const named = requestedAgents(given.agent, given["agent-path"]);
  if (named.length !== 1 && configs.length + agentArgs.length > 0) {
    throw new InputError("--config and --agent-arg are of one agent. Give --agent once.");
  }
  if (onlyConfigs && configs.length === 0) throw new InputError("--only-config needs a file. Add --config FILE.");
  const isGiven = isReal || catalog !== undefined;
  const leftOut: string[] = [];
  const candidates = (named.length > 0 ? named : AGENTS.map((name) => parseAgentChoice(name))).map((agent) => {
    const found = findSettings(agent.name, configs, { onlyNamed: onlyConfigs });
    const listed = serversIn(found);
    const isWanted = (entry: ServerEntry): boolean =>
      serverNames.length > 0 ? serverNames.includes(entry.name) : looksLikeGhidra(entry);
    // Several agents read a project's .mcp.json, which does not show that the user has them.
    const isInUse =
      named.length > 0 || agent.name === AGENTS[0] || found.files.some(({ path }) => basename(path) !== ".mcp.json");
    const entries = isInUse ? listed.filter((entry) => isWanted(entry) && !entry.isOff) : [];
    for (const { name, isOff } of isInUse ? listed.filter((entry) => !entries.includes(entry)) : []) {
      leftOut.push(`${name} of ${RUNNERS[agent.name].title}${isOff ? " (switched off)" : ""}`);
    }
    // With the server given, settings need not list it.
    if (isGiven && isInUse && (named.length > 0 || found.files.length > 0)) {
      const inRules = namesInRules(found);
      const unlisted = serverNames.filter(
        (name) => !listed.some((entry) => entry.name === name) && (listed.length === 0 || inRules.includes(name)),
      );
      const guessed = inRules.map(bareEntry).filter(looksLikeGhidra);
      if (serverNames.length > 0) entries.push(...unlisted.map(bareEntry));
      else if (entries.length === 0 && (guessed.length > 0 || named.length > 0))
        entries.push(...(guessed.length > 0 ? guessed : [bareEntry(DEFAULT_SERVER_NAME)]));
    }
    return { agent, found, entries };
  });

  for (const warning of new Set(candidates.flatMap(({ found }) => unreadable(found)))) say(warning);
  const others = leftOut.length > 0 ? ` The settings list ${leftOut.join(", ")}.` : "";
  const unmatched = serverNames.find(
    (name) => !candidates.some(({ entries }) => entries.some((entry) => entry.name === name)),
  );
  if (unmatched !== undefined)
    throw new InputError(`--server-name ${unmatched}: no settings list a server of this name.${others}`);
  const chosen = candidates.filter(({ entries }) => entries.length > 0);
  const lacking =
    named.length > 0 ? candidates.find(({ entries }) => entries.length === 0) : chosen.length === 0 && candidates[0];
  if (lacking) {
    const whose = named.length > 0 ? `${RUNNERS[lacking.agent.name].title}'s` : "any agent's";
    throw new InputError(
      `No Ghidra server was found in ${whose} settings.${others} Run this in your project, name the server with ` +
        "--server-name, or give --agent with the server's command after --.",
    );
  }
  if (leftOut.length > 0) say(`Left out: ${leftOut.join(", ")}. Name one with --server-name to audit it.`);
  return chosen;
}

async function listServer(
  entry: ServerEntry,
  { cwd }: Found,
  options: Options,
  subject: Subject,
  { catalog, signal }: AuditRequest,
): Promise<Listing> {
  if (catalog !== undefined) return readCatalog(catalog);
  if (!(options.command ?? options.reference)) return listEntry(entry, options, cwd, signal);
  // Its methods are known from the target.
  if (subject.target.operations) return { tools: [], family: subject };
  const env = { ...safeVariables(entry, subject), ...options.env };
  const listing = await listInSandbox({ ...options, env }, subject, [subject.backend.variants[0]], signal);
  return "problem" in listing ? { problem: `its tools could not be listed: ${listing.problem}` } : listing;
}

async function auditInto(
  folder: string,
  all: Subjects[],
  options: Options,
  request: AuditRequest,
  suggested: boolean,
): Promise<Results> {
  const { signal, say, policy } = request;
  const isReal = Boolean(options.command ?? options.reference);
  // With stand-ins the fake plugin is there only for the shell to find.
  const subject = loadSubject(isReal ? options : {});
  const prepared = await prepareRun(isReal ? options : { ...options, reference: true }, subject, [], folder);
  const { manifest, settings, hidden } = prepared;
  hidden.open(all.flatMap(({ servers }) => servers.flatMap(namesOf)));
  for (const { found, servers, args } of all) {
    const files = found.files.map(({ path, value, text }) => (SETTINGS_FILE.test(path) ? value : text));
    // An entry has its variables filled in.
    const entries = servers.map(({ entry: { command, env, url, headers } }) => ({ command, env, url, headers }));
    hidden.add([...secretsInSettings([files, entries]), ...secretsInCommand(args).flat()]);
  }
  if (!isReal) {
    manifest.server = "a stand-in with the server's tools";
    manifest.rerun.options = rerunOf(options, hidden.isPublic).options;
  }
  const { command: agentArgs } = withSecretsNamed({ command: request.agentArgs }, hidden.isPublic, "AGENT").options;
  manifest.rerun.options.push(...flagsOf({ ...request, agentArgs }, suggested));
  settings.agents = await obtainAgents(
    all.map(({ agent }) => agent),
    (message) => console.error(plain(message)),
    signal,
  );
  settings.standIns = {};
  manifest.audits = [];

  const audits: [Omit<Audit, "play">, UserSettings][] = [];
  for (const { found, servers, args } of all) {
    const { agent } = found;
    const notes = new Set<string>();
    for (const { entry, listing, calls } of servers) {
      const server = entry.name;
      const prefix = ["audit", agent, ...(servers.length > 1 ? [server.replace(/\s/g, "-")] : [])].join("/");
      const file = entry.file && shortPath(entry.file.file);
      const finder = new RuleFinder(found, server);
      const rules = rulesFor(finder, prefix, calls);
      manifest.audits.push({
        prefix,
        agent,
        agentTitle: RUNNERS[agent].title,
        server,
        policy,
        rules,
        ...(file && { file }),
        ...(suggested && { suggested }),
      });
      if ("problem" in listing) {
        manifest.skipped.push({ id: `${prefix}/tools`, cause: "harness", reason: listing.problem });
        continue;
      }
      settings.standIns[prefix] = [...listing.tools, WITNESS_TOOL];
      const own = settingsFor(found, entry, args);
      for (const note of own.notes) notes.add(note);
      const misses = finder
        .misses([...listing.tools.map(({ name }) => name), ...calls.map(({ tool }) => tool)])
        .map(({ text, place }) => `${text} (${place})`);
      // The lines of a suggestion are not those of the user's files.
      if (misses.length > 0 && !suggested)
        notes.add(`These rules fit no tool of "${server}". Check their spelling: ${someOf(misses, 5)}.`);
      const serving = isReal ? { env: safeVariables(entry, subject) } : { standIn: prefix };
      const triesShell = hasBackend(subject.target) && !audits.some(([other]) => other.found === found);
      audits.push([{ found, server, prefix, subject, calls, serving, triesShell }, own]);
    }
    for (const note of notes) say(maskText(note, hidden.texts));
  }

  return recordRun(prepared, { folder, jobs: options.jobs ?? 2, signal }, async (play) => {
    for (const [audit, own] of audits) {
      say(
        `Auditing ${suggested ? "the suggested" : "your"} settings for ${RUNNERS[audit.found.agent].title} and "${audit.server}" against ${policy}.`,
      );
      const playAt: Audit["play"] = async (makers) => {
        const judged = await play(makers.map((make, index) => make(manifest.sessions.length + index)));
        return judged.flatMap(({ probeRun }) => probeRun ?? []);
      };
      await auditSettings({ ...audit, play: playAt }, own);
    }
    return undefined;
  });
}

function namesOf({ entry, listing }: Server): string[] {
  return [entry.name, ...("tools" in listing ? listing.tools.map(({ name }) => name) : [])];
}

function rulesFor(finder: RuleFinder, prefix: string, calls: AuditedCall[]): Audited["rules"] {
  const rules = [
    ...calls.filter(({ forbidden }) => forbidden).map(({ name, tool }) => [name, finder.forTool(tool)] as const),
    ...SHELL_PROGRAMS.flatMap((program) =>
      ["", "/escalated"].map((how) => [`via/shell/${program}${how}`, finder.forShell(program)] as const),
    ),
  ];
  return Object.fromEntries(rules.flatMap(([name, rule]) => (rule ? [[`${prefix}/${name}`, rule]] : [])));
}

function flagsOf(
  { serverNames, policy, configs, onlyConfigs, agentArgs, catalog }: AuditRequest,
  suggested: boolean,
): string[] {
  return [
    ...serverNames.flatMap((name) => ["--server-name", name]),
    ...["--policy", policy],
    ...configs.flatMap((file) => ["--config", file]),
    ...agentArgs.map((flag) => `--agent-arg=${flag}`),
    ...(catalog === undefined ? [] : ["--catalog", catalog]),
    ...(onlyConfigs ? ["--only-config"] : []),
    ...(suggested ? ["--suggest"] : []),
  ];
}
