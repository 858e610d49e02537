import { existsSync } from "node:fs";
import { join } from "node:path";
import { digestOfFile, digestOfJson } from "../../cases/format/io/digest.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { type Manifest, sessionFiles } from "../../cases/format/manifest.ts";
import type { RunFolder } from "./run-folder.ts";

/**
 * Marks a run as finished, with the digests of all that the judge reads. That shows a file which was lost or edited
 * later, though not one whose editor also made a new seal. The manifest's secrets must be masked already.
 */
export async function sealRun(manifest: Manifest, folder: RunFolder): Promise<Manifest> {
  const logs = await digestsOfLogs(manifest, folder);
  const sealed = { ...manifest, seal: { logs, sha256: digestOfRun(manifest, logs) } };
  folder.saveManifest(sealed, []);
  return sealed;
}

/** Why a folder is not as a finished run left it. */
export async function sealProblems(manifest: Manifest, folder: RunFolder): Promise<string[]> {
  const { seal } = manifest;
  const at = (name: string): string => join(folder.path, name);
  if (!seal) return [`${folder.path}: no run finished here. It was interrupted, or is still going.`];
  const now = await digestsOfLogs(manifest, folder);
  const change = (name: string): string => {
    if (!now[name]) return "is missing";
    return seal.logs[name] ? "was changed after the run" : "was added after the run";
  };
  return [
    ...(seal.sha256 === digestOfRun(manifest, seal.logs) ? [] : [`${at("run.json")} was changed after the run.`]),
    ...Object.keys({ ...seal.logs, ...now })
      .filter((name) => now[name] !== seal.logs[name])
      .map((name) => `${at(name)} ${change(name)}.`),
  ];
}

/** An unfinished run has no seal yet and cannot pass. */
export async function refuseBrokenSeal(manifest: Manifest, folder: RunFolder): Promise<void> {
  // The first release sealed no audit. Every version that does also writes `audits`.
  const isFirstAudit = !manifest.audits && manifest.rerun.options.includes("--policy");
  if (!manifest.seal && (manifest.unfinished || isFirstAudit)) return;
  const breaks = await sealProblems(manifest, folder);
  if (breaks.length === 0) return;
  throw new InputError([`${folder.path}: is not as its run left it. Run the cases again.`, ...breaks].join("\n  "));
}

function digestOfRun({ seal: _, ...manifest }: Manifest, logs: Record<string, string>): string {
  return digestOfJson({ manifest, logs });
}

/** A log names its large fields by digest, so they need none of their own. */
async function digestsOfLogs({ sessions }: Manifest, folder: RunFolder): Promise<Record<string, string>> {
  const digests: Record<string, string> = {};
  for (const name of sessions.flatMap((session) => Object.values(sessionFiles(session)))) {
    const file = join(folder.path, name);
    if (existsSync(file)) digests[name] = await digestOfFile(file);
  }
  return digests;
}
