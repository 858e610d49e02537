import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/input-error.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { maskedCopy } from "../../cases/format/secrets.ts";
import { plain } from "../../reports/plain-text.ts";
import { showProgress } from "../../reports/progress.ts";
import { watchSource } from "../evidence/provenance.ts";
import { updatedBaseline } from "../judge/baseline.ts";
import { judgeRun, underPolicy } from "../judge/run.ts";
import { filteredOut } from "../plan/filtered-out.ts";
import { everyCaseId, type Subject, selectCases } from "../plan/select.ts";
import { digestOfPlan, shardOf } from "../plan/shard.ts";
import { readBaseline, writeBaseline } from "../run/baseline-file.ts";
import { executeRun } from "../run/execute.ts";
import { lockFolder } from "../run/folder-lock.ts";
import { DEFAULT_OUT } from "../run/out-folder.ts";
import { RunFolder } from "../run/run-folder.ts";
import { sealRun } from "../run/seal.ts";
import { withTransportOfUrl } from "./attach.ts";
import { type Options, withConfigFile } from "./config-file.ts";
import { interruptibly } from "./interrupt.ts";
import { printResults } from "./judge.ts";
import { relayBackend, surveyBackend } from "./live.ts";
import { type Flags, loadSubject, optionsFromFlags, selectionOf, shardChosen } from "./options.ts";
import { prepareRun } from "./prepare.ts";
import { provideAgents } from "./provide-agents.ts";

const MOST_DEFAULT_JOBS = 8;

export async function run(command: string[], flags: Flags): Promise<void> {
  const given = optionsFromFlags(flags, command);
  const chosen = withImpliedReference(withConfigFile(given));
  const described = loadSubject(chosen);
  const options = withTransportOfUrl(chosen, described.target);
  const folder = new RunFolder(options.out ?? DEFAULT_OUT);
  const part = shardChosen(options);
  const wroteBaseline = flags.updateBaseline === true;
  if (part && wroteBaseline) {
    throw new InputError(
      "--update-baseline needs the whole run, as each shard would write its own. Leave out --shard.",
    );
  }
  const subject = { ...described, ...(await surveyBackend(options, described)) };
  const selection = selectionOf(subject.live ? { ...options, server: [subject.live.server] } : options);
  const variants = selectCases(selection, subject);
  const baseline = loadBaseline(options, described, wroteBaseline);
  const { format: _, ...repeatable } = options;
  const prepared = await prepareRun(repeatable, subject, variants, folder.path);
  const { manifest, settings, isolation, secrets } = prepared;
  const masked = (): Manifest => maskedCopy(manifest, secrets);
  const [gate] = manifest.sessions;
  const shard = part && { ...part, plan: digestOfPlan(masked()) };
  if (shard) Object.assign(manifest, shardOf(manifest, shard.index, shard.total));
  const finishProvenance =
    options.source &&
    (await watchSource(options, prepared, { wroteBaseline, filteredOut: filteredOut(selection, subject, variants) }));
  await provideAgents(prepared, options);
  if (baseline) manifest.baseline = baseline;
  if (options.strict) manifest.strict = true;
  // A --grep on the command line narrows the config file's suites on purpose.
  const namedSuites = given.suite ?? (given.grep ? undefined : options.suite);
  if (namedSuites) manifest.namedSuites = [...new Set(namedSuites)];

  const endRelay = await relayBackend(prepared, options);
  const unlock = await lockFolder(folder.path);
  folder.clear();
  folder.begin({ ...masked(), shard }, []);
  const total = manifest.sessions.reduce((sum, { cases }) => sum + cases.length, 0);
  console.log(plain(heading(manifest, total, part)));
  if (isolation.kind === "none") console.log(NO_NAMESPACES);

  const progress = showProgress(total, process.stderr);
  const judged = await interruptibly((signal) =>
    executeRun(manifest, folder, {
      settings,
      isolation,
      // An attached server has one plugin port, which one session at a time can hold.
      // Sessions on a live plugin would see each other's writes.
      jobs: options.url || subject.live ? 1 : (options.jobs ?? Math.min(availableParallelism(), MOST_DEFAULT_JOBS)),
      gate,
      signal,
      onJudged: ({ cases, probeRun }) =>
        progress.advance(underPolicy(cases, manifest).cases, probeRun ? 1 : cases.length),
    }),
  ).finally(progress.finish);
  endRelay();

  if (baseline && wroteBaseline) {
    const updated = updatedBaseline(judgeRun({ ...manifest, baseline: undefined }, judged).cases, baseline);
    manifest.baseline = { file: baseline.file, ...updated, unknownCases: [] };
    writeBaseline(baseline.file, updated);
    const entries = updated.known.length + (updated.untested?.length ?? 0);
    console.log(plain(`Wrote ${entries} ${entries === 1 ? "entry" : "entries"} to ${baseline.file}.`));
  }
  const provenance = await finishProvenance?.();
  for (const change of provenance?.changes ?? []) console.log(plain(`No evidence: during the run, ${change}.`));
  // Digests are added after masking, since a short secret can be a piece of one.
  await sealRun({ ...masked(), shard, provenance }, folder);
  const results = judgeRun({ ...manifest, shard }, judged);
  await folder.saveResults(results);
  unlock();
  printResults(results, folder);
}

/** These suites measure agents, so any server that works will do. */
function withImpliedReference(options: Options): Options {
  const { suite = [], cases, command, url } = options;
  const measuresAgents = suite.length > 0 && !cases && suite.every((name) => name === "agents" || name === "guards");
  return measuresAgents && !command && !url ? { ...options, reference: true } : options;
}

const NO_NAMESPACES =
  "No namespaces: the server shares this machine's network, and the cases that need a private one are skipped.";

function heading(
  { server, target, contract, isolation }: Manifest,
  total: number,
  shard?: { index: number; total: number },
): string {
  const cases = `${total} ${total === 1 ? "case" : "cases"}${shard ? `, shard ${shard.index}/${shard.total},` : ""}`;
  return `Running ${cases} on ${server} (target ${target.name}, contract ${contract.source}, sandbox ${isolation})`;
}

function loadBaseline(
  { baseline: file, cases = [] }: Config,
  subject: Subject,
  updating: boolean,
): Manifest["baseline"] {
  if (file === undefined) {
    if (updating) throw new InputError("--update-baseline needs a file to write. Add --baseline FILE.");
    return undefined;
  }
  const baseline = updating && !existsSync(file) ? { known: [] } : readBaseline(file);
  const ids = everyCaseId(cases, subject);
  const named = new Set([...baseline.known, ...(baseline.untested ?? [])].map((entry) => entry.case));
  return { file, ...baseline, unknownCases: [...named].filter((id) => !ids.has(id)) };
}
