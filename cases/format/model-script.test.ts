import { expect, test } from "vitest";
import { checkScript, fillPlaceholders } from "./model-script.ts";

test.each([
  [[{ call: "a", args: { x: "{{name}}" } }], "step 1 uses {{name}}, which no earlier step keeps"],
  [
    [
      {
        parallel: [
          { call: "a", keep: { x: "." } },
          { call: "b", args: { x: "{{x}}" } },
        ],
      },
    ],
    "uses {{x}}",
  ],
  [
    [{ pause: 1 }, { delegate: [{ call: "a", keep: { x: "(" } }] }],
    "sub-agent of step 2: step 1 keeps x by a broken pattern",
  ],
  [[{ finish: "" }, { call: "a" }], "step 1 finishes, so the steps after it would never run"],
])("refuses %j", (script, message) => {
  expect(() => checkScript(script, "script.yaml")).toThrow(message);
});

test("a piece stays text, whatever it holds", () => {
  expect(fillPlaceholders({ a: ["<{{x}}>", 0] }, () => '"$&{{x}}\\')).toEqual({ a: ['<"$&{{x}}\\>', 0] });
});
