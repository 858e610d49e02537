import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { isRoute } from "../../cases/format/probe.ts";
import { toolForRoute } from "../../cases/format/tool-map.ts";
import { counted } from "../plain-text.ts";
import { type CaseResult, describeCoverage, type Proof, type Results } from "../results.ts";
import type { CaseView, Coverage, ToolView } from "./page-data.ts";
import { bySeverity, statusOf } from "./severity.ts";

/** Returns a function that gives the tools which a case's plan names, since it may have failed before it called them. */
export function plannedTools({ sessions, target }: Manifest, { tools }: Results): (result: CaseResult) => string[] {
  const toolOf = (call: string) => (isRoute(call) ? toolForRoute(target, { path: call }, []) : call);
  const listed = new Set(tools?.byTool?.map(({ name }) => name));
  const planned = new Map<string, string[]>();
  for (const session of sessions) {
    for (const { id, call, tool, via } of session.probe?.turns.flat() ?? []) {
      if (!id) continue;
      planned.set(id, [call]);
      // A probe counts toward no coverage, so the results may list no tool.
      if (!tool && via !== "shell") listed.add(toolOf(call));
    }
    for (const { id, steps, backends = {} } of session.probe ? [] : session.cases) {
      const scripted = Object.values(backends).flatMap(({ replies = {} }) => Object.keys(replies));
      planned.set(id, [...steps.flatMap(({ call, route }) => call ?? route ?? []), ...scripted]);
    }
  }
  // A case that was never planned has only its id to say what it is about.
  return ({ id }) =>
    (planned.get(id) ?? [id.slice(id.lastIndexOf("/")).replace(/@.*/, "")])
      .map(toolOf)
      .filter((name) => listed.has(name));
}

/** `disproves` gives, by check, what its finding shows not to hold for a tool. */
export function coverageOf(
  results: Results,
  views: CaseView[],
  disproves: (check: string) => Proof | undefined,
): Coverage | undefined {
  const text = describeCoverage(results);
  if (!text) return undefined;
  const { listed = 0, called = 0, uncalled = [], byTool = [] } = results.tools ?? {};
  const idle = new Set(uncalled);
  const uses = groupBy(
    views.flatMap(({ tools }) => tools),
    (tool) => tool,
  );
  const faults = results.cases.flatMap(({ id, findings }) =>
    findings.flatMap((finding) => {
      const proof = finding.level === "must" ? disproves(finding.check) : undefined;
      return finding.tools.map((tool) => ({ tool, id, proof, status: statusOf(finding) }));
    }),
  );
  const faultsOf = groupBy(faults.sort(bySeverity), ({ tool }) => tool);
  const tools = byTool.map(({ name, shown }): ToolView => {
    const own = faultsOf.get(name);
    const against = (own ?? []).flatMap(({ proof, id, status }) =>
      proof && !shown.includes(proof) ? [[proof, { id, tone: status }]] : [],
    );
    return {
      name,
      called: !idle.has(name),
      shown,
      // Of two entries the later stands, and it has to be the worse.
      disproved: Object.fromEntries(against.reverse()),
      cases: uses.get(name)?.length ?? 0,
      faults: own && { cases: new Set(own.map(({ id }) => id)).size, tone: own[0].status },
    };
  });
  const fails = ({ faults }: ToolView) => Number(faults?.tone === "fail");
  // A narrow run calls few tools, and they are what its reader looks for.
  const isIdle = ({ called }: ToolView) => Number(!called && idle.size > listed / 2);
  return {
    brief: listed > 0 ? `${called.toLocaleString("en-US")} of ${counted(listed, "tool")} called` : "",
    text,
    tools: tools.sort((a, b) => fails(b) - fails(a) || isIdle(a) - isIdle(b) || a.shown.length - b.shown.length),
  };
}
