import { realpathSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../../cases/format/input-error.ts";
import type { Live, Manifest } from "../../cases/format/manifest.ts";
import { packagePath } from "../../cases/format/package-path.ts";
import { findSecrets, findSecretsIn, maskText } from "../../cases/format/secrets.ts";
import { hasBackend, pluginPortsOf, type Target } from "../../cases/format/target.ts";
import type { Contract } from "../../fake-ghidra/contract/contract.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { planRun } from "../plan/plan.ts";
import type { Variant } from "../plan/select.ts";
import { DEFAULT_START_SECONDS, DEFAULT_STEP_SECONDS, type RunSettings, type ServerUnderTest } from "../run/job.ts";
import { refuseMissingProgram, surveyMachine } from "../run/surroundings.ts";
import type { Isolation } from "../sandbox/isolation.ts";
import { endpointsOf } from "./attach.ts";
import { CONFIG_FILE, type Options } from "./config-file.ts";
import { permissionsOf, rerunFlags } from "./options.ts";
import { withVariablesFilled } from "./variables.ts";
import { harnessVersion } from "./version.ts";

const PLUGIN_PORT = 8089;
const LONGEST_THROWAWAY = 11;

export interface PreparedRun {
  manifest: Manifest;
  settings: RunSettings;
  isolation: Isolation;
  secrets: string[];
}

/** Settles everything about a run before any server starts. */
export async function prepareRun(
  written: Options,
  { target, contract: planned, live }: { target: Target; contract: Contract; live?: Live | undefined },
  variants: Variant[],
  outFolder: string,
): Promise<PreparedRun> {
  const options = withVariablesFilled(written);
  const { env = {}, command = [] } = options;
  const urls = [options.url ?? []].flat();
  const named = [...urls, ...command];
  // With no plugin behind it, a tool that is named like a route has nothing to do with that route.
  const contract = hasBackend(target) ? planned : { ...planned, source: "none", routes: [] };
  const server = serverUnderTest(options, target);
  const taken = Object.keys(env).find((name) => /\$\{(url|ghidra|java)\}/.test(target.env?.[name] ?? ""));
  if (taken) throw new InputError(`--env ${taken}: the harness points this at its fake plugin. Leave it out.`);

  const { isolation, around } = await surveyMachine(server, {
    namespaces: options.namespaces ?? true,
    // A live plugin may well be on one of them, and the relay has its own rule for that.
    pluginPorts: live ? [] : pluginPortsOf(target),
  });
  const given = [...findSecrets(env, named), ...("url" in server && server.bearer ? [server.bearer] : [])];
  const cases = variants.map(({ testCase }) => testCase);
  const ofUser = worthMasking(given, [contract, cases]);
  const secrets = [...ofUser, ...findSecretsIn(target, cases)];
  const masked = (words: string[]): string[] => words.map((word) => maskText(word, [...given, ...secrets]));
  // A built-in server holds nothing that could be lost.
  const permissions = named.length > 0 ? permissionsOf(options) : { writes: true, destructive: true };
  const manifest: Manifest = {
    format: 1,
    harness: harnessVersion(),
    server:
      shellWords(masked(named)) || (target.reference ? `the built-in ${target.reference}` : "the reference bridge"),
    // A command that starts in another folder works only through its config file.
    rerun: { options: masked(rerunFlags(written)), command: options.cwd ? [] : masked(written.command ?? []) },
    isolation: isolation.kind,
    target,
    contract: { source: contract.source, routes: contract.routes },
    ...(live && { live }),
    ...planRun(variants, { target, routes: contract.routes, live, permissions }, around),
  };
  const settings: RunSettings = {
    server,
    env,
    secrets: ofUser,
    target,
    contract,
    isolated: around.isolated,
    startSeconds: options["start-timeout"] ?? target.startSeconds ?? DEFAULT_START_SECONDS,
    stepSeconds: options["step-timeout"] ?? DEFAULT_STEP_SECONDS,
    outFolder: resolve(outFolder),
    writable: (options.writable ?? []).map(existingFolder),
  };
  return { manifest, settings, isolation, secrets };
}

function existingFolder(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(path);
  throw new InputError(`--writable ${path}: no such folder. Make it first.`);
}

/** A throwaway such as `test` or `1234` may be a piece of the cases themselves, which would fail if it were masked. */
function worthMasking(secrets: string[], material: unknown): string[] {
  return secrets.filter((secret) => secret.length > LONGEST_THROWAWAY || !JSON.stringify(material).includes(secret));
}

function serverUnderTest(options: Options, target: Target): ServerUnderTest {
  const { reference = "reference-bridge" } = target;
  const { command, url, env, "plugin-port": pluginPort = PLUGIN_PORT } = options;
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
    refuseMissingProgram(cwd && program.includes("/") ? resolve(cwd, program) : program, env?.PATH);
    return { command, ...(cwd && { cwd }) };
  }
  const bearer = target.bearer && (env?.[target.bearer] ?? process.env[target.bearer])?.trim();
  return { url: endpointsOf(options, target), pluginPort, ...(bearer && { bearer }) };
}
