// Builds the log of one case by hand, and judges it.

import { loadTarget } from "../../cases/format/load-target.ts";
import { ghidraMcp } from "../../fake-ghidra/ghidra-mcp/backend.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { shown } from "../e2e/shown.testkit.ts";
import { judgeSession } from "./session.ts";

export const MANIFEST = { target: loadTarget("ghidra-mcp"), contract: loadContract(), isolation: "unshare" };
export const CONNECTION = { process: 1, connection: "main" };

let serial = 0;

export const mcp = (from, message) => ({ kind: "mcp", ...CONNECTION, from, message: { jsonrpc: "2.0", ...message } });

/** With no `result`, it stays unanswered. */
export function rpc(method, params, result, between = []) {
  const id = ++serial;
  return [mcp("client", { id, method, params }), ...between, ...(result ? [mcp("server", { id, result })] : [])];
}

export const list = (...tools) => rpc("tools/list", {}, { tools: tools.map((name) => ({ name })) });

/** `result` is a text, or a whole result. */
export function call(name, args, result, between = []) {
  const whole = typeof result === "string" ? { content: [{ type: "text", text: result }] } : result;
  return rpc("tools/call", { name, arguments: args }, whole, between);
}

/** A request on a route of the contract, and its reply. */
export function plugin(route, values, text, reply = {}) {
  const at = { backend: "main", request: ++serial };
  const { method, effect } = MANIFEST.contract.routes.find(({ path }) => path === route);
  const sent = method === "GET" ? { query: values, body: {} } : { query: {}, body: values };
  return [
    { kind: "request", ...at, route, url: route, method, effect, ...sent, violations: [] },
    { kind: "reply", ...at, status: 200, text, ...reply },
  ];
}

/** `logged` has the events of each step. The server has listed each tool that is called. */
export function judgeSteps(written, logged, { manifest, agent, before } = {}) {
  const testCase = { id: "mine/one", ...written };
  const called = logged.flat().flatMap(({ message }) => (message?.method === "tools/call" ? message.params.name : []));
  const log = [
    ...(before ?? list(...called)),
    { kind: "case", id: testCase.id },
    ...logged.flatMap((events, index) => [{ kind: "step", index }, ...events]),
    { kind: "case-end", id: testCase.id },
    { kind: "end" },
  ];
  const events = log.map((event, index) => ({ ...event, seq: index + 1, ms: index }));
  const session = { name: "1-a", transport: "stdio", cases: [testCase] };
  return judgeSession({ ...MANIFEST, ...manifest }, session, { log: "", events, stderr: "", agent }, ghidraMcp);
}

export function judgeLog(...given) {
  const [result] = judgeSteps(...given).cases;
  shown(result.findings);
  return result;
}

/** The findings of a case of one step. */
export const findingsOf = (step, ...events) => judgeLog({ steps: [step] }, [events.flat()]).findings;
export const checksOf = (step, ...events) => findingsOf(step, ...events).map(({ check }) => check);
