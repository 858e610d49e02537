import type { Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf } from "../../cases/format/case-parts.ts";
import type { Target } from "../../cases/format/target.ts";
import { toolForRoute } from "../../cases/format/tool-map.ts";
import { counted, someOf } from "../../reports/plain-text.ts";
import { type CaseResult, notRun } from "../../reports/results.ts";
import { unmappedTools } from "./catalog.ts";
import { type CaseContext, exchangesOf } from "./context.ts";
import { calledTool, type Exchanges } from "./exchanges.ts";

/** The server's tools that a log shows it listing, and those that were called. */
export interface ToolUse {
  listed: string[];
  called: string[];
}

/** Leaves out the tools for routes that the case made up, which are no part of the server. */
export function toolUse(target: Target, setup: Case, { byLine }: Exchanges): ToolUse {
  const withMethod = (method: string) =>
    [...byLine.values()].filter(({ request }) => request.message.method === method);
  const lists = withMethod("tools/list").map(({ tools }) => tools);
  const added = backendsOf(setup).flatMap(([, backend]) => backendRoutes([], backend));
  const madeUp = new Set(lists.flatMap((tools) => added.map((route) => toolForRoute(target, route, tools))));
  const listed = new Set(lists.flat().map(({ name }) => name));
  return {
    listed: [...listed].filter((name) => !madeUp.has(name)),
    called: [...new Set(withMethod("tools/call").map(calledTool))],
  };
}

/** The verdict on a case that asks whether every listed tool is reached, if some are not. */
export function toolsLeftOut(context: CaseContext): Partial<CaseResult> | undefined {
  const untestedTools = context.testCase.steps.flatMap((step, index) => {
    const calledByName = step.expect?.tools?.calledByName;
    return calledByName
      ? unmappedTools(context, calledByName, exchangesOf(context, step, index).at(-1)?.tools ?? [])
      : [];
  });
  if (untestedTools.length === 0) return undefined;
  const reason =
    `nothing maps ${counted(untestedTools.length, "listed tool")} to a route, so no case calls ${someOf(untestedTools)}. ` +
    (context.backend.isGeneral ? 'Run "ghidra-harness init" to learn what each sends, or pin it' : "Pin each") +
    ' under "tools" in the target, or call it in a case of your own';
  return { ...notRun("harness", reason), untestedTools };
}

export function toolCoverage(uses: readonly ToolUse[]): { listed: number; called: number; uncalled: string[] } {
  const called = new Set(uses.flatMap((use) => use.called));
  const listed = [...new Set(uses.flatMap((use) => use.listed))];
  const uncalled = listed.filter((name) => !called.has(name)).sort();
  return { listed: listed.length, called: listed.length - uncalled.length, uncalled };
}
