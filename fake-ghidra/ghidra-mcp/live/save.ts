import { existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ContractProvenance, Operation } from "../../../cases/format/contract.ts";
import { InputError } from "../../../cases/format/io/input-error.ts";
import { replaceFiles } from "../../../cases/format/io/replace-files.ts";
import { valueAt } from "../../../cases/format/placeholders.ts";
import { PROFILES } from "../../../cases/format/vocabulary.ts";
import { parseStructure } from "../../json-text.ts";
import { withoutLabels } from "../labels.ts";
import { PROVENANCE_FILE, ROUTES_FILE } from "../recorded-folder.ts";
import type { RecordedServer } from "./record.ts";

const RECORDER = "ghidra-mcp-harness";
const FILES = [PROVENANCE_FILE, ROUTES_FILE, ...PROFILES.map((profile) => `replies-${profile}.jsonl`)];

/** An earlier recording may be replaced. Anyone else's contract may not. */
export function refuseForeignFiles(folder: string): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new InputError(`${folder}: this is a file. Give --out a folder.`);
  }
  const provenance = join(folder, PROVENANCE_FILE);
  if (existsSync(provenance) && valueAt(parseStructure(readFileSync(provenance, "utf8")), "recorder") === RECORDER)
    return;
  const foreign = FILES.map((name) => join(folder, name)).find((file) => existsSync(file));
  if (foreign) throw new InputError(`${foreign}: no recording wrote this file. Move it, or choose another --out.`);
}

export function saveRecording(folder: string, servers: RecordedServer[], harness: string): void {
  const provenance: ContractProvenance = {
    format: 1,
    recorder: RECORDER,
    harness,
    recorded: new Date().toISOString(),
    servers: servers.map(({ profile, routes, exchanges, leftOut }) => ({
      profile,
      version: versionIn(exchanges),
      routes: routes.length,
      replies: exchanges.length,
      leftOut,
    })),
  };
  const lines = (values: unknown[]): string[] => values.map((value) => JSON.stringify(value));
  const files = {
    [join(folder, PROVENANCE_FILE)]: `${JSON.stringify(provenance, null, 2)}\n`,
    [join(folder, ROUTES_FILE)]: `[\n${lines(mergedRoutes(servers)).join(",\n")}\n]\n`,
  };
  for (const { profile, exchanges } of servers) {
    files[join(folder, `replies-${profile}.jsonl`)] = `${lines(exchanges).join("\n")}\n`;
  }
  replaceFiles(files);
  for (const file of FILES.map((name) => join(folder, name))) if (!(file in files)) rmSync(file, { force: true });
}

/** The released 7.0.0 has only the second of these routes. */
function versionIn(exchanges: RecordedServer["exchanges"]): unknown {
  const replies = ["/get_version", "/check_connection"].map((route) => exchanges.find(({ path }) => path === route));
  return replies.map((reply) => parseStructure(reply?.response ?? "")).find(Boolean) ?? null;
}

function mergedRoutes(servers: RecordedServer[]): Operation[] {
  const merged = new Map<string, Operation>();
  for (const { profile, routes } of servers) {
    for (const route of routes.map(withoutLabels)) {
      const first = merged.get(route.path) ?? { ...route, servers: [] };
      const own = isDeepStrictEqual(first.params, route.params)
        ? {}
        : { params_by_server: { ...first.params_by_server, [profile]: route.params } };
      merged.set(route.path, { ...first, ...own, servers: [...(first.servers ?? []), profile] });
    }
  }
  return [...merged.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}
