import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf } from "../../cases/format/case-parts.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { ghidraMcp } from "../ghidra-mcp/backend.ts";
import { LAUNCH_ROUTE, routesOf } from "./profile.ts";
import { REA_3_1_0 as profile } from "./profile-3.1.0.ts";

/** A Ghidra installation that the server launches itself, as morluto/rea does. */
export const rea: BackendRules = {
  title: "a Ghidra that REA launches",
  names: { inFindings: "Ghidra", faked: "The headless Ghidra" },
  variants: [],
  sweptVariants: [],
  abilities: () => ["operations", "error-code", "drop-after-read", "short-body", "bad-http"],
  ports: [],
  same: ghidraMcp.same,
  snapshotPair: ghidraMcp.snapshotPair,
  closedBy: "close_binary",
  needsOwnStart: true,
  hasBinary: true,
  load(folder) {
    if (folder !== undefined) throw new InputError("--contract describes the ghidra-mcp plugin. Leave it out for REA.");
    return { source: `REA ${profile.version}`, routes: routesOf(profile), recordings: [] };
  },
  resultWith: (route, text) => profile.operations[route.slice(1)]?.saying?.(text),
  cannotPlay: unscriptable,
};

/** A script that the fake would pass over would leave a case testing something else than it says. */
function unscriptable(testCase: Case): string | undefined {
  const routes = routesOf(profile);
  const scripts = [
    ...backendsOf(testCase).flatMap(([, { replies = {} }]) => Object.entries(replies)),
    ...testCase.steps.map((step) => [routeOfCall({ name: "" }, step, routes) ?? "", step.replies ?? []] as const),
  ];
  for (const [route, replies] of scripts) {
    if (route === LAUNCH_ROUTE && replies.length > 0) return `replies on ${route}`;
    const method = profile.operations[route.slice(1)] ?? {};
    if (replies.some(({ rows }) => rows) && !("row" in method)) return `"rows" on ${route}`;
    if (replies.some(({ longer }) => longer) && (!("saying" in method) || "isShort" in method))
      return `"longer" on ${route}`;
    if (replies.some(({ bytes }) => bytes)) return '"bytes"';
  }
  return undefined;
}
