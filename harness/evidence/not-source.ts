import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { LIMITS } from "../../cases/format/io/limits.ts";
import { PREDICATE_FAMILY } from "../../reports/evidence/statement.ts";
import { RUN_FILES } from "../store/run-folder.ts";

// `changelog.py` is source, and so may be a `history.md` that the server reads.
const CHANGELOG = /(^|\/)changelog(\.(md|rst|adoc|txt))?$/i;
const CAPITAL_CHANGELOG = /(^|\/)(CHANGES|HISTORY|NEWS|RELEASE[-_]?NOTES)(\.(md|rst|adoc|txt))?$/;
const DEFAULT_OUT = /(^|\/)\.ghidra-harness\//;
const SESSION_FILE = /^(.*\/)?logs\/\d+-[\w-]+\.(?:jsonl|stderr\.txt|agent\.json|blobs\/[\da-f]{64}(?:\.gz)?)$/s;
const SIGNATURE = /\.(sig|asc|minisig|bundle|sigstore|sigstore\.json)$/;

/**
 * A test for the files that a release changes without changing the server: changelogs, what runs wrote, evidence and
 * its signatures. Runs and evidence are known by their content, so that no flag can take source out of a fingerprint.
 */
export function notSource(root: string): (path: string) => boolean {
  const runFolders = new Map<string, boolean>();
  const isOfRun = (path: string): boolean => {
    const [match, folder = ""] = RUN_FILES.includes(basename(path))
      ? [path, dirname(path)]
      : (SESSION_FILE.exec(path) ?? []);
    if (!match) return false;
    if (!runFolders.has(folder)) runFolders.set(folder, isManifest(join(root, folder, "run.json")));
    return runFolders.get(folder) === true;
  };
  return (path) =>
    [CHANGELOG, CAPITAL_CHANGELOG, DEFAULT_OUT].some((pattern) => pattern.test(path)) ||
    isOfRun(path) ||
    isEvidence(join(root, path.replace(SIGNATURE, "")));
}

export function isEvidence(file: string): boolean {
  return String(jsonMentioning(file, PREDICATE_FAMILY)?.predicateType).startsWith(PREDICATE_FAMILY);
}

function isManifest(file: string): boolean {
  const { harness, sessions } = jsonMentioning(file, '"sessions"') ?? {};
  return typeof harness === "string" && Array.isArray(sessions);
}

function jsonMentioning(file: string, text: string): Record<string, unknown> | undefined {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > LIMITS.evidenceBytes) return undefined;
    const bytes = readFileSync(file);
    return bytes.includes(text) ? JSON.parse(new TextDecoder().decode(bytes)) : undefined;
  } catch {
    return undefined;
  }
}
