import type { Case } from "../../cases/format/case.ts";
import { backendsOf, expectedRoutes, withScriptOpened } from "../../cases/format/case-parts.ts";
import type { CatalogRule } from "../../cases/format/expectation.ts";
import type { Step } from "../../cases/format/step.ts";
import { hasBackend, type Target } from "../../cases/format/target.ts";

/** These hold the tools against the plugin's schema. With no schema they could not fail. */
const RULES_ON_ROUTES: readonly CatalogRule[] = ["routes", "parameters", "dry-run"];

export function backendMisfit(testCase: Case, target: Target): string | undefined {
  if (hasBackend(target) || !needsPlugin(testCase)) return undefined;
  return `it needs the ghidra-mcp plugin, and the target ${target.name} has no backend`;
}

function needsPlugin(testCase: Case): boolean {
  const backends = backendsOf(testCase).map(([, { server: _profile, ...setup }]) => setup);
  return (
    backends.length > 1 ||
    backends.some((setup) => Object.keys(setup).length > 0) ||
    expectedRoutes(testCase).length > 0 ||
    testCase.agent?.killServerAt !== undefined ||
    testCase.steps.flatMap(withScriptOpened).some(stepNeedsPlugin)
  );
}

function stepNeedsPlugin({ call = "", route, replies, start, stop, release, expect = {} }: Step): boolean {
  const { include = [], exclude = [], rules = [] } = expect.tools ?? {};
  return (
    [route, replies, start, stop, release, expect.forwarded, expect.orRefused, expect.result?.intact].some(Boolean) ||
    [call, ...include, ...exclude].some((name) => name.startsWith("/")) ||
    rules.some((rule) => RULES_ON_ROUTES.includes(rule))
  );
}
