import { lstatSync, readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { stringify } from "yaml";
import type { Config } from "../../cases/format/config.ts";
import { ConfigSchema } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { sameJson } from "../../cases/format/io/json.ts";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import { builtInTargets, DEFAULT_TARGET } from "../../cases/format/load-target.ts";
import { ignoredArguments, SNAPSHOT_FILE } from "../../cases/format/snapshot.ts";
import { hasPlugin } from "../../cases/format/target.ts";
import { plain, shellWords, someOf } from "../../reports/plain-text.ts";
import { hasBindings } from "../init/bindings.ts";
import { copyOfBuiltIn, earlierLearning } from "../init/earlier.ts";
import { extendedFamily } from "../init/features.ts";
import { CONTRACT_FILE, contractText, schemaHint, TARGET_FILE, targetText } from "../init/files.ts";
import { merged } from "../init/merge.ts";
import { propose } from "../init/propose.ts";
import { earlierSnapshot, saveSnapshot, takeSnapshot } from "../init/snapshot.ts";
import { adoptSource } from "../init/source.ts";
import { applyingSuites } from "../plan/plan.ts";
import { defaultSuites } from "../plan/suites.ts";
import { withImpliedTransport } from "../run/attach.ts";
import { asSeenFromHere, CONFIG_FILE, findConfigFile, type Options, withConfigFile } from "../run/config-file.ts";
import type { Flags } from "../run/options.ts";
import { loadSubject, optionsFromFlags } from "../run/options.ts";
import { variableWord } from "../run/rerun.ts";
import { RunSecrets } from "../run/run-secrets.ts";
import { Trials } from "../run/trial.ts";
import { withSecretsNamed } from "../run/variables.ts";
import { abortOnInterrupt } from "../sandbox/interrupt.ts";

const CASES_FOLDER = "ghidra-cases";
const QUOTE_THE_PLACEHOLDER = `The command seems to lack a value. If you meant the plugin's address, write '\${url}' with its braces and in single quotes, so that your shell leaves it alone.`;

export async function init(command: string[], flags: Flags): Promise<void> {
  const { backend, ...given } = optionsFromFlags(flags, command);
  const replies = [flags.reply ?? []]
    .flat()
    .map((written) => String(written).replace(/^(\/[^=]*=)?(.*)$/s, (_, route = "", file) => route + resolve(file)));
  const typedIn = enterProject();
  const options = asTypedIn(typedIn, given);
  const configFile = findConfigFile();
  const saved = configFile ? readYamlFile(configFile, ConfigSchema).value : {};
  const [written, builtIn] = [earlierLearning(), copyOfBuiltIn(saved.target)];
  // With no server given, a later init learns the one of the config again.
  const isGiven = options.command ?? options.url;
  const server =
    isGiven || !(written ?? builtIn ?? extendedFamily() ?? (hasBindings() || undefined))
      ? options
      : { command: saved.command, env: saved.env, ...options };
  if (hasLostPlaceholder(options)) console.log(QUOTE_THE_PLACEHOLDER);
  const request = { mustLearn: flags.learn === true, written, builtIn, backend, replies };
  const signal = abortOnInterrupt();
  const soFar = { used: saved.command && (saved.target ?? DEFAULT_TARGET), update: flags.update === true };
  const proposal =
    server.command || server.url
      ? await Trials.during({ signal }, (trials) => propose(server, { ...request, ...soFar, trials }))
      : undefined;
  for (const note of proposal?.notes ?? []) console.log(plain(note));

  const { learned, earlier } = proposal && "learned" in proposal ? proposal : {};
  if (learned && !written) {
    const taken = [TARGET_FILE, CONTRACT_FILE].find(isTaken);
    if (taken)
      throw new InputError(`${taken} is there, and is not part of a learned target. Move it away, and run init again.`);
  }
  if (learned && earlier) {
    const { texts, changes } = merged(learned, earlier, flags.update === true);
    const isKept = (change: string): boolean => change.startsWith("kept");
    if (!written || !changes.every(isKept)) replaceFiles(texts);
    if (!written) console.log(`Copied the built-in target ${saved.target} to ${TARGET_FILE} and ${CONTRACT_FILE}.`);
    for (const change of changes) console.log(plain(`  ${change}`));
    const same = earlier.subject.contract.learned ? `sends what ${TARGET_FILE} says` : "has no new tool";
    if (changes.length === 0) console.log(`The server ${same}.`);
    if (changes.some(isKept))
      console.log("What differs was kept as you have it. To take the server's side, add --update.");
  } else if (learned) {
    replaceFiles({ [TARGET_FILE]: targetText(learned), [CONTRACT_FILE]: contractText(learned) });
    console.log(`Wrote ${TARGET_FILE} and ${CONTRACT_FILE}.`);
  }

  const bindings = proposal && "text" in proposal ? proposal : undefined;
  if (bindings) {
    replaceFiles({ [TARGET_FILE]: bindings.text });
    console.log(`Wrote ${TARGET_FILE}.`);
  }

  const narrowed = proposal && "narrowed" in proposal ? proposal.narrowed : undefined;
  if (narrowed && !(isTaken(TARGET_FILE) && readFileSync(TARGET_FILE, "utf8") === narrowed)) {
    replaceFiles({ [TARGET_FILE]: narrowed });
    console.log(`Wrote ${TARGET_FILE}.`);
  }

  const target =
    learned || bindings || narrowed
      ? TARGET_FILE
      : proposal && "builtIn" in proposal
        ? proposal.builtIn
        : options.target;
  const chosen = target === DEFAULT_TARGET ? {} : { target };
  const subject = loadSubject({ ...options, ...chosen });
  const source = await adoptSource(subject, { ...server, target }, configFile ? saved : undefined);
  for (const note of source.notes) console.log(plain(note));
  const { isPublic } = new RunSecrets(server, subject.target, subject.contract, []);
  const { options: named, unset } = withSecretsNamed<Options>(server, isPublic);
  const { cwd: _, ...shareable } = named;
  const [implied = "stdio"] = withImpliedTransport(server, subject.target).transport ?? [];
  // The example calls the routes of ghidra-mcp.
  const hasExample = hasPlugin(subject.target);
  // A config that is kept may name another server, whose snapshot this is not.
  const isSameServer =
    !configFile ||
    !isGiven ||
    sameJson(saved.command ?? saved.url, named.command ?? named.url) ||
    sameJson(saved.command, server.command);
  const snapshot = configFile ? saved.snapshot : SNAPSHOT_FILE;
  const seen = {
    ...(configFile && withConfigFile({})),
    ...server,
    ...(proposal && { target }),
    ...(proposal?.transport && { transport: [proposal.transport] }),
  };
  const canTake =
    snapshot !== undefined && isSameServer && (seen.command ?? seen.url) && (configFile || !isTaken(snapshot));
  const before = canTake ? earlierSnapshot(snapshot) : undefined;
  const behaviour = canTake ? await takeSnapshot(seen, before, learned?.tools, signal) : undefined;
  for (const line of snapshot && behaviour ? saveSnapshot(snapshot, before, behaviour, soFar.update) : [])
    console.log(plain(line));
  const ignored = behaviour ? ignoredArguments(behaviour, loadSubject(seen).target) : [];
  if (ignored.length > 0)
    console.log(
      plain(`No effect was found for these arguments, so a run reports them as untested: ${someOf(ignored, 8)}.`),
    );
  // A suite that is named has to run, so one that is all about what the server does not offer is left out.
  const suite = hasExample
    ? [...applyingSuites(defaultSuites(subject.target), subject), ...(options.plugin ? ["answers"] : [])]
    : [];
  const config: Config = {
    ...shareable,
    ...(behaviour && { snapshot }),
    ...chosen,
    ...source.config,
    ...(proposal?.transport && proposal.transport !== implied && { transport: [proposal.transport] }),
    ...(hasExample && { suite, cases: [CASES_FOLDER] }),
  };
  writeNew(configFile ?? CONFIG_FILE, schemaHint("config") + stringify({ format: 1, ...config }));
  if (
    configFile &&
    config.command &&
    saved.command &&
    !sameJson(saved.command, server.command) &&
    !sameJson(saved.command, config.command)
  )
    console.log(`It names another command. To use this one from now on, change "command" there.`);
  if (configFile && proposal && target !== (saved.target ?? DEFAULT_TARGET))
    console.log(plain(`To use this target from now on, write "target: ${target}" there.`));
  if (hasExample)
    writeNew(
      `${CASES_FOLDER}/example.yaml`,
      schemaHint("case", "..") + readFileSync(packagePath("cases", "example.yaml")),
    );
  if (configFile && !saved.snapshot && proposal)
    console.log(
      `To have a run notice what a change loses, write "snapshot: ${SNAPSHOT_FILE}" there, and run init again.`,
    );
  if (hasExample && !configFile) console.log('That is a case of your own to start from. It runs as the suite "mine".');
  if (configFile && saved.suite && !saved.suite.includes("explore") && config.suite?.includes("explore"))
    console.log('Its "suite" lacks explore, so the generated cases do not run. To run them, add it there.');
  // What a kept config holds already needs no variable.
  const inForce = configFile ? withSecretsNamed(saved, isPublic).options : config;
  const next = nextCommand(config, inForce, typedIn);
  const needed = unset.filter((name) => !configFile || next.includes(name));
  if (needed.length > 0) console.log(`The config holds no secret. Before a run, set ${needed.join(" and ")}.`);
  const isUnfinished = learned?.tools.length === 0 || bindings?.isUnfinished;
  console.log(plain(`Next: ${isUnfinished ? `ghidra-harness init${learned ? " --reply FILE" : ""}` : next}`));
  if (isUnfinished) process.exitCode = 3;
}

/** Moves to the folder of the project's config, where init's files belong. Returns the way back. */
function enterProject(): string {
  const [here, folder] = [process.cwd(), dirname(findConfigFile() ?? ".")];
  if (folder === ".") return ".";
  console.log(plain(`The project's config is in ${folder}, so its files are read and written there.`));
  process.chdir(folder);
  return relative(".", here);
}

function asTypedIn(folder: string, given: Config): Options {
  const { out: _, ...options } = asSeenFromHere(given, folder);
  return options;
}

/** A shell turns `${url}` into nothing, or into an empty word if it stands in double quotes. */
function hasLostPlaceholder({ command = [], env = {} }: Config): boolean {
  const words = [...command, ...Object.entries(env).map(([name, value]) => `${name}=${value}`)];
  const isBareFlag = (word: string, at: number): boolean =>
    /^--[\w-]*(server|url|address)$/.test(word) && (command[at + 1] ?? "--").startsWith("--");
  return (
    !words.some((word) => word.includes(`\${url}`)) &&
    (command.some(isBareFlag) || words.some((word) => /^\/?$|(server|url|address)=\/?$|\$url\b/i.test(word)))
  );
}

/** A config that was kept may name another server or target. */
function nextCommand(config: Config, inForce: Config, typedIn: string): string {
  const { target = DEFAULT_TARGET, command, url, transport, env = {} } = config;
  const fromThere = builtInTargets().includes(target) ? target : relative(typedIn, target);
  const differs = (wanted: unknown, saved: unknown): boolean => wanted !== undefined && !sameJson(wanted, saved);
  const words = [
    ...((command ?? url) && differs(target, inForce.target ?? DEFAULT_TARGET) ? ["--target", fromThere] : []),
    ...Object.entries(env).flatMap(([name, value]) =>
      differs(value, inForce.env?.[name]) ? ["--env", variableWord([name, value])] : [],
    ),
    ...(differs(transport, inForce.transport) ? ["--transport", String(transport)] : []),
    ...(differs(url, inForce.url) ? [url ?? []].flat().flatMap((each) => ["--url", each]) : []),
    ...(command && differs(command, inForce.command) ? ["--", ...command] : []),
  ];
  const hasServer = command ?? url ?? inForce.command ?? inForce.url;
  return `${shellWords(["ghidra-harness", "run", ...words])}${hasServer ? "" : " -- YOUR SERVER'S COMMAND"}`;
}

/** A link that leads nowhere is the user's too. */
function isTaken(file: string): boolean {
  return lstatSync(file, { throwIfNoEntry: false }) !== undefined;
}

function writeNew(file: string, content: string): void {
  if (isTaken(file)) {
    console.log(`Kept ${file}, which is already there.`);
    return;
  }
  replaceFiles({ [file]: content });
  console.log(`Wrote ${file}.`);
}
