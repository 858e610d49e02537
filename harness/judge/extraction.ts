import { valueAt, withExtracted } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import { answersIn, type CaseContext } from "./context.ts";
import { type Observation, showWhole } from "./finding.ts";
import { unmetRequirement } from "./step-result.ts";
import { jsonOf, type ToolResult } from "./tool-result.ts";

/** Each value that a step extracts and its result has. The runner and the judge both read a result this way. */
export function extractedFrom({ extract }: Step, result: ToolResult | undefined): [string, unknown][] {
  if (!extract || !result) return [];
  const root = jsonOf(result);
  const values = Object.entries(extract).map(([name, path]): [string, unknown] => [name, valueAt(root, path)]);
  return values.filter(([, value]) => value !== undefined);
}

/** The case as it was sent: each placeholder is filled from the logged response that it was taken from. */
export function asSent(context: CaseContext): CaseContext {
  const values = new Map<string, unknown>();
  const steps = context.testCase.steps.map((written, index) => {
    const step = withExtracted(written, values);
    const result = step.extract && answersIn(context, step, index).at(-1)?.result;
    for (const [name, value] of extractedFrom(step, result)) values.set(name, value);
    return step;
  });
  return { ...context, testCase: { ...context.testCase, steps } };
}

export function* judgeExtraction(context: CaseContext, step: Step, index: number): Generator<Observation> {
  const answer = step.extract && answersIn(context, step, index).at(-1);
  if (!answer || unmetRequirement(step, answer.result)) return;
  const found = new Map(extractedFrom(step, answer.result));
  const cited = {
    received: showWhole(answer.result.text),
    events: [answer.exchange.request, answer.exchange.response],
  };
  for (const [name, path] of Object.entries(step.extract ?? {})) {
    if (!found.has(name)) yield { check: "result.content", expected: `JSON with a value at ${path}`, ...cited };
  }
}

/** Why the case ended early, if the server or its program lacks what a step requires. */
export function reasonToSkip(context: CaseContext): string | undefined {
  const reasons = context.testCase.steps.map((step, index) => {
    const answer = step.requires && answersIn(context, step, index).at(-1);
    return answer && unmetRequirement(step, answer.result);
  });
  return reasons.find(Boolean);
}
