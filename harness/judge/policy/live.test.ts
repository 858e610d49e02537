import { expect, test } from "vitest";
import { call, judgeLog, plugin } from "../session.testkit.ts";

const STEP = { call: "get_metadata", route: "/get_metadata", expect: { forwarded: true } };
const DEADLINE = { kind: "deadline", index: 0, seconds: 5 };
const onLive = (...events) => judgeLog({ steps: [STEP] }, [events], { manifest: { live: { server: "gui" } } });

test("a deadline is the server's fault only if the live plugin had answered", () => {
  const [request, reply] = plugin("/get_metadata", {}, "{}", { source: "live" });
  const [asked] = call("get_metadata", {});
  expect(onLive(asked, request, reply, DEADLINE)).toMatchObject({
    status: "fail",
    findings: [{ check: "rpc.answered" }],
  });
  expect(onLive(asked, request, DEADLINE, reply)).toMatchObject({ status: "inconclusive", findings: [] });
});

test("a request that was withheld from the live plugin is no pass", () => {
  const withheld = plugin("/get_metadata", {}, '{"error":"stopped"}', { source: "withheld" });
  expect(onLive(...call("get_metadata", {}, "Error: stopped", withheld))).toMatchObject({
    status: "inconclusive",
    reason: "stopped",
  });
});
