import type { JsonRpcMessage } from "../../cases/format/log.ts";
import { valueAt, withExtracted } from "../../cases/format/placeholders.ts";
import type { Step } from "../../cases/format/step.ts";
import type { Exchange } from "./exchanges.ts";
import { type Sighting, show } from "./finding.ts";
import { exchangesIn, type Scene } from "./scene.ts";
import { jsonOf, readToolResult } from "./tool-result.ts";

/** Each value that a step extracts and its response has. The runner and the judge both read a response this way. */
export function extractedFrom({ call, extract }: Step, response: JsonRpcMessage | undefined): [string, unknown][] {
  if (!extract || !response) return [];
  const root = call ? jsonOf(readToolResult(response)) : response.result;
  const values = Object.entries(extract).map(([name, path]): [string, unknown] => [name, valueAt(root, path)]);
  return values.filter(([, value]) => value !== undefined);
}

/** The case as it was sent: each placeholder is filled from the logged response that it was taken from. */
export function asSent(scene: Scene): Scene {
  const values = new Map<string, unknown>();
  const steps = scene.testCase.steps.map((written, index) => {
    const step = withExtracted(written, values);
    const response = exchangeAt(scene, step, index)?.response;
    for (const [name, value] of extractedFrom(step, response?.message)) values.set(name, value);
    return step;
  });
  return { ...scene, testCase: { ...scene.testCase, steps } };
}

export function* judgeExtraction(scene: Scene, step: Step, index: number): Generator<Sighting> {
  const { request, response } = exchangeAt(scene, step, index) ?? {};
  if (!response) return;
  const found = new Map(extractedFrom(step, response.message));
  for (const [name, path] of Object.entries(step.extract ?? {})) {
    if (found.has(name)) continue;
    const { result, error } = response.message;
    const received = show(step.call ? readToolResult(response.message).text : (result ?? error));
    yield { check: "result.content", expected: `JSON with a value at ${path}`, received, events: [request, response] };
  }
}

function exchangeAt(scene: Scene, { rpc, extract }: Step, index: number): Exchange | undefined {
  return extract && exchangesIn(scene, scene.timeline.steps[index] ?? [], rpc ?? "tools/call").at(-1);
}
