import type { Case } from "../../cases/format/case.ts";
import { backendsOf, expectedRoutes, withScriptOpened } from "../../cases/format/case-parts.ts";
import type { CatalogRule } from "../../cases/format/expectation.ts";
import type { Step } from "../../cases/format/step.ts";
import { type BackendKind, backendOf, hasBackend, type Target } from "../../cases/format/target.ts";
import { suiteOf } from "../../reports/results.ts";
import { DIALECTS, dialectOf } from "../dialects/dialects.ts";
import { SUITES } from "./suites.ts";

/** These hold the tools against the plugin's schema. With no schema they could not fail. */
const RULES_ON_ROUTES: readonly CatalogRule[] = ["routes", "parameters", "dry-run"];

export function backendMisfit(testCase: Case, target: Target): string | undefined {
  const dialect = dialectOf(target);
  const needs = (what: string): string => `it needs ${what}, and the target ${target.name} has ${dialect.title}`;
  const wanted = DIALECTS[writtenFor(testCase, target)];
  if (wanted !== dialect && needsBackend(testCase)) return needs(wanted.title);
  if (!dialect.hasBinary && testCase.steps.some(({ inspect }) => inspect === "binary"))
    return needs("a binary to open");
  return undefined;
}

export function fakeMisfit(testCase: Case, target: Target): string | undefined {
  const dialect = dialectOf(target);
  const lacking = dialect.lacks(testCase);
  return lacking && `it uses ${lacking}, which the fake of ${dialect.title} does not have. Write the case without it`;
}

/** A user's own suite is taken to be for the backend that it is run on. */
function writtenFor({ id }: Case, target: Target): BackendKind {
  const suite = Object.hasOwn(SUITES, suiteOf(id)) ? SUITES[suiteOf(id)] : undefined;
  return !suite && hasBackend(target) ? backendOf(target) : (suite?.backend ?? "ghidra-mcp");
}

function needsBackend(testCase: Case): boolean {
  const backends = backendsOf(testCase).map(([, { server: _profile, ...setup }]) => setup);
  return (
    backends.length > 1 ||
    backends.some((setup) => Object.keys(setup).length > 0) ||
    expectedRoutes(testCase).length > 0 ||
    testCase.agent?.killServerAt !== undefined ||
    testCase.steps.flatMap(withScriptOpened).some(stepNeedsBackend)
  );
}

function stepNeedsBackend({ call = "", route, replies, start, stop, release, expect = {} }: Step): boolean {
  const { include = [], exclude = [], rules = [], calledByName } = expect.tools ?? {};
  return (
    [
      route,
      replies,
      start,
      stop,
      release,
      expect.forwarded,
      expect.orRefused,
      expect.result?.intact,
      calledByName,
    ].some(Boolean) ||
    [call, ...include, ...exclude].some((name) => name.startsWith("/")) ||
    rules.some((rule) => RULES_ON_ROUTES.includes(rule))
  );
}
