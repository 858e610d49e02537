import { expect, test } from "vitest";
import { addressesBeside, deniesUnlike } from "./answer.ts";

const success = { text: "00403008  c7 00 09 fe", flagged: false };

test.each([
  ["6b001500  ?? ?? ?? ??", true],
  ["No memory at 6b001500", true],
  ['{"found":false}', true],
  ["false", true],
  ["6b001500  00 00 00 00", false],
])("%s tells a client that nothing is there: %s", (text, isVisible) => {
  expect(deniesUnlike({ text, flagged: false }, success)).toBe(isVisible);
});

test.each([
  ['{"text":"hello","address":"0x2000"}', "0x2000"],
  ['{"text":"hello","address":8192}', "8192"],
  ["0x2000  hello", "0x2000"],
  ["00402000  hello  0x1000", "00402000"],
  ['{"text":"hello","file_offset":"0x2000","size":"0x1000"}', undefined],
  ['{"text":"hello","relative_address":"0x2000","address_space":"ram"}', undefined],
  ["Offset  Text\n0x2000  hello", undefined],
])("in %j, the address beside the text is %s", (text, address) => {
  expect(addressesBeside({ text, flagged: false }, "hello")).toBe(address);
});
