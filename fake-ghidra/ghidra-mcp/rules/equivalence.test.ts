import fc from "fast-check";
import { expect, test } from "vitest";
import { sameToPlugin } from "./equivalence.ts";

const param = (type, rest = {}) => ({ name: "p", type, source: "body", required: !("default" in rest), ...rest });
const PARAMS = {
  text: param("string"),
  optionalText: param("string", { default: "" }),
  clearable: param("string", { allow_empty: true }),
  plate: param("string", { default: "null" }),
  handWritten: param("string", { required: false }),
  address: param("string", { param_type: "address" }),
  limit: param("integer", { default: "100" }),
  nullableInteger: param("integer", { default: "" }),
  ratio: param("number", { default: "0.7" }),
  onByDefault: param("boolean", { default: "true" }),
  nullableFlag: param("boolean", { default: "" }),
  list: param("array", { default: "[]" }),
  json: param("json"),
};

test.each([
  ["text", null, undefined],
  ["text", "", undefined],
  ["text", 42, "42"],
  ["text", "true", true],
  ["optionalText", undefined, ""],
  ["plate", undefined, "null"],
  ["handWritten", '{"a":"b"}', { a: "b" }],
  ["handWritten", "true", true],
  ["address", " ABCD ", "0xabcd"],
  ["address", "00401000", "0X401000"],
  ["address", "OVL::0x10", "OVL::10"],
  ["limit", 5, "5"],
  ["limit", undefined, "100"],
  ["limit", 100, undefined],
  ["ratio", 0.7, undefined],
  ["ratio", 1, "1.0"],
  ["onByDefault", true, "True"],
  ["onByDefault", true, undefined],
  ["nullableFlag", false, undefined],
  ["list", [], undefined],
  ["json", '{"a": 1, "b": [2]}', { b: [2], a: 1 }],
])("%s: %j is the same as %j", (name, sent, arrived) => {
  expect(sameToPlugin(PARAMS[name], sent, arrived)).toBe(true);
});

test.each([
  ["text", "42", 42],
  ["text", "a", "A"],
  ["text", " a", "a"],
  ["text", "[1]", [1]],
  ["text", "null", undefined],
  ["text", "ABCD", "0xabcd"],
  ["clearable", "", undefined],
  ["plate", "", undefined],
  ["handWritten", "null", undefined],
  ["address", "MyFunc", "0xmyfunc"],
  ["address", "OVL::10", "0xovl::10"],
  ["address", "OVL::10", "ovl::10"],
  ["address", "ram:10", "10"],
  ["address", "0", undefined],
  ["address", "ffffffffffffffff", "fffffffffffffffe"],
  ["address", "401000", 401000],
  ["limit", 0, undefined],
  ["limit", 2, "2.0"],
  ["nullableInteger", 0, undefined],
  ["onByDefault", false, undefined],
  ["onByDefault", true, "1"],
  ["nullableFlag", true, undefined],
  ["list", [1, 2], [2, 1]],
  ["json", {}, []],
  ["json", { a: 1 }, { a: 1, b: 2 }],
  ["json", { a: 1 }, "{'a': 1}"],
])("%s: %j is not the same as %j", (name, sent, arrived) => {
  expect(sameToPlugin(PARAMS[name], sent, arrived)).toBe(false);
});

test("addresses are the same exactly when their offsets are", () => {
  const offset = fc.bigInt(0n, 2n ** 64n);
  fc.assert(
    fc.property(offset, fc.bigInt(0n, 2n), (a, step) => {
      const padded = (a + step).toString(16).toUpperCase().padStart(20, "0");
      return sameToPlugin(PARAMS.address, `0x${a.toString(16)}`, padded) === (step === 0n);
    }),
    { seed: 1 },
  );
});
