// What is behind a server in a benchmark, and which scenarios that rules out.

import type { Scenario } from "../../../cases/format/scenario.ts";
import { backendOf, hasBackend } from "../../../cases/format/target.ts";
import { rulesOf } from "../../../fake-ghidra/backends.ts";
import type { Behind } from "../../../reports/bench-receipt.ts";
import type { RunSettings } from "../../session/settings.ts";

/** As far as it is known beforehand. Only a server that has shown the fixture is known to have its own. */
export function behindOf({ target, contract, plugin }: RunSettings): Behind {
  if (!hasBackend(target)) return { kind: "unknown" };
  const isBridge = rulesOf(target).runsApart;
  if (isBridge && plugin) return { kind: "plugin", command: plugin };
  const of = !isBridge
    ? `the headless Ghidra of ${contract.source}`
    : `${backendOf(target) === "http" ? `the HTTP plugin of ${target.name}` : "the ghidra-mcp plugin"} (contract: ${contract.source})`;
  return { kind: "fake", of };
}

/** Roles need an open program, and a real plugin is started only with one. */
export function opensFixture({ steps }: Scenario, settings: RunSettings): boolean {
  const { kind } = behindOf(settings);
  return kind === "plugin" || (kind === "unknown" && steps.some(({ role }) => role));
}

export function lacksFake({ steps, backends, fixture }: Scenario, settings: RunSettings): string | undefined {
  if (behindOf(settings).kind === "fake") return undefined;
  // Beside a fixture, a script only imitates that program on a fake.
  const isScripted = !fixture && steps.some(({ replies }) => replies);
  return isScripted || backends ? "it scripts a fake's replies or setup, and this server has no fake" : undefined;
}
