import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { split } from "shlex";
import type { Reach } from "../../cases/format/answers.ts";
import type { Config } from "../../cases/format/config.ts";
import { secretsInCommand, secretsInVariable } from "../../cases/format/io/find-secrets.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { DEFAULT_STEP_SECONDS } from "../../cases/format/io/limits.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { MASK, maskText } from "../../cases/format/io/secrets.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import type { Permissions } from "../../cases/format/permissions.ts";
import { fixedPorts, hasBackend, type Target } from "../../cases/format/target.ts";
import { USUAL_PORT } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { plain, shellWords } from "../../reports/plain-text.ts";
import { knownShortcomings } from "../agents/baselines.ts";
import { parseAgentChoice } from "../agents/install.ts";
import { obtainAgents, requestedAgents } from "../agents/obtain.ts";
import type { Plan } from "../plan/plan.ts";
import { planRun } from "../plan/plan.ts";
import { withPlayers } from "../plan/roles.ts";
import type { Subject, Variant } from "../plan/subject.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import { namesBinary } from "../session/backends/real-ghidra.ts";
import {
  DEFAULT_START_SECONDS,
  GHIDRA_START_SECONDS,
  type RunSettings,
  type ServerUnderTest,
} from "../session/settings.ts";
import { harnessVersion } from "../store/version.ts";
import { endpointsOf } from "./attach.ts";
import { CONFIG_FILE, type Options } from "./config-file.ts";
import { refuseDaemonLauncher, refuseMissingProgram, surveyMachine } from "./machine.ts";
import { hasGhidra, permissionsOf, titleOf } from "./options.ts";
import { rerunOf } from "./rerun.ts";
import { RunSecrets } from "./run-secrets.ts";
import { secretsInOptions, withPlacesReplaced, withVariablesFilled } from "./variables.ts";

export interface PreparedRun {
  manifest: Manifest;
  settings: RunSettings;
  isolation: Isolation;
  /** The texts to mask, as `hidden` has them by now. */
  secrets: readonly string[];
  hidden: RunSecrets;
  /** The cases that the manifest was first planned from. */
  variants: Variant[];
  /** Plans further cases, as sessions that follow the manifest's. */
  planMore(variants: Variant[]): Plan;
}

/** Settles everything about a run before any server starts. */
export async function prepareRun(
  written: Options,
  subject: Subject,
  variants: Variant[],
  outFolder: string,
): Promise<PreparedRun> {
  const { target, backend, contract: planned, source, live } = subject;
  const options = withVariablesFilled(written);
  const { env = {}, command = [] } = options;
  const plugin = options.plugin === undefined ? undefined : wordsOfPlugin(options.plugin);
  const urls = [options.url ?? []].flat();
  const named = [...urls, ...command];
  // With no plugin behind it, a tool that is named like a route has nothing to do with that route.
  const contract = hasBackend(target) ? planned : { source: "none", routes: [], recordings: [] };
  const hidden = new RunSecrets(options, target, contract, variants);
  hidden.add(secretsInOptions(written));
  const secrets = hidden.texts;
  const server = serverUnderTest(options, target, secrets);
  if ("url" in server && server.bearer) hidden.add(secretsInVariable(target.bearer ?? "", server.bearer));
  const taken = Object.keys(env).find((name) => /\$\{(url|ghidra|java)\}/.test(target.env?.[name] ?? ""));
  if (taken) throw new InputError(`--env ${taken}: the harness points this at its fake plugin. Leave it out.`);

  const { isolation, around } = await surveyMachine(server, {
    namespaces: options.namespaces ?? true,
    // A live plugin may well be on one of them, and the relay has its own rule for that.
    pluginPorts: live ? [] : (target.pluginPorts ?? (target.listenOn ? fixedPorts(target) : [...backend.ports])),
  });
  // A secret that is too common a word to be masked in a log still is in its own place.
  const shown = secretsInCommand(named).map((found, index) => {
    const marked = found.filter(({ isMarked }) => isMarked);
    return maskText(
      withPlacesReplaced(named[index] ?? "", marked, () => MASK),
      secrets,
    );
  });
  // A built-in server holds nothing that could be lost.
  const permissions = named.length > 0 ? permissionsOf(options) : { writes: true, destructive: true };
  const placeholders = [...JSON.stringify([command, env]).matchAll(/\$\{(\w+)\}/g)].map(([, name = ""]) => name);
  const plan = (cases: Variant[], earlierSessions: number): Plan =>
    planRun(
      cases,
      { ...subject, routes: contract.routes, permissions },
      { ...around, placeholders, hasPlugin: plugin !== undefined },
      earlierSessions,
    );
  // A real Ghidra that is not given the fixture may have any program open.
  const hasFixture = plugin ? namesBinary(plugin) : namesBinary(command, env);
  const isConfined = !live && (around.isolated || around.isBuiltIn);
  const isMadeUp = isConfined && (hasFixture || (!plugin && (hasBackend(target) || around.isBuiltIn)));
  const manifest: Manifest = {
    format: 1,
    harness: harnessVersion(),
    server: shellWords(shown) || (target.reference ? `the built-in ${target.reference}` : "the reference bridge"),
    rerun: rerunOf(written, hidden.isPublic),
    isolation: isolation.kind,
    // Its cases are in the sessions, and their folders differ between machines.
    target: { ...target, suiteFolders: undefined, source: undefined },
    contract: { source: titleOf(contract), routes: contract.routes, ...(contract.learned && { learned: true }) },
    ...(source && { source }),
    ...(subject.snapshot && { snapshot: subject.snapshot }),
    ...(live && { live }),
    ...(isMadeUp && { madeUp: true }),
    ...plan(variants, 0),
  };
  // A shard keeps only some of these, and their names.
  const { length: inWholeRun } = manifest.sessions;
  const isThrownAway = !live && (around.isBuiltIn || (around.isolated && !options.writable?.length));
  const settings: RunSettings = {
    server,
    env,
    secrets,
    target,
    contract,
    isolated: around.isolated,
    plugin,
    reach: isThrownAway ? "everything" : reachWith(live ?? permissions),
    startSeconds:
      options["start-timeout"] ??
      target.startSeconds ??
      (hasGhidra(options) || target.answers ? GHIDRA_START_SECONDS : DEFAULT_START_SECONDS),
    stepSeconds: options["step-timeout"] ?? DEFAULT_STEP_SECONDS,
    outFolder: resolve(outFolder),
    writable: (options.writable ?? []).map(existingFolder),
  };
  return {
    manifest,
    settings,
    isolation,
    secrets,
    hidden,
    variants,
    planMore: (more) => plan(more, Math.max(inWholeRun, manifest.sessions.length)),
  };
}

function reachWith({ writes, destructive }: Permissions): Reach {
  return writes ? (destructive ? "deletions" : "writes") : "reads";
}

function wordsOfPlugin(text: string): string[] {
  try {
    const words = split(text);
    if (words.length > 0) return words;
    throw new Error("It is empty");
  } catch (error) {
    throw new InputError(`--plugin: ${(error as Error).message}. Give a command in single quotes.`);
  }
}

function existingFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new InputError(`--writable ${path}: no such folder. Make it first.`);
}

function serverUnderTest(options: Options, target: Target, secrets: string[]): ServerUnderTest {
  const { reference = "reference-bridge" } = target;
  const { command, url, env, "plugin-port": pluginPort = fixedPorts(target)[0] ?? USUAL_PORT } = options;
  const { length: named } = [command, url, options.reference].filter((given) => given !== undefined && given !== false);
  if (named === 0) {
    throw new InputError(
      `No server is named. Give its command after --, or as "command" in ${CONFIG_FILE}. ` +
        "To try the harness on its own reference server, give --reference.",
    );
  }
  if (named > 1) throw new InputError("A COMMAND, --url and --reference each name the server. Give one of them.");
  if (url === undefined) {
    if (!command) return { command: [process.execPath, packagePath("dist", "fixtures", reference, "main.js")] };
    const [program = ""] = command;
    const cwd = options.cwd && resolve(options.cwd);
    try {
      if (options.namespaces !== false) refuseDaemonLauncher(command);
      refuseMissingProgram(cwd && program.includes("/") ? resolve(cwd, program) : program, env?.PATH);
    } catch (error) {
      // The "program" may be a whole command, or a variable that was meant for a shell.
      throw new InputError(maskText((error as Error).message, secrets));
    }
    return { command, ...(cwd && { cwd }) };
  }
  const bearer = target.bearer && (env?.[target.bearer] ?? process.env[target.bearer])?.trim();
  return { url: endpointsOf(options, target), pluginPort, ...(bearer && { bearer }) };
}

/** Installs the agents that a run's cases use, while it still has the network, and adds them and their baselines. */
export async function provideAgents(
  { manifest, settings, variants }: PreparedRun,
  options: Config,
  { say, signal }: { say(line: string): void; signal: AbortSignal },
): Promise<void> {
  const requested = requestedAgents(options.agent, options["agent-path"]);
  const used = new Set(manifest.sessions.flatMap(({ cases }) => cases.flatMap(({ agent }) => agent?.name ?? [])));
  for (const { name } of requested.filter(({ name }) => !used.has(name))) {
    say(`No case of this run uses ${name}.`);
  }
  if (used.size === 0) return;

  const choices = [...used].map((name) => requested.find((agent) => agent.name === name) ?? parseAgentChoice(name));
  const agents = await obtainAgents(choices, (message) => console.error(plain(message)), signal);
  const known = choices.flatMap((choice) => {
    const build = agents[choice.name];
    return knownShortcomings({ ...choice, version: (build && "version" in build && build.version) || choice.version });
  });
  settings.agents = agents;
  manifest.agentBaseline = { known: withPlayers(known, variants), exact: !options.command && !options.url };
}
