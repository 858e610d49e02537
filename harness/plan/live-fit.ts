import type { Case } from "../../cases/format/case.ts";
import { backendsOf, withScriptOpened } from "../../cases/format/case-parts.ts";
import { routeOfCall } from "../../cases/format/tool-map.ts";
import { flagNeededFor } from "../../fake-ghidra/live/permission.ts";
import type { Subject } from "./select.ts";

/** Why a case cannot run on a live plugin. The relay does not rely on this: it checks each request itself. */
export function liveMisfit(testCase: Case, { live, target, routes }: Subject): string | undefined {
  if (!live) return undefined;
  const steps = testCase.steps.flatMap(withScriptOpened);
  const backends = backendsOf(testCase).map(([, backend]) => backend);
  const shapesFake =
    backends.length > 1 ||
    backends.some(({ server: _profile, ...setup }) => Object.keys(setup).length > 0) ||
    steps.some(({ replies, start, stop, release }) => replies ?? start ?? stop ?? release);
  if (shapesFake) return "it scripts the fake plugin, and this run has a live one";
  if (backends.some(({ server }) => server !== live.server)) return `the live plugin is the ${live.server} server`;

  const called = new Set(steps.map((step) => routeOfCall(target, step, routes)));
  const flags = new Set(routes.flatMap((route) => (called.has(route.path) && flagNeededFor(route, live)) || []));
  return flags.size > 0 ? `it would change the live Ghidra, which needs ${[...flags].sort().join(" and ")}` : undefined;
}
