import { randomUUID } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../cases/format/io/input-error.ts";
import { beginningOf, OutputFolder, objectIn } from "../../cases/format/io/outputs.ts";
import { maskJson } from "../../cases/format/io/secrets.ts";
import { refuseNewerFormat, validated } from "../../cases/format/io/validate.ts";
import { type Logged, storedFieldsFolder } from "../../cases/format/log.ts";
import { type Manifest, ManifestSchema, type Session, sessionFiles } from "../../cases/format/manifest.ts";
import { valueAt } from "../../cases/format/placeholders.ts";
import { readLog } from "../../cases/format/read-log.ts";
import { junitReport } from "../../reports/junit.ts";
import type { Results } from "../../reports/results.ts";
import { PROGRAM_UNCHANGED, suiteOf } from "../../reports/results.ts";
import { WRITES_ANSWERED } from "../judge/policy/live.ts";
import type { SessionRecord } from "../judge/session.ts";
import { PAGE, PAGE_KIND, saveReportPage } from "./report-page.ts";
import { filesOf, filesOfAll, SESSION_KINDS } from "./session-files.ts";

const MANIFEST = "run.json";
const RESULTS = "results.json";
const JUNIT = "junit.xml";
const REPORTS: Record<string, (results: Results) => string> = {
  [RESULTS]: (results) => `${JSON.stringify(results, null, 2)}\n`,
  [JUNIT]: junitReport,
};

/** Every file that a run writes outside `logs/`. */
export const RUN_FILES = [MANIFEST, ...Object.keys(REPORTS), PAGE];

/** The sessions that an audit or a search adds as it goes. */
const LATER_SESSION = /^\d{3,}-(shared$|audit-|explore-)/;

/** Where the smallest form of a generated case that failed is saved. */
function shrunkFile(caseId: string): string {
  return `shrunk/${caseId
    .replace(/^explore\//, "")
    .replace(/[^\w-]+/g, "-")
    .slice(0, 120)}.yaml`;
}

/** The folder of one run, which may also hold the user's files. */
export class RunFolder {
  readonly path: string;
  readonly #outputs: OutputFolder;
  /** The sessions of the run in progress. */
  readonly #begun = new Set<string>();
  /** How the manifest of the run in progress begins, with its id. */
  #opening: string | undefined;

  constructor(path: string) {
    this.path = path;
    this.#outputs = new OutputFolder(path, [
      [MANIFEST, () => this.#earlierSessions() !== undefined],
      [RESULTS, (file) => typeof valueAt(objectIn(file), "run.harness") === "string"],
      [JUNIT, (file) => beginningOf(file, 200).includes('<testsuites name="ghidra-harness" ')],
      PAGE_KIND,
      ...SESSION_KINDS,
      [/^shrunk\//, (file) => /^# (explore|answers)\/.* Run it with --cases\.$/m.test(beginningOf(file, 1024))],
    ]);
  }

  /** Refuses if a file of the user's is in the way of a run with these sessions. */
  claim(sessions: Session[] = []): void {
    const outputs = this.#outputs;
    const generated = sessions.flatMap(({ cases }) => cases.filter(({ id }) => suiteOf(id) === "explore"));
    outputs.claim([
      ...RUN_FILES,
      ...filesOfAll(outputs, LATER_SESSION),
      ...sessions.flatMap((session) => filesOf(outputs, session)),
      ...generated.map(({ id }) => shrunkFile(id)),
      ...(sessions.some(({ cases }) => cases[0]?.examines) ? outputs.matching("shrunk", /^answers-.*\.yaml$/) : []),
      ...(generated.length > 0 ? outputs.matching("shrunk", /-seed-\d+.*\.yaml$/) : []),
    ]);
  }

  /** The same for judging a run again. */
  claimReports(): void {
    this.#outputs.claim([...Object.keys(REPORTS), PAGE]);
  }

  /** Removes an earlier run, so that its results cannot be mistaken for those of a run that is then interrupted. */
  begin(manifest: Manifest, secrets: readonly string[]): void {
    this.claim(manifest.sessions);
    const earlier = this.#earlierSessions() ?? [];
    this.#outputs.remove([...Object.keys(REPORTS), PAGE]);
    for (const session of earlier) this.removeSession(session);
    this.#outputs.remove([MANIFEST]);
    mkdirSync(this.#at("logs"), { recursive: true });
    this.saveUnfinished(manifest, secrets);
  }

  /** Makes room for the sessions that are new. The run cannot pass until `saveManifest` is called. */
  saveUnfinished({ unfinished: _, ...manifest }: Manifest, secrets: readonly string[]): void {
    this.#refuseTakeover();
    for (const session of manifest.sessions.filter(({ name }) => !this.#begun.has(name))) {
      this.#outputs.claim(filesOf(this.#outputs, session));
      this.removeSession(session);
      this.#begun.add(session.name);
    }
    const id = { unfinished: randomUUID() };
    this.saveManifest({ ...id, ...manifest }, secrets);
    this.#opening = beginningOf(this.#at(MANIFEST), JSON.stringify(id).length);
  }

  saveManifest(manifest: Manifest, secrets: readonly string[]): void {
    this.#refuseTakeover();
    this.#outputs.write({ [MANIFEST]: `${maskJson(JSON.stringify(manifest), secrets)}\n` });
    this.#opening = undefined;
  }

  readManifest(): Manifest {
    const file = this.#at(MANIFEST);
    if (!existsSync(file)) throw new InputError(`${this.path}: holds no ${MANIFEST}. Name the --out folder of a run.`);
    const content = this.#json(MANIFEST);
    if (content === undefined) throw new InputError(`${file}: is not JSON. Run the cases again.`);
    return validated(ManifestSchema, content, () => file);
  }

  /** Undefined if the session left no log. */
  async readSession(session: Session): Promise<SessionRecord | undefined> {
    this.#refuseTakeover();
    const { log, diagnostics, agent } = sessionFiles(session);
    if (!existsSync(this.#at(log))) return undefined;
    const events: Logged[] = [];
    for await (const event of readLog(this.#at(log))) events.push(event);
    const stderr = existsSync(this.#at(diagnostics)) ? readFileSync(this.#at(diagnostics), "utf8") : "";
    if (!existsSync(this.#at(agent))) return { log, events, stderr };
    const report = JSON.parse(readFileSync(this.#at(agent), "utf8"));
    refuseNewerFormat(report.format, () => this.#at(agent));
    return { log, events, stderr, agent: report };
  }

  removeSession(session: Pick<Session, "name">): void {
    this.#outputs.remove(this.#outputs.own(filesOf(this.#outputs, session)));
    const stored = storedFieldsFolder(this.#at(sessionFiles(session).log));
    if (existsSync(stored) && readdirSync(stored).length === 0) rmdirSync(stored);
  }

  /** Takes sessions of the run that has begun here from another folder. */
  copySessions(sessions: Session[], from: RunFolder): void {
    for (const files of sessions.map(sessionFiles)) {
      for (const name of [...Object.values(files), storedFieldsFolder(files.log)]) {
        const how = { recursive: true, dereference: true, force: false, errorOnExist: true };
        if (existsSync(from.#at(name))) cpSync(from.#at(name), this.#at(name), how);
      }
    }
  }

  /** `remark` follows the case's id in the heading, by which the file is known again. Returns the file. */
  saveShrunk(caseId: string, remark: string, yaml: string): string {
    this.#outputs.write({ [shrunkFile(caseId)]: `# ${caseId}${remark} Run it with --cases.\n${yaml}` });
    return this.#at(shrunkFile(caseId));
  }

  async saveResults(results: Results): Promise<void> {
    this.#outputs.write(Object.fromEntries(Object.entries(REPORTS).map(([name, render]) => [name, render(results)])));
    await this.savePage(results);
  }

  /** With no results given, it shows those that are saved here, if there are any. */
  async savePage(results = this.#savedResults()): Promise<void> {
    await saveReportPage(this.path, results && { results, manifest: this.#json(MANIFEST) as Manifest });
  }

  /** The ids of the cases that the run in this folder failed or left inconclusive. */
  failedIds(): string[] {
    const results = this.#savedResults();
    if (!results) throw new InputError(`--last-failed: ${this.path} holds no finished run. Run the cases first.`);
    return results.cases
      .filter(({ status }) => status === "fail" || status === "inconclusive")
      .filter(({ id }) => id !== PROGRAM_UNCHANGED && id !== WRITES_ANSWERED)
      .map(({ id }) => id);
  }

  #savedResults(): Results | undefined {
    const results = this.#earlierSessions() && (this.#json(RESULTS) as Results | undefined);
    refuseNewerFormat(results?.format, () => this.#at(RESULTS));
    return results;
  }

  #earlierSessions(): Pick<Session, "name">[] | undefined {
    const { harness, sessions } = (this.#json(MANIFEST) ?? {}) as Partial<Manifest>;
    if (typeof harness !== "string" || !Array.isArray(sessions)) return undefined;
    return sessions.filter((session) => /^\d+-[\w-]+$/.test(session?.name));
  }

  #json(name: string): unknown {
    try {
      return JSON.parse(readFileSync(this.#at(name), "utf8"));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "EACCES") throw error;
      return undefined;
    }
  }

  /** The lock does not reach into another container, whose logs must not be judged as this run's. */
  #refuseTakeover(): void {
    if (this.#opening === undefined) return;
    const file = this.#at(MANIFEST);
    if (existsSync(file) && beginningOf(file, this.#opening.length) === this.#opening) return;
    throw new Error(`${file}: was replaced or removed during the run. Give each run an --out of its own.`);
  }

  #at(name: string): string {
    return join(this.path, name);
  }
}
