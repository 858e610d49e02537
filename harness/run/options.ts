import { type Config, ConfigSchema } from "../../cases/format/config.ts";
import type { Contract } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { readsAsWords } from "../../cases/format/io/plain-values.ts";
import { builtInTargets, DEFAULT_TARGET, loadTarget } from "../../cases/format/load-target.ts";
import { MAX_SHARDS } from "../../cases/format/manifest.ts";
import type { Permissions } from "../../cases/format/permissions.ts";
import { backendOf, type Target } from "../../cases/format/target.ts";
import type { ListedTool } from "../../cases/format/tool-map.ts";
import { rulesOf } from "../../fake-ghidra/backends.ts";
import { corpusCases } from "../../fake-ghidra/ghidra-mcp/corpus-cases.ts";
import { findCheckout } from "../../fake-ghidra/ghidra-mcp/find-checkout.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { EMBEDDED, EMBEDDED_COMMIT } from "../../fake-ghidra/ghidra-mcp/recorded-folder.ts";
import { isOpenApiFile } from "../../fake-ghidra/openapi/read.ts";
import { requestedAgents } from "../agents/obtain.ts";
import { seedOf } from "../plan/explore/generate.ts";
import type { Selection, Subject } from "../plan/subject.ts";
import { unlessRefused } from "../sandbox/machine-files.ts";
import { namesBinary } from "../session/backends/real-ghidra.ts";
import type { Options } from "./config-file.ts";
import { referenceTo, withVariablesFilled } from "./variables.ts";

/** The flags as commander gives them, with camel-case names. */
export type Flags = Record<string, unknown> & { env?: string[]; namespaces?: boolean };

/** The options that the flags give, under the names that the config file uses. */
export function optionsFromFlags({ env = [], namespaces, ...flags }: Flags, command: string[] = []): Config {
  const named = Object.entries(flags)
    .map(([name, value]) => [name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`), value] as const)
    .filter(([name]) => name in ConfigSchema.properties);
  return {
    ...Object.fromEntries(named),
    ...(command.length > 0 && { command }),
    ...(env.length > 0 && { env: Object.fromEntries(env.map(parseVariable)) }),
    ...(namespaces === false && { namespaces }),
  };
}

export function permissionsOf(options: Config): Permissions {
  return { writes: options["allow-writes"] ?? false, destructive: options["allow-destructive"] ?? false };
}

/** The run starts a real plugin, or starts its server with the fixture. */
export function hasGhidra({ plugin, command, env }: Config): boolean {
  return plugin !== undefined || namesBinary(command, env);
}

export function selectionOf(options: Config): Selection {
  const { suite = [], cases = [], transport = [], server = [] } = options;
  const grep = [options.grep ?? []].flat();
  const agents = requestedAgents(options.agent, options["agent-path"]).map(({ name }) => name);
  const forCorpus = { tiers: options.tier, permissions: permissionsOf(options) };
  // The id of a case names its seed, so the command that runs it again needs no --seed.
  const seeds = [...new Set([0, options.seed ?? 0, ...grep.map(seedOf)])];
  const scope = {
    quick: options.quick,
    seeds,
    hasOneWayOut: Boolean(options.url ?? options.backend),
    hasGhidra: hasGhidra(options),
  };
  return {
    ...scope,
    suites: suite,
    casePaths: cases,
    transports: transport,
    profiles: server,
    agents,
    grep,
    ...forCorpus,
  };
}

/** Undefined for a whole run, which is also what the only shard of one is. */
export function shardChosen({ shard }: Config): { index: number; total: number } | undefined {
  if (shard === undefined) return undefined;
  const [index = 0, total = 0] = /^(\d+)\/(\d+)$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > total || total > MAX_SHARDS) {
    throw new InputError(`--shard ${shard}: write I/N, such as 2/4, with I from 1 to N and N up to ${MAX_SHARDS}.`);
  }
  return total > 1 ? { index, total } : undefined;
}

export function loadSubject(options: Options): Subject {
  const isOpenApi = options.contract !== undefined && isOpenApiFile(options.contract);
  const { contract: own, ...target } = loadTarget(options.target ?? (isOpenApi ? "http" : DEFAULT_TARGET));
  const backend = rulesOf(target);
  if (isOpenApi && backendOf(target) !== "http") {
    throw new InputError(`--contract ${options.contract}: an OpenAPI file needs a target with "backend: http".`);
  }
  const named = options.contract ?? own;
  const checkout = named === undefined ? checkoutFor(options, target) : undefined;
  const contract = checkout === undefined ? backend.load(named) : followed(checkout);
  if (own && !options.contract && own.startsWith(packagePath("cases"))) contract.source = "built-in";
  return { target, backend, contract, routes: contract.routes, fromCorpus: corpusCases };
}

/** The checkout whose contract is in force if none is named: that of the server, or else that of the working folder. */
export function checkoutFor(options: Options, target: Target): string | undefined {
  if (backendOf(target) !== "ghidra-mcp" || !(options.command ?? options.url ?? options.reference)) return undefined;
  // A variable may name the checkout. One that is not set is refused when the server starts, and `list` starts none.
  return findCheckout(unlessRefused(() => withVariablesFilled(options)) ?? options) ?? findCheckout({});
}

/** Nobody has named this folder, so a fault in it has to say why it was read. */
function followed(checkout: string): Contract {
  try {
    return loadContract(checkout);
  } catch (error) {
    if (!(error instanceof InputError) || error.message.includes(`--contract ${EMBEDDED}`)) throw error;
    throw new InputError(
      `${error.message} It was read as part of a ghidra-mcp checkout. To do without that, give --contract ${EMBEDDED}.`,
    );
  }
}

/** How results name a contract. */
export function titleOf({ source, fromSnapshots, schemaFrom, learned }: Contract): string {
  if (source === EMBEDDED) return `${EMBEDDED}, from ghidra-mcp ${EMBEDDED_COMMIT}`;
  if (fromSnapshots)
    return `the checkout in ${source}${schemaFrom ? `, with a schema made from its ${schemaFrom}` : ""}`;
  return learned ? `${source}, learned from the server` : source;
}

/** The built-in family whose servers list these tools. */
export function familyOf(tools: readonly ListedTool[]): Subject | undefined {
  const target = builtInTargets().find((name) =>
    loadTarget(name).signature?.every((wanted) => tools.some((tool) => tool.name === wanted)),
  );
  return target === undefined ? undefined : loadSubject({ target });
}

function parseVariable(text: string): [string, string] {
  const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
  if (name !== undefined && (value !== undefined || process.env[name])) return [name, value ?? referenceTo(name)];
  // Other text is not repeated, since it may be a token.
  const isName = name !== undefined && name === name.toUpperCase() && readsAsWords(name);
  throw new InputError(
    isName
      ? `--env ${name}: this variable is not set. Set it, or write KEY=VALUE.`
      : "--env: write each variable as KEY=VALUE, or give the name of one that is set.",
  );
}
