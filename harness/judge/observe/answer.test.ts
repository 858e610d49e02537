import { expect, test } from "vitest";
import { deniesUnlike } from "./answer.ts";

const success = { text: "00403008  c7 00 09 fe", flagged: false };

test.each([
  ["6b001500  ?? ?? ?? ??", true],
  ["No memory at 6b001500", true],
  ['{"found":false}', true],
  ["6b001500  00 00 00 00", false],
])("%s tells a client that nothing is there: %s", (text, isVisible) => {
  expect(deniesUnlike({ text, flagged: false }, success)).toBe(isVisible);
});
