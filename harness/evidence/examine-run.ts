import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { digestOfJson } from "../../cases/format/io/digest.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import type { Provenance } from "../../cases/format/provenance.ts";
import type { Claims } from "../../reports/evidence/statement.ts";
import { someOf } from "../../reports/plain-text.ts";
import { nothingRan, type Results, type Status } from "../../reports/results.ts";
import { ResultsSchema } from "../../reports/results-schema.ts";
import { defaultSuites } from "../plan/suites.ts";
import { judgeSavedRun } from "../run/execute.ts";
import { RunFolder } from "../store/run-folder.ts";
import { sealProblems } from "../store/seal.ts";
import { readJsonFile } from "./json-file.ts";
import { LogFacts } from "./log-facts.ts";

type Sealed = Manifest & Required<Pick<Manifest, "seal" | "provenance">>;

/** Judges a run's logs again, and says what evidence can claim of it or why it can claim nothing. */
export async function examineRun(path: string, release: string): Promise<{ claims?: Claims; problems: string[] }> {
  const folder = new RunFolder(path);
  const manifest = folder.readManifest();
  const { seal, provenance, shard } = manifest;
  const breaks = await sealProblems(manifest, folder);
  if (!seal || breaks.length > 0) return { problems: breaks };
  if (shard) {
    return { problems: [`${path} is only shard ${shard.index}/${shard.total}. Merge all shards with \`report\`.`] };
  }
  if (manifest.quick) return { problems: [`${path}: a quick run gives no evidence. Run it again without --quick.`] };
  if (!provenance) return { problems: [`${path}: the run fingerprinted no source. Run it again with --source.`] };

  const facts = new LogFacts();
  const results = await judgeSavedRun(manifest, folder, ({ events }) => facts.add(events));
  const problems = [...whyNotPassed(results), ...editsOf(path, results), ...whyNotOfSource(provenance)];
  return problems.length > 0
    ? { problems }
    : { problems, claims: claimsOf({ ...manifest, seal, provenance }, results, facts, release) };
}

function whyNotPassed(results: Results): string[] {
  const { staleBaseline } = results;
  const naming = (problem: string, ids: string[]): string[] => (ids.length > 0 ? [`${problem}: ${someOf(ids)}.`] : []);
  return [
    ...naming("By its logs, the run failed", idsOf(results, "fail")),
    ...naming("By its logs, the run was inconclusive", idsOf(results, "inconclusive")),
    ...naming("The run left cases untested", idsOf(results, "untested")),
    ...naming("The baseline is stale", [...new Set(staleBaseline.map((entry) => entry.case))]),
    ...(nothingRan(results) ? ["No case ran."] : []),
  ];
}

/** Nothing is taken from results.json, but people read it, so it has to agree with the logs. */
function editsOf(path: string, judged: Results): string[] {
  const file = join(path, "results.json");
  if (!existsSync(file)) throw new InputError(`${file}: no such file. Write it again with \`report ${path}\`.`);
  const saved = readJsonFile(file, ResultsSchema);
  const statuses = ({ cases }: Results) => new Map(cases.map(({ id, status }) => [id, status]));
  const [said, shown] = [statuses(saved), statuses(judged)];
  const differences = [...new Set([...shown.keys(), ...said.keys()])]
    .filter((id) => said.get(id) !== shown.get(id))
    .map((id) => `${id} is ${said.get(id) ?? "absent"} there and ${shown.get(id) ?? "absent"} by the logs`);
  if (differences.length === 0 && !isDeepStrictEqual({ untested: 0, ...saved.summary }, judged.summary))
    differences.push("its summary");
  return differences.length > 0 ? [`${file} does not agree with the logs: ${someOf(differences, 3)}.`] : [];
}

function whyNotOfSource({ changes, wroteBaseline }: Provenance): string[] {
  if (wroteBaseline) return ["The run wrote its own baseline. Review that, and run again without --update-baseline."];
  return changes.map((change) => `During the run, ${change}.`);
}

function claimsOf(manifest: Sealed, results: Results, facts: LogFacts, release: string): Claims {
  const { harness, server, target, contract, baseline, snapshot, isolation, rerun, seal, provenance } = manifest;
  const { cases, summary, tools } = results;
  const agents = cases.flatMap(({ agent }) => (agent ? { name: agent.name, version: agent.version } : []));
  const known = cases.flatMap(({ id, findings }) =>
    findings.flatMap(({ check, known: reason }) => (reason === undefined ? [] : { case: id, check, reason })),
  );
  return {
    format: 1,
    release,
    harness,
    server: { command: server, versions: distinct(facts.servers) },
    binding: provenance.binding,
    agents: distinct(agents),
    target: { name: target.name, sha256: digestOfJson(target), isBound: provenance.isTargetBound },
    contract: { source: contract.source, routes: contract.routes.length, sha256: provenance.contractSha256 },
    ...(baseline && {
      baseline: { file: baseline.file, sha256: digestOfJson([...baseline.known, ...(baseline.untested ?? [])]) },
    }),
    ...(snapshot && { snapshot: { sha256: digestOfJson(snapshot) } }),
    backend: results.run.backend,
    isolation,
    caps: provenance.caps,
    options: rerun.options,
    summary,
    ...(manifest.coversTools && tools?.shown && { tools: { listed: tools.listed, ...tools.shown } }),
    known: distinct(known),
    skipped: cases
      .filter(({ status }) => status === "skip")
      .map(({ id, reason = "", skipCause = "environment", skipKind }) => ({
        id,
        reason,
        cause: skipCause,
        ...(skipKind === "accepted" && { accepted: true }),
      })),
    defaultSuites: defaultSuites(target),
    filteredOut: provenance.filteredOut,
    synthetic: facts.synthetic(),
    ran: { pass: idsOf(results, "pass"), warn: idsOf(results, "warn"), known: idsOf(results, "known") },
    run: seal,
    source: provenance.source,
  };
}

function idsOf({ cases }: Results, wanted: Status): string[] {
  return cases.filter(({ status }) => status === wanted).map(({ id }) => id);
}
