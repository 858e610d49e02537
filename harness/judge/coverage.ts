import type { Case } from "../../cases/format/case.ts";
import { backendRoutes, backendsOf } from "../../cases/format/case-parts.ts";
import type { Target } from "../../cases/format/target.ts";
import { toolForRoute } from "../../cases/format/tool-map.ts";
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

export function toolCoverage(uses: readonly ToolUse[]): { listed: number; called: number; uncalled: string[] } {
  const called = new Set(uses.flatMap((use) => use.called));
  const listed = [...new Set(uses.flatMap((use) => use.listed))];
  const uncalled = listed.filter((name) => !called.has(name)).sort();
  return { listed: listed.length, called: listed.length - uncalled.length, uncalled };
}
