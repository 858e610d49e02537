import { existsSync } from "node:fs";
import { join } from "node:path";
import { EXAMINED_SUITES } from "../../cases/format/answers.ts";
import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { without } from "../../cases/format/io/lists.ts";
import { maskedCopy } from "../../cases/format/io/secrets.ts";
import { readYamlFile } from "../../cases/format/io/yaml-file.ts";
import type { Manifest, Session } from "../../cases/format/manifest.ts";
import type { Provenance } from "../../cases/format/provenance.ts";
import { SNAPSHOT_SUITE, type Snapshot, SnapshotSchema } from "../../cases/format/snapshot.ts";
import { counted } from "../../reports/plain-text.ts";
import type { Progress } from "../../reports/progress.ts";
import { suiteOf } from "../../reports/results.ts";
import type { CaseResult, Results } from "../../reports/results-schema.ts";
import { underBaseline, withWarningsFailing } from "../judge/passes.ts";
import { baselineAccepting } from "../judge/run.ts";
import type { JudgedSession } from "../judge/session.ts";
import { seedOf } from "../plan/explore/generate.ts";
import { applyingSuites } from "../plan/plan.ts";
import { filteredOut, isSelected, selectCases, unknownIds } from "../plan/select.ts";
import { digestOfPlan, shardOf } from "../plan/shard.ts";
import type { Selection, Subject, Variant } from "../plan/subject.ts";
import { defaultSuites } from "../plan/suites.ts";
import { claimBaseline, describeChanges, readBaseline, writeBaseline } from "../store/baseline-file.ts";
import { DEFAULT_OUT } from "../store/out-folder.ts";
import { RunFolder } from "../store/run-folder.ts";
import { withImpliedTransport } from "./attach.ts";
import { CONFIG_FILE, type Options, withConfigFile } from "./config-file.ts";
import { Crew } from "./crew.ts";
import { recordRun } from "./execute.ts";
import { relayBackend, surveyBackend } from "./live.ts";
import { loadSubject, selectionOf, shardChosen } from "./options.ts";
import { Places } from "./places.ts";
import { withPluginSource } from "./plugin-source.ts";
import { type PreparedRun, prepareRun, provideAgents } from "./prepare.ts";
import { exploreFurther, Shrinker, saveShrunkSequences } from "./search.ts";
import { playNewerRevision } from "./second-revision.ts";

const WITHOUT_QUICK_CASES = ["explore", "slow"];

interface RunRequest {
  signal: AbortSignal;
  updateBaseline?: boolean;
  say(line: string): void;
  showProgress?(total: number): Progress;
  /** Gives the digest by which shards show that they ran on one server. */
  identifyServer?(settings: PreparedRun["settings"]): Promise<string>;
  /** Fingerprints the source, and returns what does so again after the run. */
  watchSource(
    options: Config,
    prepared: PreparedRun,
    facts: Pick<Provenance, "filteredOut" | "wroteBaseline">,
  ): Promise<() => Promise<Provenance>>;
}

/** Plans, runs and judges the cases that the options and the project's config file select. */
export async function runCases(given: Config, request: RunRequest): Promise<{ results: Results; folder: string }> {
  const chosen = withImpliedReference(withImpliedSuites(withConfigFile(given), given));
  const folder = chosen.out ?? DEFAULT_OUT;
  const places = new Places(chosen.jobs);
  const crew = new Crew();
  try {
    await crew.startAhead(chosen, folder, places.count);
    return { results: await runChosen(given, chosen, { ...request, folder, places, crew }), folder };
  } finally {
    await crew.close();
  }
}

async function runChosen(
  given: Config,
  chosen: Options,
  request: RunRequest & { folder: string; places: Places; crew: Crew },
): Promise<Results> {
  const { signal, say, folder, places, crew, updateBaseline: wroteBaseline = false } = request;
  const snapshot = isHeldToSnapshot(chosen) ? readSnapshot(chosen.snapshot) : undefined;
  const described = { ...(await withPluginSource(loadSubject(chosen), chosen)), snapshot };
  const options = withImpliedTransport(chosen, described.target);
  const part = shardChosen(options);
  refuseClashes(options, wroteBaseline);
  new RunFolder(folder).claim();
  const subject = { ...described, ...(await surveyBackend(options, described)) };
  const selected = selectionOf(subject.live?.server ? { ...options, server: [subject.live.server] } : options);
  const selection = options["last-failed"] ? onlyLastFailed(selected, folder, say) : selected;
  const variants = selectCases(selection, subject);
  const lost = selection.ids?.find((id) => !isSelected(id, variants, true));
  if (lost !== undefined) {
    throw new InputError(`--last-failed: these options do not select ${lost}. Give the options of the last run.`);
  }
  if (options.explore && !variants.some(({ testCase }) => suiteOf(testCase.id) === "explore")) {
    throw new InputError("--explore: no case of the suite explore is selected. Add --suite explore.");
  }
  // This comes before the folder is cleared, so that a slip of the pen costs no earlier run.
  const unmatched = selection.grep?.find((text) => !isSelected(text, variants));
  if (unmatched !== undefined)
    throw new Error(`--grep ${unmatched}: no selected case has this in its id. Nothing was run.`);
  const baseline = loadBaseline(options, described, variants, wroteBaseline);
  const { format: _, ...repeatable } = options;
  const prepared = await prepareRun(repeatable, subject, variants, folder);
  const { manifest, isolation, secrets } = prepared;
  const [gate] = manifest.sessions;
  const server = part && (await request.identifyServer?.(prepared.settings));
  const shard = part && { ...part, plan: digestOfPlan(maskedCopy(manifest, secrets)), ...(server && { server }) };
  if (shard) Object.assign(manifest, shardOf(manifest, shard.index, shard.total));
  new RunFolder(folder).claim(manifest.sessions);
  const facts = () => ({ wroteBaseline, filteredOut: filteredOut(selection, subject, variants) });
  const finishProvenance = options.source && (await request.watchSource(options, prepared, facts()));
  await provideAgents(prepared, options, request);
  if (baseline) manifest.baseline = baseline;
  if (options.strict) manifest.strict = true;
  if (options.quick) manifest.quick = true;
  // A --grep or --quick narrows the config file's suites on purpose.
  const namedSuites =
    given.suite ??
    (given.grep ? undefined : options.suite?.filter((name) => !(options.quick && WITHOUT_QUICK_CASES.includes(name))));
  if (namedSuites && !selection.ids) manifest.namedSuites = [...new Set(namedSuites)];
  // On a live plugin the user chooses which tools may be called, and each call that only fails is a gap of its own.
  if (!subject.live && !given.suite && isWhole(selection, subject)) manifest.coversTools = true;

  const search = { options: repeatable, selection, subject, signal, places, say };
  const shrinker = new Shrinker(search);
  const own = new Set(variants.flatMap(({ testCase, writtenFor }) => (writtenFor ? [] : testCase.id)));
  const builtIn = (cases: CaseResult[]): CaseResult[] => cases.filter(({ id }) => !own.has(id));
  const verdicts = new Map<Session, CaseResult[]>();
  // Without namespaces, or in a folder that they share, a trial's server and the run's could meet.
  const canShrinkEarly = isolation.kind !== "none" && !options.writable?.length && !subject.live && !wroteBaseline;
  const exploring = manifest.sessions.filter(({ cases }) => cases.some(({ id }) => suiteOf(id) === "explore"));
  const relay = await relayBackend(prepared, options, subject, variants);
  const recording = recordRun(prepared, { folder, places, signal, shard }, async (play) => {
    const total = manifest.sessions.reduce((sum, { cases }) => sum + cases.length, 0);
    say(heading(manifest, total, part));
    if (isolation.kind === "none") say(NO_NAMESPACES);
    const progress = request.showProgress?.(total);
    const onJudged = ({ cases, probeRun }: JudgedSession, session: Session): void => {
      const known = underBaseline(withWarningsFailing(cases, manifest), manifest);
      progress?.advance(known, probeRun || EXAMINED_SUITES.includes(suiteOf(cases[0]?.id ?? "")) ? 1 : cases.length);
      verdicts.set(session, known);
      if (canShrinkEarly && exploring.includes(session) && exploring.every((each) => verdicts.has(each)))
        shrinker.begin(builtIn(exploring.flatMap((each) => verdicts.get(each) ?? [])));
    };
    const judged = await play(manifest.sessions, { gate, crew, onJudged, onWait: progress?.wait })
      .finally(progress?.finish)
      .finally(() => crew.close());
    judged.push(...(await playNewerRevision(judged, prepared, play, say)));
    if (judged.some(({ tools }) => tools.called.length > 0))
      judged.push(...(await exploreFurther(search, prepared, play)));
    await relay?.conclude();

    if (baseline && wroteBaseline) {
      const updated = baselineAccepting(manifest, judged);
      for (const change of describeChanges(baseline, updated)) say(change);
      manifest.baseline = { file: baseline.file, ...updated, unknownCases: [] };
      writeBaseline(baseline.file, updated);
      const entries = updated.known.length + (updated.untested?.length ?? 0);
      say(`Wrote ${entries} ${entries === 1 ? "entry" : "entries"} to ${baseline.file}.`);
      if (given.baseline !== undefined && withConfigFile({}).baseline === undefined)
        say(`Later runs use it if you add "baseline: ${baseline.file}" to ${CONFIG_FILE}, or give --baseline again.`);
    }
    const provenance = await finishProvenance?.();
    for (const change of provenance?.changes ?? []) say(`No evidence: during the run, ${change}.`);
    return provenance;
  }).finally(relay?.end);
  try {
    const results = await recording;
    // A trial on a live plugin would repeat its calls there.
    if (!subject.live) await shrinker.save(builtIn(results.cases), folder);
    await saveShrunkSequences(search, manifest, results.cases, folder);
    // The page shows the shrunk cases.
    if (results.summary.fail > 0 && existsSync(join(folder, "shrunk"))) await new RunFolder(folder).savePage(results);
    return results;
  } finally {
    await shrinker.close();
  }
}

/** Whether every default case is selected, also where a config lists the suites. Generated cases call no further tool. */
function isWhole({ suites, casePaths, grep, ids }: Selection, subject: Subject): boolean {
  if (grep?.length || ids?.length) return false;
  if (suites.length === 0) return casePaths.length === 0;
  // A list without routing, such as that of a server with no plugin, asks for the protocol's checks alone.
  const unnamed = without(defaultSuites(subject.target), [...suites, "explore"]);
  return suites.includes("routing") && unnamed.every((name) => applyingSuites([name], subject).length === 0);
}

/** A live plugin has tools and replies of its own, and a reference server is not the project's. */
function isHeldToSnapshot({ snapshot, backend, reference }: Options): boolean {
  return snapshot !== undefined && !backend && !reference;
}

function readSnapshot(file = ""): Snapshot {
  if (!existsSync(file)) throw new InputError(`The snapshot ${file} is missing. Write it with: ghidra-harness init`);
  return readYamlFile(file, SnapshotSchema).value;
}

function refuseClashes(options: Options, updatesBaseline: boolean): void {
  const isShard = shardChosen(options) !== undefined;
  const clashes: [unknown, string][] = [
    [
      options.plugin && (options.backend ?? options.url),
      "--plugin starts a Ghidra of the run's own, so not with --backend or --url. Give one of them.",
    ],
    [
      updatesBaseline && isShard,
      "--update-baseline needs the whole run, as each shard would write its own. Leave out --shard.",
    ],
    [
      updatesBaseline && options.quick,
      "--update-baseline would drop the failures that take a wait to see. Leave out --quick.",
    ],
    [
      options.quick && (options.explore ?? options.seed),
      "--quick leaves out the search that --seed and --explore ask for. Give one of them.",
    ],
    [options.explore && isShard, "--explore gives each shard another plan, so they could not be merged. Use --seed."],
    [
      options.explore && options["last-failed"],
      "--last-failed runs no new case, and --explore runs only new ones. Give one of them.",
    ],
  ];
  const [, message] = clashes.find(([applies]) => applies) ?? [];
  if (message) throw new InputError(message);
}

function onlyLastFailed(selection: Selection, folder: string, say: (line: string) => void): Selection {
  const ids = new RunFolder(folder).failedIds();
  if (ids.length === 0) say("Nothing failed in the last run, so every case runs.");
  return ids.length > 0 ? { ...selection, ids, seeds: [...new Set(ids.map(seedOf))] } : selection;
}

/** A config file's list of suites need not name those that a plugin or a snapshot brings. */
function withImpliedSuites(options: Options, given: Config): Options {
  const implied = [...(given.plugin ? ["answers"] : []), ...(isHeldToSnapshot(options) ? [SNAPSHOT_SUITE] : [])];
  const isListed = options.suite && !given.suite && !given.cases;
  return isListed ? { ...options, suite: [...new Set([...(options.suite ?? []), ...implied])] } : options;
}

/** These suites measure agents, so any server that works will do. */
function withImpliedReference(options: Options): Options {
  const { suite = [], cases, command, url } = options;
  const measuresAgents = suite.length > 0 && !cases && suite.every((name) => name === "agents" || name === "guards");
  return measuresAgents && !command && !url ? { ...options, reference: true } : options;
}

const NO_NAMESPACES =
  "No namespaces: the server shares this machine's network and files, and the cases that need a private network are skipped.";

function heading(
  { server, target, contract, isolation, sessions }: Manifest,
  total: number,
  shard?: { index: number; total: number },
): string {
  // Their cases are not known yet.
  const suites = sessions.flatMap(({ cases: [first] }) => (first?.examines ? `the ${suiteOf(first.id)} suite` : []));
  const known = total > suites.length || total === 0 ? [counted(total - suites.length, "case")] : [];
  const cases = `${[...known, ...suites].join(" and ")}${shard ? `, shard ${shard.index}/${shard.total},` : ""}`;
  return `Running ${cases} on ${server} (target ${target.name}, contract ${contract.source}, sandbox ${isolation})`;
}

function loadBaseline(
  { baseline: file, cases = [] }: Config,
  subject: Subject,
  selected: Variant[],
  updating: boolean,
): Manifest["baseline"] {
  if (file === undefined) {
    if (updating) throw new InputError("--update-baseline needs a file to write. Add --baseline FILE.");
    return undefined;
  }
  if (updating) claimBaseline(file);
  const baseline = updating && !existsSync(file) ? { known: [] } : readBaseline(file);
  const named = new Set([...baseline.known, ...(baseline.untested ?? [])].map((entry) => entry.case));
  for (const { testCase } of selected) named.delete(testCase.id);
  return { file, ...baseline, unknownCases: named.size > 0 ? unknownIds([...named], cases, subject) : [] };
}
