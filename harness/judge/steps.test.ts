import { expect, test } from "vitest";
import { pairExchanges } from "./exchanges.ts";
import { toFindings } from "./finding.ts";
import { judgeStep } from "./steps.ts";

function findingsOf(step, ...logged) {
  const events = logged.map((event, index) => ({ seq: index + 1, ...event }));
  const timeline = { events, steps: [events] };
  const context = { testCase: { steps: [step] }, target: {}, timeline, exchanges: pairExchanges(events) };
  return toFindings([...judgeStep(context, step, 0)]).map(({ check, level }) => `${level} ${check}`);
}

test("a step that waits for a notification is held to the requests that it expects", () => {
  const notice = { kind: "mcp", from: "server", message: { method: "ready" } };
  expect(findingsOf({ notified: "ready" }, notice)).toEqual([]);
  const step = { notified: "ready", expect: { requests: [{ route: "/save_program" }] } };
  expect(findingsOf(step, notice)).toEqual(["must request.arrives"]);
});

test("hanging up on an upgrade is a warning only where a refusal is expected", () => {
  const hangUp = { kind: "http", connection: "raw", requestHeaders: {}, headers: {}, error: "socket hang up" };
  const judged = (http) => findingsOf({ http: { upgrade: true }, expect: { http } }, hangUp);
  expect(judged({ accepted: false })).toEqual(["should http.status"]);
  expect(judged({ status: [401] })).toEqual(["should http.status"]);
  expect(judged({ status: [101] })).toEqual(["must http.status"]);
});
