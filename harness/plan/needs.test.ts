import { expect, test } from "vitest";
import { scriptedReplies } from "../../cases/format/case-parts.ts";
import { loadSubject } from "../run/options.ts";
import { planRun } from "./plan.ts";
import { selectCases } from "./select.ts";
import { skipReasons } from "./skips.ts";

const AROUND = { isolated: true, attached: false, ipv6: true, runUserFolder: true };
const onHttp = loadSubject({ target: "lauriewired" });
const over = (carrier) => ({ ...onHttp, contract: { ...onHttp.contract, openApi: { carrier } } });
const SUBJECTS = {
  http: onHttp,
  lines: over("lines"),
  websocket: over("websocket"),
  rea: loadSubject({ target: "rea" }),
};

function planOf(subject, ...suites) {
  const variants = selectCases({ suites, casePaths: [], transports: [], profiles: [] }, subject);
  const { sessions, skipped } = planRun(variants, subject, AROUND);
  return { cases: sessions.flatMap(({ cases }) => cases), skipped };
}

test.each([
  ["lines", { status: 307 }, "it needs redirects, which a plugin on the carrier lines does not offer"],
  ["lines", { headers: { ETag: "a" } }, "it needs reply headers"],
  ["lines", { fault: "drop-before-read" }, "drop-before-read"],
  ["websocket", { fault: "bad-utf8" }, "bad-utf8"],
  ["http", { error: { code: "a", message: "b" } }, '"error"'],
  ["rea", { status: 302 }, "redirects"],
  ["rea", { fault: "bad-utf8" }, "bad-utf8"],
  ["rea", { rows: 2 }, '"rows" on /xrefs'],
  ["rea", { bytes: 100 }, '"bytes"'],
])("on %s, the reply %j skips a built-in case and leaves a user's untested", (name, reply, words) => {
  const subject = SUBJECTS[name];
  const testCase = { id: "mine/x", steps: [{ call: name === "rea" ? "/xrefs" : "/methods", replies: [reply] }] };
  const reasonFor = (writtenFor) => skipReasons(subject, AROUND)({ testCase, transport: "stdio", writtenFor });
  expect(reasonFor(name === "rea" ? "rea" : "any")).toEqual({
    cause: "target",
    reason: expect.stringContaining(words),
  });
  expect(reasonFor(undefined)).toEqual({ cause: "harness", reason: expect.stringContaining(words) });
});

test("a case for one kind of backend is skipped on another", () => {
  const variant = { testCase: { id: "rea/x", steps: [{ call: "/xrefs" }] }, transport: "stdio", writtenFor: "rea" };
  expect(skipReasons(onHttp, AROUND)(variant).reason).toContain("it needs the rea backend");
});

test("a carrier without headers keeps the failures that have a Retry-After over HTTP", () => {
  const [http, lines] = [onHttp, SUBJECTS.lines].map((subject) => planOf(subject, "faults", "explore").cases);
  const withHeaders = (cases) => cases.filter((each) => scriptedReplies(each).some(({ headers }) => headers));
  expect(withHeaders(http).map(({ id }) => id)).toContain("faults/write/status-5xx");
  expect(withHeaders(lines)).toEqual([]);
  const lost = http.map(({ id }) => id).filter((id) => !lines.some((each) => each.id === id));
  expect(lost).toEqual(["faults/write/dropped-unread"]);
});

test("REA is spared what its protocol rules out, and opens the binary again after Ghidra has died", () => {
  const { cases, skipped } = planOf(SUBJECTS.rea, "faults");
  const reasons = Object.fromEntries(skipped.map(({ id, reason }) => [id, reason]));
  expect(reasons).toMatchObject({
    "faults/destination/proxy": expect.stringContaining("a second backend"),
    "faults/overlap/other-calls": expect.stringContaining("while it holds another"),
    "faults/result/long-numbers": expect.stringContaining("any shape"),
    "faults/timeout": expect.stringContaining("no deadlines"),
  });
  const { steps } = cases.find(({ id }) => id === "faults/read/dropped");
  expect(steps.slice(1, 3).map(({ call }) => call)).toEqual(["close_binary", "open_binary"]);
});
