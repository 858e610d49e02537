import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../cases/format/io/input-error.ts";
import { replaceFiles } from "../../cases/format/io/replace-files.ts";
import { maskJson } from "../../cases/format/io/secrets.ts";
import { refuseNewerFormat, validated } from "../../cases/format/io/validate.ts";
import { type Logged, storedFieldsFolder } from "../../cases/format/log.ts";
import { type Manifest, ManifestSchema, type Session, sessionFiles } from "../../cases/format/manifest.ts";
import { readLog } from "../../cases/format/read-log.ts";
import { junitReport } from "../../reports/junit.ts";
import type { Results } from "../../reports/results.ts";
import { PROGRAM_UNCHANGED } from "../../reports/results.ts";
import { WRITES_ANSWERED } from "../judge/live.ts";
import type { SessionRecord } from "../judge/session.ts";
import { beginningOf } from "./log-rows.ts";
import { PAGE, removeReportPage, saveReportPage } from "./report-page.ts";

const MANIFEST = "run.json";
const RESULTS = "results.json";
const REPORTS: Record<string, (results: Results) => string> = {
  [RESULTS]: (results) => `${JSON.stringify(results, null, 2)}\n`,
  "junit.xml": junitReport,
};

/** Every file that a run writes outside `logs/`. */
export const RUN_FILES = [MANIFEST, ...Object.keys(REPORTS), PAGE];

/** Where the smallest form of a generated case that failed is saved. */
export function shrunkFile(caseId: string): string {
  return `shrunk/${caseId
    .replace(/^explore\//, "")
    .replace(/[^\w-]+/g, "-")
    .slice(0, 120)}.yaml`;
}

/** The folder of one run. It removes and overwrites only files that an earlier run's manifest accounts for. */
export class RunFolder {
  readonly path: string;
  /** How the manifest of the run in progress begins, with its id. */
  #opening: string | undefined;

  constructor(path: string) {
    this.path = path;
  }

  /** Removes an earlier run, so that its results cannot be mistaken for those of a run that is then interrupted. */
  clear(): void {
    const sessions = this.#earlierSessions();
    if (!sessions) {
      this.#refuseForeign([MANIFEST, ...Object.keys(REPORTS)]);
      return;
    }
    for (const name of Object.keys(REPORTS)) rmSync(this.#at(name), { force: true });
    removeReportPage(this.path);
    for (const session of sessions) this.removeSession(session);
    rmSync(this.#at(MANIFEST));
  }

  begin(manifest: Manifest, secrets: readonly string[]): void {
    this.#refuseForeign(manifest.sessions.flatMap((session) => Object.values(sessionFiles(session))));
    mkdirSync(this.#at("logs"), { recursive: true });
    this.saveUnfinished(manifest, secrets);
  }

  /** The run cannot pass until `saveManifest` is called. */
  saveUnfinished({ unfinished: _, ...manifest }: Manifest, secrets: readonly string[]): void {
    const id = { unfinished: randomUUID() };
    this.saveManifest({ ...id, ...manifest }, secrets);
    this.#opening = beginningOf(this.#at(MANIFEST), JSON.stringify(id).length);
  }

  saveManifest(manifest: Manifest, secrets: readonly string[]): void {
    this.#refuseTakeover();
    replaceFiles({ [this.#at(MANIFEST)]: `${maskJson(JSON.stringify(manifest), secrets)}\n` });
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
    const files = sessionFiles(session);
    for (const file of Object.values(files)) rmSync(this.#at(file), { force: true });
    const stored = storedFieldsFolder(this.#at(files.log));
    if (!existsSync(stored)) return;
    for (const name of readdirSync(stored)) if (/^[\da-f]{64}(\.gz)?$/.test(name)) rmSync(join(stored, name));
    if (readdirSync(stored).length === 0) rmdirSync(stored);
  }

  async saveResults(results: Results): Promise<void> {
    replaceFiles(
      Object.fromEntries(Object.entries(REPORTS).map(([name, render]) => [this.#at(name), render(results)])),
    );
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

  #refuseForeign(names: string[]): void {
    const foreign = names.find((name) => existsSync(this.#at(name)));
    if (foreign === undefined) return;
    throw new InputError(`${this.#at(foreign)}: no run wrote this file. Move it, or choose another --out.`);
  }

  #at(name: string): string {
    return join(this.path, name);
  }
}
