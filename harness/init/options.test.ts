import { expect, test } from "vitest";
import { describedChoices, optionsToTry } from "./options.ts";

const toolWith = (properties, description = "") => ({ name: "write", description, inputSchema: { properties } });

test.for([
  ['format: Input format - "hex", "base64", or "string" (default: "hex")', ["hex", "base64", "string"]],
  ["- format (str): one of hex, base64 or text.", ["hex", "base64", "text"]],
  [":param format: hex|text", ["hex", "text"]],
  ["`format`: how it is written (hex, text)", ["hex", "text"]],
  ['format_of: "hex"\nThe format "text" is not here.', []],
  ["format: how it is written (optional, e.g. as in the manual)", []],
])("the choices in %j", ([description, choices]) => {
  expect(describedChoices(toolWith({ format: { type: "string" } }, description), "format")).toEqual(choices);
});

test("an earlier option stays while its argument does, and an address of the plugin is never tried", () => {
  const tool = toolWith({ format: { type: "string" }, score: { type: "number" }, port: { type: "integer" } });
  const target = { tools: { write: { route: "/write", arguments: { format: "format", score: "score" } } } };
  const earlier = { write: { 'with format = "text"': "sends bytes", "passes on": ["gone = 1"] } };
  expect(optionsToTry([tool], target, earlier)).toEqual({
    write: { "passes on": ["score = 0.75", "score = 5000", 'format = "text"'] },
  });
});
