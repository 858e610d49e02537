import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { type Config, ConfigSchema } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { builtInTargets } from "../../cases/format/load-target.ts";
import { DEFAULT_OUT } from "../store/out-folder.ts";

export const CONFIG_FILE = "ghidra-harness.yaml";
const CONFIG_FILES = [CONFIG_FILE, "ghidra-harness.yml"];

/** The options of a run. `cwd` is where a command from a config file in another folder starts. */
export type Options = Config & { cwd?: string };

/** Flags win over the project's config file. Variables add up. */
export function withConfigFile(given: Config): Options {
  const file = findConfigFile();
  const saved: Options = file ? asSeenFromHere(readYamlFile(file, ConfigSchema).value, dirname(file)) : {};
  if (given.command ?? given.url ?? given.reference) {
    for (const key of ["command", "cwd", "url", "reference"] as const) delete saved[key];
  }
  // Naming suites or cases is a whole selection, and not an addition to the saved one.
  if (given.suite ?? given.cases) {
    delete saved.suite;
    delete saved.cases;
  }
  // It describes the server under the config's own target and contract.
  if ((["target", "contract"] as const).some((key) => (given[key] ?? saved[key]) !== saved[key])) delete saved.snapshot;
  return { ...saved, ...given, env: { ...saved.env, ...given.env } };
}

/** The nearest config file, from the working folder up to the top of its repository. */
export function findConfigFile(folder = process.cwd()): string | undefined {
  const [file, twin] = CONFIG_FILES.map((name) => relative(".", join(folder, name))).filter((path) => existsSync(path));
  if (twin) throw new InputError(`${file} and ${twin} both configure the harness. Remove one of them.`);
  // The file names a command to run, and anyone can put one in a shared folder such as /tmp.
  if (file && dirname(file) !== "." && ![statSync(".").uid, process.getuid?.()].includes(statSync(file).uid)) {
    throw new InputError(`${file}: belongs to another user. Run from its folder to use it, or write one of your own.`);
  }
  const isTop = statSync(join(folder, ".git"), { throwIfNoEntry: false })?.isDirectory() || folder === dirname(folder);
  return file ?? (isTop ? undefined : findConfigFile(dirname(folder)));
}

/** A config file's paths start at its own folder. */
export function asSeenFromHere(saved: Config, folder: string): Options {
  if (folder === ".") return saved;
  const moved = (path: string): string => (isAbsolute(path) ? path : relative(".", join(folder, path)) || ".");
  const movedProgram = (text: string): string =>
    text.replace(/^([a-z]+=)?(.*)$/s, (_, name = "", path) => name + moved(path));
  const {
    target,
    contract,
    baseline,
    snapshot,
    cases,
    source,
    "plugin-source": pluginSource,
    writable,
    "agent-path": agents,
    backend,
    command,
    out = DEFAULT_OUT,
  } = saved;
  return {
    ...saved,
    out: moved(out),
    ...(command && { cwd: folder }),
    ...(target && !builtInTargets().includes(target) && { target: moved(target) }),
    ...(contract && contract !== "embedded" && { contract: moved(contract) }),
    ...(baseline && { baseline: moved(baseline) }),
    ...(snapshot && { snapshot: moved(snapshot) }),
    ...(cases && { cases: cases.map(moved) }),
    ...(source && { source: source.map(moved) }),
    ...(pluginSource && { "plugin-source": [pluginSource].flat().map(moved) }),
    ...(writable && { writable: writable.map(moved) }),
    ...(agents && { "agent-path": agents.map(movedProgram) }),
    ...(backend?.startsWith("unix:") && { backend: `unix:${moved(backend.slice("unix:".length))}` }),
  };
}
