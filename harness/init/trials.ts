// Tries what was learned on the strict fake, before it is written down.

import type { Case } from "../../cases/format/case.ts";
import type { Contract } from "../../cases/format/contract.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Step } from "../../cases/format/step.ts";
import { CACHE, type Target } from "../../cases/format/target.ts";
import type { Mapping } from "../../cases/format/tool-map.ts";
import { CHECKS } from "../judge/checks/all.ts";
import { looksFailed } from "../judge/observe/result.ts";
import { MOST_SLOW_IN_A_ROW, RETRIES } from "../plan/each-tool.ts";
import { answeredCalls, connecting, subjectOf } from "./recorder.ts";
import { replyKindOf } from "./stubs.ts";
import type { SurveyRequest } from "./survey.ts";
import { isManaging } from "./survey.ts";

/** Plays each example on the strict fake. One that does not hold there is dropped, and each mapping learns its kind of reply. */
export async function confirmed(
  mappings: Mapping[],
  base: Target,
  contract: Contract,
  { options, trials }: SurveyRequest,
): Promise<Mapping[]> {
  const target = { ...base, tools: toolMapOf(mappings), bootstrap: mappings.map(({ tool }) => tool) };
  // A tool that sends nothing may have worked only on what another had left behind, so those go first.
  const examples = mappings
    .filter(({ tool, route }) => route ?? !isManaging({ name: tool }))
    .toSorted((a, b) => Number(a.route !== undefined) - Number(b.route !== undefined))
    .flatMap((mapping) => (mapping.examples ?? []).map((args) => ({ mapping, args })));
  const steps = examples.map(
    ({ mapping: { tool, route }, args }): Step => ({
      call: tool,
      route,
      args,
      expect: route ? { forwarded: true } : {},
    }),
  );
  const cases = steps.map(
    (step, index): Case => ({
      id: `init/${index}`,
      shared: true,
      ready: "initialized",
      steps: [step],
    }),
  );
  const { results, logs } = await trials.run(options, subjectOf(target, contract), [...connecting(base), ...cases]);
  const played = answeredCalls(logs[0] ?? [], cases);
  const holds = (index: number): boolean => {
    const { findings = [] } = results.cases.find(({ id }) => id === `init/${index}`) ?? {};
    return !findings.some(({ check }) => ["arguments", "success"].includes(CHECKS.get(check)?.disproves ?? ""));
  };
  const good = examples.flatMap((example, index) => {
    const seen = played[index]?.[0];
    const reply = contract.recordings.find(({ path }) => path === example.mapping.route)?.response ?? "";
    return seen && holds(index) ? { ...example, kind: replyKindOf(seen.result, reply) } : [];
  });
  return mappings.flatMap((mapping): Mapping[] => {
    const own = good.filter((each) => each.mapping === mapping);
    const reply = (["unchecked", "summarised", "rendered"] as const).find((kind) =>
      own.some((each) => each.kind === kind),
    );
    if (!mapping.route) return reply === "unchecked" ? [] : [mapping];
    return own.length > 0 ? [{ ...mapping, examples: own.map(({ args }) => args), ...(reply && { reply }) }] : [];
  });
}

/** The features that a run has to allow for: a cache of reads, and pauses before a failed write is sent again. */
export async function habitsOf(
  mappings: Mapping[],
  base: Target,
  contract: Contract,
  { options, trials }: SurveyRequest,
): Promise<string[]> {
  const operationOf = ({ route }: Mapping) => contract.routes.find(({ path }) => path === route);
  const callOf = ({ tool, route, examples }: Mapping): Step => ({ call: tool, route, args: examples?.[0], within: 2 });
  const caseOf = (id: string, steps: Step[]): Case => ({ id: `init/${id}`, shared: true, ready: "initialized", steps });
  const repeats = mappings
    .filter((mapping) => operationOf(mapping)?.effect === "read" && !isManaging({ name: mapping.tool }))
    .map((mapping, index) => caseOf(`${index}`, [callOf(mapping), callOf(mapping)]));
  // With few tools, a run can wait out the pauses one after another.
  const write = (mappings.length > MOST_SLOW_IN_A_ROW ? mappings : []).find(
    (mapping) => !mapping.also && operationOf(mapping)?.effect === "write" && operationOf(mapping)?.method !== "GET",
  );
  const failure = write ? [caseOf("failure", [{ ...callOf(write), replies: [{ status: 500, text: "broken" }] }])] : [];
  if (repeats.length + failure.length === 0) return [];

  const target = { ...base, tools: toolMapOf(mappings), bootstrap: mappings.map(({ tool }) => tool) };
  const cases = [...connecting(base), ...repeats, ...failure];
  const { logs } = await trials.run(options, subjectOf(target, contract), cases);
  const log = logs[0] ?? [];
  const caches = answeredCalls(log, repeats).some(
    ([first, again] = []) => first?.requests[0] && again?.requests.length === 0 && !looksFailed(again.result),
  );
  const retries = write && eventsOf(log, "request").filter(({ route }) => route === write.route).length > 1;
  return [...(retries ? [RETRIES] : []), ...(caches ? [CACHE] : [])];
}

export function toolMapOf(mappings: Mapping[]): NonNullable<Target["tools"]> {
  const tools = [...groupBy(mappings, ({ tool }) => tool)].map(([tool, own]) => {
    const [usual, ...or] = own.map(({ tool: _, ...mapping }) => mapping);
    return [tool, { ...usual, ...(or.length > 0 && { or }) }];
  });
  return Object.fromEntries(tools);
}
