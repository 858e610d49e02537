// What a run has shown of each tool. A tool that no call has shown to work keeps the run from passing.

import type { Claim } from "../../../cases/format/answers.ts";
import type { Case } from "../../../cases/format/case.ts";
import { backendRoutes, backendsOf } from "../../../cases/format/case-parts.ts";
import { sameJson } from "../../../cases/format/io/json.ts";
import { groupBy } from "../../../cases/format/io/lists.ts";
import { eventsOf } from "../../../cases/format/log.ts";
import type { Manifest } from "../../../cases/format/manifest.ts";
import { ROW_MARK } from "../../../cases/format/reply.ts";
import { hasBackend } from "../../../cases/format/target.ts";
import { mappingsOn, toolForRoute } from "../../../cases/format/tool-map.ts";
import { counted, someOf } from "../../../reports/plain-text.ts";
import {
  type CaseResult,
  EVERY_TOOL,
  notRun,
  PROOFS,
  type Proof,
  type Results,
  type Verdict,
} from "../../../reports/results.ts";
import { CHECKS, isOfSetup } from "../checks/all.ts";
import { hasToFail, replyTo, successfulReply } from "../checks/results.ts";
import { callsIn, hasFailed } from "../observe/calls.ts";
import type { ObservedCase } from "../observe/case.ts";
import { apartFrom, looksFailed, mayHaveFailed } from "../observe/result.ts";
import type { Setting, StepCall } from "../observe/steps.ts";

/** What one session showed of the server's tools. */
export interface ToolUse {
  /** The length of each list that it gave. */
  lists: number[];
  listed: string[];
  called: string[];
  shown: { tool: string; proof: Proof }[];
}

/** When a call puts each thing to the test. A finding on the tool takes that back. */
const TESTED_BY: Record<Proof, (call: StepCall) => unknown> = {
  success(call) {
    const { result, step, own } = call;
    const { status = 200, text = "" } = replyTo(call) ?? {};
    const wasServed = step.route === undefined || (status < 300 && own.some((request) => !hasFailed(request)));
    return wasServed && result && !mayHaveFailed(apartFrom(result, [text]));
  },
  arguments: ({ expect, own }) => expect.forwarded && own.length > 0,
  failure: (call) => call.own.some(hasFailed) && hasToFail(call),
  whole(call) {
    const reply = call.expect.result?.intact && replyTo(call);
    const lastRow = reply && call.mapping?.reply === "rendered" && reply.text.match(ROW_MARK)?.at(-1);
    return reply && (lastRow ? call.result?.text.includes(lastRow) : (call.mapping?.reply ?? "whole") === "whole");
  },
  once: ({ expect, own }) => expect.forwarded && own.length > 0,
};

const TESTED_BY_RULE: Partial<Record<Claim["rule"], Proof>> = {
  "answer.true": "whole",
  "answer.refuses": "failure",
  "write.read-back": "arguments",
};

/** Leaves out the tools for routes that the case made up, which are no part of the server. */
export function toolUse({ target, log }: Setting, setup: Case, cases: ObservedCase[]): ToolUse {
  const lists = callsIn(log, "tools/list").flatMap(({ answer, tools }) => (answer ? [tools] : []));
  const added = backendsOf(setup).flatMap(([, backend]) => backendRoutes([], backend));
  const madeUp = new Set(lists.flatMap((tools) => added.map((route) => toolForRoute(target, route, tools))));
  // Under a prefix of the case's choosing, they are the same tools as ever.
  const isRenamed = setup.steps.some(({ expect }) => expect?.tools?.prefix !== undefined);
  const ofSteps = cases.flatMap(({ calls }) => calls);
  const judged = new Set(ofSteps.map(({ asked }) => asked));
  const all = callsIn(log, "tools/call");
  const others = all.filter(({ asked, result }) => !judged.has(asked) && result && !mayHaveFailed(result));
  return {
    lists: lists.map(({ length }) => length),
    listed: [...new Set((isRenamed ? [] : lists.flat()).map(({ name }) => name))].filter((name) => !madeUp.has(name)),
    called: [...new Set(all.map(({ tool }) => tool))],
    shown: [
      ...ofSteps.flatMap((call) =>
        PROOFS.flatMap((proof) => (TESTED_BY[proof](call) ? { tool: call.tool, proof } : [])),
      ),
      ...cases.flatMap(({ events }) =>
        eventsOf(events, "claim").flatMap((claim) =>
          claim.level || !TESTED_BY_RULE[claim.rule]
            ? []
            : { tool: claim.tool, proof: TESTED_BY_RULE[claim.rule] as Proof },
        ),
      ),
      ...others.map(({ tool }) => ({ tool, proof: "success" as const })),
    ],
  };
}

export function toolCoverage(
  uses: readonly ToolUse[],
  results: readonly CaseResult[],
): Required<NonNullable<Results["tools"]>> {
  const called = new Set(uses.flatMap((use) => use.called));
  const listed = [...new Set(uses.flatMap((use) => use.listed))].sort();
  const tested = new Set(uses.flatMap((use) => use.shown).map(({ tool, proof }) => `${proof} ${tool}`));
  const failures = results.flatMap(({ findings }) => findings).filter(({ level }) => level === "must");
  const disproved = new Set(
    failures.flatMap(({ check, tools }) => tools.map((tool) => `${CHECKS.get(check)?.disproves} ${tool}`)),
  );
  // One call that works shows that the tool can, however many others fail.
  const holds = (name: string, proof: Proof): boolean =>
    tested.has(`${proof} ${name}`) && (proof === "success" || !disproved.has(`${proof} ${name}`));
  const byTool = listed.map((name) => ({ name, shown: PROOFS.filter((proof) => holds(name, proof)) }));
  const counts = PROOFS.map((proof) => [proof, byTool.filter(({ shown }) => shown.includes(proof)).length]);
  const uncalled = listed.filter((name) => !called.has(name));
  const shown = Object.fromEntries(counts);
  return { listed: listed.length, called: listed.length - uncalled.length, uncalled, shown, byTool };
}

/** A run of some suites cannot call every tool, but it can tell that no case at all would call one. */
export function withUnmappedTools(verdict: Verdict, { steps, target, routes }: ObservedCase): Verdict {
  const { step, calls = [] } = steps.find((each) => each.step.expect?.tools?.calledByName) ?? {};
  const { tools = [] } = calls.at(-1) ?? {};
  const served = step ? routes.filter(({ catalog_only }) => !catalog_only) : [];
  const byPath = new Map(served.map((route) => [route.path, route]));
  const mapped = mappingsOn(target, served).map(({ tool, route = "", isDerived }) =>
    isDerived ? toolForRoute(target, byPath.get(route) ?? { path: route }, tools) : tool,
  );
  const reached = new Set([...mapped, ...(step?.expect?.tools?.calledByName ?? [])]);
  const untestedTools = [...new Set(tools.map(({ name }) => name))].filter((name) => !reached.has(name)).sort();
  if (untestedTools.length === 0 || verdict.status !== "pass") return verdict;
  const reason =
    `nothing maps ${counted(untestedTools.length, "listed tool")} to a route, so no case calls ${someOf(untestedTools)}. ` +
    'Run "ghidra-harness init" to learn what each sends, map it under "tools" in the target, or call it in a case of your own';
  return { ...verdict, ...notRun("harness", reason), untestedTools };
}

/** A tool that also fails when the plugin serves it has not shown that it reports the plugin's failure. */
export function withAlwaysFailingTools(verdict: Verdict, { calls }: ObservedCase): Verdict {
  const untestedTools = [...groupBy(calls, ({ tool }) => tool)].flatMap(([tool, own]) => {
    const controls = own.flatMap((call) => {
      // Any other script may be one that a tool rightly refuses.
      const reply = sameJson(call.step.replies, [{}]) ? successfulReply(call) : undefined;
      return reply === undefined || !call.result ? [] : apartFrom(call.result, [reply]);
    });
    return own.some(TESTED_BY.failure) && controls.length > 0 && controls.every(looksFailed) ? tool : [];
  });
  if (untestedTools.length === 0 || verdict.status !== "pass") return verdict;
  const reason =
    `${someOf(untestedTools)} also fails when the plugin succeeds, so its errors prove nothing. ` +
    "Mend it, or give its route a real reply as an example in the contract";
  return { ...verdict, ...notRun("harness", reason), untestedTools };
}

/** A narrower run than the default knows only that the tools which the baseline names are still not shown to work. */
export function withUnshownTools(
  results: CaseResult[],
  { byTool = [] }: NonNullable<Results["tools"]>,
  manifest: Manifest,
): CaseResult[] {
  const { coversTools, shard, baseline, target } = manifest;
  const isWhole =
    coversTools && !shard && byTool.length > 0 && !results.some(({ findings }) => findings.some(isOfSetup));
  const title = "Each listed tool is called with success";
  const planned = results.find(({ id }) => id === EVERY_TOOL);
  const own: CaseResult | undefined =
    planned ?? (isWhole ? { id: EVERY_TOOL, title, status: "pass", findings: [], log: null } : undefined);
  if (!own || own.status === "inconclusive") return results;

  const accepted = baseline?.untested?.flatMap((gap) => (gap.case === EVERY_TOOL ? (gap.tools ?? []) : [])) ?? [];
  const unshown = byTool
    .flatMap(({ name, shown }) => (shown.includes("success") ? [] : name))
    .filter((name) => (isWhole || accepted.includes(name)) && !own.untestedTools?.includes(name));
  const remedy = hasBackend(target)
    ? "Mend each, or give it a call that works, as an example in the target or in a case of your own"
    : target.answers
      ? 'Give each a call that works under "answers" in the target'
      : `Call them in cases of your own under the target's suiteFolders, or ask for the protocol's checks alone with --suite`;
  const gap = `no call showed ${counted(unshown.length, "listed tool")} to work: ${someOf(unshown)}. ${remedy}`;
  const untested = notRun("harness", [own.untestedTools && own.reason, gap].filter(Boolean).join(". Also, "));
  const untestedTools = [...(own.untestedTools ?? []), ...unshown].sort();
  const result =
    unshown.length === 0
      ? own
      : { ...own, ...(own.status === "fail" ? { reason: untested.reason } : untested), untestedTools };
  return planned ? results.with(results.indexOf(planned), result) : [...results, result];
}
