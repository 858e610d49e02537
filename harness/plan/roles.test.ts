import { expect, test } from "vitest";
import { bindRoles } from "./roles.ts";

const text = (name, more) => ({ name, type: "string", source: "body", required: true, ...more });
const ROUTES = [
  { path: "/z_note", method: "POST", effect: "write", params: [text("body")] },
  { path: "/a_move", method: "POST", effect: "write", params: [text("kind", { schema: { enum: ["a"] } }), text("to")] },
  { path: "/save", method: "GET", effect: "write", params: [] },
  { path: "/guess", method: "POST", effect: "write", effect_unsure: true, params: [] },
  { path: "/list", method: "GET", effect: "read", params: [] },
];
const bound = (steps, target = {}, more = {}) =>
  bindRoles({ id: "mine/x", steps, ...more }, () => ROUTES, { name: "", ...target });
const calls = (...given) => bound(...given).testCase.steps.map(({ call }) => call);

test("each role gets the simplest operation that fits, and no two get the same", () => {
  const steps = ["$write", "$other-write", "$get-write", "$read"].map((call) => ({ call }));
  expect(calls(steps)).toEqual(["/z_note", "/a_move", "/save", "/list"]);
});

test("a target chooses, where the server has its choice", () => {
  expect(calls([{ call: "$write" }], { roles: { write: ["/gone", "/a_move"] } })).toEqual(["/a_move"]);
  expect(calls([{ call: "$write" }], { roles: { write: "/gone" } })).toEqual(["/z_note"]);
  expect(calls([{ call: "$write" }], { tools: { move: { route: "/a_move" } } })).toEqual(["/a_move"]);
});

test("routes and parameters are filled in everywhere but in the user's data", () => {
  const { testCase } = bound(
    [{ call: "$write", args: { $text: "$read" } }],
    { roles: { write: "/a_move" } },
    {
      backends: { main: { only: [] } },
      expect: { never: ["$read"], requests: [{ route: "$write", args: { $text: 1 } }] },
    },
  );
  expect(testCase).toMatchObject({
    backends: { main: { only: ["/a_move", "/list"] } },
    steps: [{ call: "/a_move", args: { kind: expect.any(String), to: "$read" } }],
    expect: { never: ["/list"], requests: [{ route: "/a_move", args: { to: 1 } }] },
  });
});

test("a role with no player skips its case, or only a step that may be left out", () => {
  const toggle = { call: "$toggle", args: { $flag: true } };
  expect(bound([{ call: "$read" }, toggle]).lacks).toBe(
    "the server has no write with a required flag that fits this case",
  );
  expect(calls([{ call: "$read" }, { ...toggle, ifOffered: true }])).toEqual(["/list"]);
  expect(bound([{ ...toggle, ifOffered: true }]).lacks).toBeDefined();
});
