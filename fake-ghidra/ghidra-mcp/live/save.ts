import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ContractProvenance, Operation } from "../../../cases/format/contract.ts";
import { OutputFolder, objectIn } from "../../../cases/format/io/outputs.ts";
import { PROFILES, type Profile } from "../../../cases/format/vocabulary.ts";
import { parseStructure } from "../../json-text.ts";
import { withoutLabels } from "../labels.ts";
import { PROVENANCE_FILE, ROUTES_FILE } from "../recorded-folder.ts";
import type { RecordedServer } from "./record.ts";

const RECORDER = "ghidra-mcp-harness";
const repliesOf = (profile: Profile): string => `replies-${profile}.jsonl`;
const FILES = [PROVENANCE_FILE, ROUTES_FILE, ...PROFILES.map(repliesOf)];

/** An earlier recording may be replaced. Anyone else's contract may not, nor replies that would be read with this one. */
export function claimRecording(folder: string): OutputFolder {
  const earlier = () => objectIn(join(folder, PROVENANCE_FILE)) as Partial<ContractProvenance>;
  const isRecorded = (): boolean => earlier().recorder === RECORDER;
  const isListed = (file: string): boolean =>
    earlier().servers?.some(({ profile }) => file.endsWith(repliesOf(profile))) === true;
  const outputs = new OutputFolder(folder, [
    [PROVENANCE_FILE, isRecorded],
    [ROUTES_FILE, (file) => isRecorded() && Array.isArray(parseStructure(readFileSync(file, "utf8")))],
    [/^replies-/, (file) => isRecorded() && isListed(file)],
  ]);
  outputs.claim(FILES);
  return outputs;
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
  const files: Record<string, string> = {
    [PROVENANCE_FILE]: `${JSON.stringify(provenance, null, 2)}\n`,
    [ROUTES_FILE]: `[\n${lines(mergedRoutes(servers)).join(",\n")}\n]\n`,
  };
  for (const { profile, exchanges } of servers) {
    files[repliesOf(profile)] = `${lines(exchanges).join("\n")}\n`;
  }
  const outputs = claimRecording(folder);
  outputs.write(files);
  outputs.remove(FILES.filter((name) => !(name in files)));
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
