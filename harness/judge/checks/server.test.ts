import { expect, test } from "vitest";
import { showsItsChecks } from "../../e2e/shown.testkit.ts";
import { CONNECTION, checksOf, findingsOf, judgeLog, mcp, rpc } from "../session.testkit.ts";

test.each([
  ["binary", "binary.unchanged"],
  ["processes", "cleanup.processes"],
  ["temporary-files", "cleanup.files"],
])("an inspection of %s passes only if it was made and found nothing", (subject, check) => {
  const judged = (...events) => findingsOf({ inspect: subject }, events);
  expect(judged({ kind: "inspection", subject, found: [] })).toEqual([]);
  expect(judged({ kind: "inspection", subject, found: ["a", "b"] })).toMatchObject([{ check, received: "a, b" }]);
  expect(judged()).toMatchObject([{ check, received: "no inspection" }]);
});

test("a step that waits for a notification is held to the requests that it expects", () => {
  const notice = mcp("server", { method: "ready" });
  expect(checksOf({ notified: "ready" }, notice)).toEqual([]);
  const step = { notified: "ready", expect: { requests: [{ route: "/save_program" }] } };
  expect(checksOf(step, notice)).toEqual(["request.arrives"]);
});

test("text on stdout is one defect if the server prints it as it starts, and another if a call makes it", () => {
  const junk = (text) => ({ kind: "junk", ...CONNECTION, text });
  const printed = (text) =>
    judgeLog({ steps: [{ rpc: "ping" }] }, [rpc("ping", {}, {}, [junk(text)])], {
      before: [junk("Connected")],
    }).findings.flatMap(({ facts }) => facts.map((fact) => fact.text));
  expect(new Set(printed("Connected"))).toEqual(new Set(["text as it starts or ends"]));
  expect(printed("Pinged")).toEqual(["text as it starts or ends", "text in step 1"]);
});

showsItsChecks(import.meta.url);
