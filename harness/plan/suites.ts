import { existsSync } from "node:fs";
import type { Case } from "../../cases/format/case.ts";
import type { Route } from "../../cases/format/contract.ts";
import { loadCases } from "../../cases/format/load-cases.ts";
import { packagePath } from "../../cases/format/package-path.ts";
import type { BackendKind, Target } from "../../cases/format/target.ts";
import type { Profile } from "../../cases/format/vocabulary.ts";
import { everyToolCase } from "./agent-cases.ts";
import { catalogOnlyCases, routingCases } from "./routing.ts";

interface Suite {
  byDefault: boolean;
  /** What its cases mean by routes and replies. Default: ghidra-mcp. */
  backend?: BackendKind;
  /** The plugin profiles that it runs on unless the user names some. Default: gui. */
  profiles?: Profile[];
  /** Cases beside those in `cases/suites/NAME/`. */
  generate?(routes: readonly Route[], profile: Profile, target: Target): Case[];
}

export const SUITES: Record<string, Suite> = {
  catalog: { byDefault: true, profiles: ["gui", "headless"], generate: catalogOnlyCases },
  routing: { byDefault: true, profiles: ["gui", "headless"], generate: routingCases },
  arguments: { byDefault: true },
  faults: { byDefault: true },
  discovery: { byDefault: true },
  groups: { byDefault: true },
  http: { byDefault: true },
  slow: { byDefault: false },
  agents: { byDefault: false, generate: everyToolCase },
  guards: { byDefault: false },
  rea: { byDefault: false, backend: "rea" },
  "ghidra-bridge": { byDefault: false },
  "ghidra-bridge-agents": { byDefault: false },
};

export function defaultSuites({ suites }: Pick<Target, "suites">): string[] {
  return Object.keys(SUITES).filter((name) => suites?.includes(name) ?? SUITES[name]?.byDefault);
}

export function writtenCases(suite: string): Case[] {
  const folder = packagePath("cases", "suites", suite);
  return existsSync(folder) ? loadCases(folder).map(({ value }) => value) : [];
}
