import type { BackendRules } from "../../cases/format/backend.ts";
import type { Case } from "../../cases/format/case.ts";
import { backendsOf, scriptedReplies } from "../../cases/format/case-parts.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { ghidraMcp } from "../ghidra-mcp/backend.ts";
import { LAUNCH_ROUTE, routesOf } from "./profile.ts";
import { REA_3_1_0 as profile } from "./profile-3.1.0.ts";

const REPLY_KEYS = ["json", "text", "error", "rows", "delayMs", "hold", "times", "fault"];

/** A Ghidra installation that the server launches itself, as morluto/rea does. */
export const rea: BackendRules = {
  title: "a Ghidra that REA launches",
  names: { inFindings: "Ghidra", faked: "The headless Ghidra" },
  variants: [],
  sweptVariants: [],
  ports: [],
  same: ghidraMcp.same,
  snapshotPair: ghidraMcp.snapshotPair,
  needsOwnStart: true,
  hasBinary: true,
  load(folder) {
    if (folder !== undefined) throw new InputError("--contract describes the ghidra-mcp plugin. Leave it out for REA.");
    return { source: `REA ${profile.version}`, routes: routesOf(profile), recordings: [] };
  },
  cannotPlay(testCase) {
    const backends = backendsOf(testCase);
    if (backends.length > 1) return "a second backend";
    const replies = scriptedReplies(testCase);
    const [lacking] = [
      ...backends.flatMap(([, { server: _server, replies: _replies, ...setup }]) => Object.keys(setup)),
      ...testCase.steps.flatMap(({ start, stop }) => (start ? "start" : stop ? "stop" : [])),
      ...replies.flatMap(Object.keys).filter((key) => !REPLY_KEYS.includes(key)),
      ...replies.flatMap(({ fault }) => (fault && fault !== "drop-after-read" ? `fault: ${fault}` : [])),
    ];
    return lacking ? `"${lacking}"` : unscriptable(testCase);
  },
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
    if (replies.some(({ rows }) => rows) && !("row" in (profile.operations[route.slice(1)] ?? {}))) {
      return `"rows" on ${route}`;
    }
  }
  return undefined;
}
