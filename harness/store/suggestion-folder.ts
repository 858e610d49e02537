// Where `audit --suggest` puts an agent's changed settings, and the diff by which they are known again.

import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { applyPatch, parsePatch, reversePatch, type StructuredPatch } from "diff";
import { beginningOf, type IsOwn, OutputFolder, objectIn } from "../../cases/format/io/outputs.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { AGENTS, type AgentName } from "../../cases/format/vocabulary.ts";

const SETTINGS = "settings";

interface Changes {
  agent: AgentName;
  copies: string[];
}

export const diffName = (agent: AgentName): string => join(SETTINGS, `${agent}.diff`);

export function copyName({ scope, path }: { scope: string; path: string }): string {
  return join(SETTINGS, scope === "project" ? "project" : "", path.replaceAll("../", "up/"));
}

/** Refuses if a file of the user's is in the way. Then removes these agents' earlier copies, whose diffs will go. */
export function clearSuggestions(folder: string, all: Changes[]): void {
  const outputs = outputsIn(folder);
  const names = all.flatMap(({ agent, copies }) => [diffName(agent), ...copies]);
  outputs.claim(names);
  const patches = all.flatMap(({ agent }) => patchesOf(folder, agent));
  const present = patches.length > 0 ? readdirSync(join(folder, SETTINGS), { recursive: true, encoding: "utf8" }) : [];
  const earlier = present.filter((name) =>
    patches.some(({ newFileName }) => newFileName?.endsWith(`/${name.replace(/^project\//, "")}`)),
  );
  outputs.remove([...names, ...outputs.own(earlier.map((name) => join(SETTINGS, name)))]);
}

export function writeSuggestion(folder: string, contents: Record<string, string>): void {
  const outputs = outputsIn(folder);
  outputs.claim(Object.keys(contents));
  for (const name of Object.keys(contents)) mkdirSync(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
  outputs.write(contents);
}

function outputsIn(folder: string): OutputFolder {
  // Agents share some files, so any agent's diff may account for one.
  const isCopy: IsOwn = (file) =>
    AGENTS.flatMap((agent) => patchesOf(folder, agent)).some((patch) => holds(file, patch)) || isOfFirstRelease(folder);
  return new OutputFolder(folder, [
    [/\.diff$/, isDiff],
    [/./, isCopy],
  ]);
}

const isDiff: IsOwn = (file) => /^(Index: .*\n)?={60,}\n--- /.test(beginningOf(file, 8192));

function patchesOf(folder: string, agent: AgentName): StructuredPatch[] {
  const file = join(folder, diffName(agent));
  return existsSync(file) && isDiff(file) ? parsePatch(readFileSync(file, "utf8")) : [];
}

/** A patch that leaves no line would fit any file. */
function holds(file: string, patch: StructuredPatch): boolean {
  const leavesLines = patch.hunks.some(({ newLines }) => newLines > 0);
  return leavesLines && applyPatch(readFileSync(file, "utf8"), reversePatch(patch)) !== false;
}

/** That release wrote its settings with no diff, and its manifest lists no audits. */
function isOfFirstRelease(folder: string): boolean {
  const { rerun, audits } = objectIn(join(folder, "run.json")) as Partial<Manifest>;
  return !audits && rerun?.options.includes("--suggest") === true;
}
