import { isDeepStrictEqual } from "node:util";
import { claimFile } from "../../cases/format/io/outputs.ts";
import { shortfalls } from "../../reports/evidence/requirements.ts";
import { type Claims, isIntact, statementOf } from "../../reports/evidence/statement.ts";
import { describeClaims } from "../../reports/evidence/text.ts";
import { plain } from "../../reports/plain-text.ts";
import { changesSince } from "../evidence/fingerprint.ts";
import { claimsIn, readEvidence } from "../evidence/json-file.ts";
import { isEvidence } from "../evidence/not-source.ts";

interface RecordFlags {
  release: string;
  file: string;
  allowUnbound?: boolean;
}

interface VerifyFlags {
  release: string;
  require?: string[];
  strict?: boolean;
  run?: string;
}

export async function record(folder: string, { release, file, allowUnbound }: RecordFlags): Promise<void> {
  const output = claimFile("--file", file, "evidence", isEvidence);
  const { claims, problems } = await examine(folder, release);
  if (claims) {
    problems.push(...(await changesSince(claims.source)).map((change) => `Since the run, ${change}.`));
    if (!allowUnbound) problems.push(...unbound(claims, "Start it from the source, or give --allow-unbound."));
  }
  if (!claims || problems.length > 0) return refuse(`No evidence was recorded for release ${release}.`, problems);

  output.write(`${JSON.stringify(statementOf(claims), null, 2)}\n`);
  console.log(block(`RECORDED  ${file}, for release ${release}.`, describeClaims(claims)));
}

export async function verify(file: string, { release, require = [], strict = false, run }: VerifyFlags): Promise<void> {
  const evidence = readEvidence(file);
  const claims = claimsIn(evidence);
  const problems = [
    ...(isIntact(evidence) ? [] : [`${file} was changed after it was recorded.`]),
    ...(claims.release === release ? [] : [`It is evidence for release ${claims.release}.`]),
    ...(await changesSince(claims.source)).map((change) => `Since the run, ${change}.`),
    ...shortfalls(claims, { named: require, defaultSuites: claims.defaultSuites ?? [], strict }),
    ...(strict ? unbound(claims, "--strict refuses that.") : []),
    ...(run === undefined ? [] : await differencesFrom(run, claims)),
  ];
  if (problems.length > 0) return refuse(`${file} does not vouch for release ${release} of this source.`, problems);
  const logs = run === undefined ? "were not checked: that needs --run" : `in ${run} match, and were judged again`;
  console.log(block(`VERIFIED  ${file}, for release ${release}.`, [...describeClaims(claims), `logs       ${logs}`]));
}

async function differencesFrom(folder: string, recorded: Claims): Promise<string[]> {
  const { claims, problems } = await examine(folder, recorded.release);
  if (!claims) return problems;
  // The default suites follow from the target, which is compared, and from the release of the harness.
  const fields = (Object.keys(claims) as (keyof Claims)[]).filter((field) => field !== "defaultSuites");
  const differing = fields.filter((field) => !isDeepStrictEqual(claims[field], recorded[field]));
  return differing.length > 0 ? [`${folder} is not the run that it describes: see ${differing.join(", ")}.`] : [];
}

/** Loads the judge only when there are logs for it. */
async function examine(folder: string, release: string): Promise<{ claims?: Claims; problems: string[] }> {
  return (await import("../evidence/examine-run.ts")).examineRun(folder, release);
}

function unbound({ binding }: Claims, remedy: string): string[] {
  return "unbound" in binding ? [`The run is unbound: ${binding.unbound}. ${remedy}`] : [];
}

function refuse(heading: string, problems: string[]): void {
  console.error(block(`REFUSED  ${heading}`, problems));
  process.exitCode = 1;
}

function block(heading: string, lines: string[]): string {
  return [heading, ...lines].map(plain).join("\n  ");
}
