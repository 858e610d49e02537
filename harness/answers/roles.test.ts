import { expect, test } from "vitest";
import { argumentsOf } from "./operations.ts";
import { knownFiles, programListedIn, programOf } from "./program.ts";
import { refusalOf } from "./reach.ts";
import { bind } from "./roles.ts";

const TEXT = { type: "string" };
const tool = (name, properties = {}, required = Object.keys(properties)) => ({
  name,
  inputSchema: { type: "object", properties, required },
});
const rolesOf = (...tools) => Object.fromEntries(bind(tools).map(({ id, role }) => [id, role]));
const refusal = (listed, reach, values = {}) =>
  refusalOf(bind([listed])[0], {
    venue: { reach, isOwn: true, routeOf: () => undefined },
    program: programOf(knownFiles()[0]),
    values,
  });

test.each([
  tool("comment", { address: TEXT, text: TEXT }),
  tool("comment", { address: TEXT, text: TEXT }, ["address"]),
  tool("comment", { address: TEXT }),
  tool("manage_label", { address: TEXT, name: TEXT }),
  tool("delete_symbol", { address: TEXT, kind: { enum: ["function", "data"] } }),
])("$name is no sure read, since its name has no verb that reads", (listed) => {
  expect(refusal(listed, "reads")).toMatchObject({ cause: "environment" });
});

test("a read with a verb, or with a hint, is called anywhere", () => {
  expect(refusal(tool("get_comment", { address: TEXT }), "reads")).toBeUndefined();
  const hinted = { ...tool("comment", { address: TEXT }), annotations: { readOnlyHint: true } };
  expect(refusal(hinted, "reads")).toBeUndefined();
});

test("where reads have to name the fixture, a write that cannot is not sent", () => {
  const rename = { address: TEXT, new_name: TEXT };
  const named = { program: "answers.elf" };
  expect(refusal(tool("rename_function", rename), "writes")).toBeUndefined();
  expect(refusal(tool("rename_function", rename), "writes", named)?.reason).toContain("cannot name the fixture");
  expect(refusal(tool("rename_function", { ...rename, program: TEXT }), "writes", named)).toBeUndefined();
});

test("a required choice among subjects makes an operation of each", () => {
  const code = tool("get_code", { function: TEXT, format: { enum: ["decompiler", "disassembly"] } });
  const plain = tool("list_functions", { format: { enum: ["json", "text"] } });
  expect(rolesOf(code, plain)).toEqual({
    "get_code:decompiler": "decompile",
    "get_code:disassembly": "disassemble",
    list_functions: "functions",
  });
});

test("a dot in a parameter's own name leads into no object", () => {
  const [operation] = bind([tool("find", { filter: TEXT, "filter.case": { type: "boolean" } })]);
  const args = { filter: "a", "filter.case": true };
  expect(argumentsOf(operation, args, {})).toEqual(args);
});

test("a status word is no program", () => {
  expect(programListedIn({ text: '{"result":"pending"}' })).toBeUndefined();
  expect(programListedIn({ text: '["main","helper"]' })?.functions).toEqual([{ name: "main" }]);
});
