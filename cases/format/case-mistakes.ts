import type { Case } from "./case.ts";
import { backendsOf, scriptedReplies } from "./case-parts.ts";
import type { TrafficExpectation } from "./expectation.ts";
import type { ValuePath } from "./io/validate.ts";
import { BINARY, PROGRAM, placeholdersIn } from "./placeholders.ts";
import { type Step, usageOf } from "./step.ts";
import { isWebSocket } from "./vocabulary.ts";

interface Mistake {
  path: ValuePath;
  message: string;
}

/** What the JSON Schema cannot say: names that refer to nothing, and expectations that could never be tested. */
export function* mistakesIn(testCase: Case): Generator<Mistake> {
  if (
    !testCase.expect &&
    !testCase.steps.some(
      (step) => step.expect ?? step.until ?? step.notified ?? step.rpc ?? step.survey ?? step.script ?? step.inspect,
    )
  ) {
    yield { path: [], message: `${testCase.id} expects nothing, so it could never fail. Add "expect"` };
  }
  for (const message of agentMistakesIn(testCase)) yield { path: [], message };
  if (testCase.ready === "listening" && !testCase.steps.every(({ http }) => http)) {
    yield { path: ["ready"], message: 'a server that only listens has no session, so each step has to be "http"' };
  }
  if (testCase.opening && (testCase.ready === "listening" || testCase.steps[0]?.script)) {
    yield {
      path: ["opening"],
      message: '"opening" is for the harness\'s own client. Remove "ready: listening" or the script',
    };
  }
  const backends = backendsOf(testCase);
  for (const [index, [name, { replaces }]] of backends.entries()) {
    if (replaces !== undefined && !backends.slice(0, index).some(([earlier]) => earlier === replaces)) {
      yield { path: ["backends", name], message: `"${replaces}" is no earlier backend. Declare it above this one` };
    }
  }
  for (const message of trafficMistakes(testCase.expect, testCase)) yield { path: ["expect"], message };
  for (const [index, step] of testCase.steps.entries()) {
    const mistakes = [...stepMistakes(step, index, testCase), ...trafficMistakes(step.expect, testCase)];
    for (const message of mistakes) yield { path: ["steps", index], message };
  }
}

function* idleKeys(step: Step): Generator<string> {
  const { action, keys, expectations } = usageOf(step);
  const idle = [
    ...Object.keys(step).filter((key) => key !== "expect" && !keys.includes(key)),
    ...Object.keys(step.expect ?? {}).filter((key) => !expectations.includes(key)),
  ];
  for (const key of idle) yield `"${key}" does nothing in this "${action}" step. Remove it, or move it to another`;
}

function* stepMistakes(step: Step, index: number, testCase: Case): Generator<string> {
  const { expect = {} } = step;
  yield* idleKeys(step);
  for (const [pattern = ""] of expect.result?.snapshot?.masks ?? []) {
    try {
      new RegExp(pattern);
    } catch (error) {
      yield `${(error as Error).message}. Fix the mask`;
    }
  }
  const inexact = step.exact?.find((name) => !/^-?(0|[1-9]\d*)$/.test(String(step.args?.[name])));
  if (inexact !== undefined) yield `"exact" names ${inexact}, which is no integer among "args". Write its digits there`;
  if (step.close === "streams" && testCase.transports?.join() !== "http") {
    yield 'closing streams needs "transports: [http]". Add it';
  }
  if (expect.pages && !step.pages) yield '"pages" is expected of a step that asks for one page. Give the step "pages"';
  if (step.pages && (step.background ?? expect.forwarded ?? step.extract)) {
    yield '"pages" makes several calls, so it excludes "background", "forwarded" and "extract". Remove one';
  }
  if (step.either !== undefined && !testCase.steps.some((other) => other !== step && other.either === step.either)) {
    yield `no other step has "either: ${step.either}", so it does nothing. Give it to the alternative too`;
  }
  if (expect.orRefused && Object.keys(expect).length === 1) yield '"orRefused" alone expects nothing. Add "forwarded"';
  if ((step.until === "request" || step.until === "hangup") && !step.route) yield 'this wait needs a "route". Add it';
  if (step.close === "stdin" && testCase.transports?.join() !== "stdio") {
    yield 'closing stdin needs "transports: [stdio]". Add it';
  }
  yield* transportMistakes(step, testCase);

  const call = step.await ?? step.cancel;
  if (call !== undefined && !testCase.steps.slice(0, index).some(({ background }) => background === call)) {
    yield `no earlier call is named "${call}". Give one "background: ${call}"`;
  }
  if (step.release !== undefined && !scriptedReplies(testCase).some(({ hold }) => hold === step.release)) {
    yield `no reply is held as "${step.release}". Give one "hold: ${step.release}"`;
  }
  yield* backendMistakes(step.start ?? step.stop, testCase);
  yield* extractionMistakes(step, index, testCase);
}

function* transportMistakes(step: Step, { transports = ["stdio"] }: Case): Generator<string> {
  const { http, client, over, send, close, rpc } = step;
  const used = over ? [over] : transports;
  const needs = (wanted: string): string =>
    `this step needs a ${wanted} server. Give the case "transports: [${wanted}]"`;
  if ((http ?? client ?? over) && [...transports, ...used].includes("stdio")) {
    yield 'this step needs an HTTP server. Give the case "transports: [http]"';
  } else if (http && used.some((transport) => (http.upgrade ? transport !== "ws" : isWebSocket(transport)))) {
    yield needs(http.upgrade ? "ws" : "stateless");
  }
  if ([http?.send, http?.json, http?.text, http?.upgrade].filter((body) => body !== undefined).length > 1) {
    yield '"send", "json", "text" and "upgrade" exclude each other. Keep one';
  }
  const takesText = used.every((transport) => transport === "stdio" || isWebSocket(transport));
  if ((send !== undefined && !takesText) || (close === "connection" && !used.every(isWebSocket))) yield needs("ws");
  if (rpc === "tools/list" && used.some(isWebSocket)) yield 'a WebSocket has no tools to list. Add "over: stateless"';
}

function* extractionMistakes(step: Step, index: number, { steps }: Case): Generator<string> {
  const hasOneResult = step.call ? step.background === undefined : step.rpc && step.rpc !== "tools/list";
  if (step.requires && (!hasOneResult || step.pages)) {
    yield '"requires" belongs to a "call" or "rpc" step with one result. Move it there';
  }
  // In a case that extracts nothing, a placeholder is plain text.
  if (!steps.some(({ extract }) => extract)) return;
  if (step.extract && !hasOneResult) yield '"extract" belongs to a "call" or "rpc" step with one result. Move it there';
  for (const name of Object.keys(step.extract ?? {})) {
    if (!/^\w+$/.test(name)) yield `"${name}" cannot be a placeholder. Use only letters, digits and _`;
  }
  const earlier = steps.slice(0, index).flatMap(({ extract = {} }) => Object.keys(extract));
  earlier.push(BINARY, PROGRAM);
  for (const name of step.http ? [] : placeholdersIn(step)) {
    if (!earlier.includes(name)) yield `no earlier step extracts "${name}". Give one "extract: { ${name}: PATH }"`;
  }
}

function* trafficMistakes(expectation: TrafficExpectation | undefined, testCase: Case): Generator<string> {
  for (const { backend, times, atMost, ifAny } of expectation?.requests ?? []) {
    if (times !== undefined && atMost !== undefined) yield '"times" and "atMost" exclude each other. Keep one';
    if (ifAny && (times ?? atMost) !== undefined) yield '"ifAny" takes any number of requests. Remove the count';
    yield* backendMistakes(backend, testCase);
  }
}

function* backendMistakes(name: string | undefined, testCase: Case): Generator<string> {
  const names = backendsOf(testCase).map(([declared]) => declared);
  if (name !== undefined && !names.includes(name))
    yield `no backend is named "${name}". Use one of: ${names.join(", ")}`;
}

/** What a case with a script, or with an agent, cannot also have. */
function* agentMistakesIn({ agent, steps, expect, shared, transports }: Case): Generator<string> {
  const [{ script, within: _, ...others } = {}] = steps;
  if (!steps.some((step) => step.script)) {
    if (agent) yield '"agent" needs a script to play. Give the case one "script" step';
    return;
  }
  if (!script || steps.length > 1) yield "an agent plays the whole case, so its script must be the only step";
  for (const key of Object.keys(others))
    yield `"${key}" does not belong to a "script" step. Move it to the case or a call`;
  if (shared) yield 'an agent starts its own server, so the case cannot be "shared"';
  if (transports?.includes("sse")) yield "agents run on stdio and http. Remove sse";
  if (expect?.listChanged !== undefined) yield '"listChanged" is not judged for an agent. Remove it';
  if (expect?.never || expect?.requests?.some(({ times }) => times === 0)) {
    yield "a call that an agent did not make proves nothing without a control run. Expect only calls that arrive";
  }
}
