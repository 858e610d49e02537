import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { InputError } from "./io/input-error.ts";
import { loadCases } from "./load-cases.ts";

const folder = mkdtempSync(join(tmpdir(), "case files "));
afterAll(() => rmSync(folder, { recursive: true }));

function load(content) {
  const file = join(folder, "my cases.yaml");
  writeFileSync(file, content);
  return loadCases(file).map(({ value }) => value);
}

const withStep = (step) => `cases:\n  - id: mine/one\n    steps:\n      - ${step}\n`;
const withAddress = (address) => withStep(`{ call: x, args: { address: ${address} }, expect: { forwarded: true } }`);
const CLEAN = withAddress('"0x401000"');

test("a BOM and CRLF change nothing", () => {
  expect(load(`\ufeff${CLEAN.replaceAll("\n", "\r\n")}`)).toEqual(load(CLEAN));
  expect(load(CLEAN)[0].steps[0].args).toEqual({ address: "0x401000" });
});

test("a file's defaults apply to each case, and its needs add up", () => {
  const [loaded] = load(`defaults: { needs: [a], shared: true }\n${CLEAN}    needs: [b]\n`);
  expect(loaded).toMatchObject({ shared: true, needs: ["a", "b"] });
});

test.each(["0x401000", "00401000", "0o17", "401e10", "18446744073709551615"])("unquoted %s is refused", (address) => {
  expect(() => load(withAddress(address))).toThrow(new RegExp(`my cases.yaml:4: YAML reads ${address} .* in quotes`));
});

test.each([
  ["a misspelt key", `${CLEAN}    expcet: {}\n`, /:5: .*no key "expcet". Use one of: .*expect/],
  ["two actions in a step", withStep("{ call: x, rpc: ping }"), /:4: .*exactly one of: call/],
  ["a case with no expectation", withStep("call: x"), /:2: mine\/one expects nothing/],
  [
    "an expectation on the wrong step",
    withStep("{ rpc: ping, expect: { forwarded: true } }"),
    /:4: "forwarded" does nothing/,
  ],
  ["an unknown background call", `${CLEAN}      - await: ghost\n`, /:5: no earlier call is named "ghost"/],
  ["an alternative to nothing", `${CLEAN}      - { call: /a, either: one }\n`, /:5: no other step has "either: one"/],
  ["an unknown backend", `${CLEAN}      - stop: ghost\n`, /:5: no backend is named "ghost"/],
  ["a repeated key", `${CLEAN}    id: mine/two\n`, /:5: this is not valid YAML/],
  ["tabs", "cases:\n\t- id: a/b\n", /:2: this is not valid YAML/],
  ["an empty file", "", /:1: the file is empty/],
  ["lines that end in CR after a comment", `# Mine\n${CLEAN}`.replaceAll("\n", "\r"), /:1: Its lines end in CR alone/],
  ["a no-break space", CLEAN.replace("id: ", "id:\u00a0"), /no-break spaces/],
  ["a newer format", `format: 2\n${CLEAN}`, /:1: format 2 is newer/],
  ["UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le"), /Save it as UTF-8/],
  ["a file over the limit", "#".repeat(4 * 1024 * 1024 + 1), /limit of 4 MiB/],
  ["deep brackets", "[".repeat(1e6), /limit of 128/],
  ["deep lists", "- ".repeat(1e6), /limit of 128/],
  ["an alias that holds itself", "cases: &a [*a]", /limit of 128/],
])("%s is refused with its place and a remedy", (_, content, message) => {
  expect(() => load(content)).toThrow(InputError);
  expect(() => load(content)).toThrow(message);
});

test("however a file is damaged, it loads or is refused as bad input", () => {
  const damage = fc.tuple(fc.nat(CLEAN.length), fc.nat(8), fc.string({ unit: fc.constantFrom(...'[]{}:-&*!"# \n0x') }));
  const outcome = (text) => {
    try {
      return load(text).length > 0;
    } catch (error) {
      return error instanceof InputError;
    }
  };
  const property = fc.property(damage, ([at, cut, text]) => outcome(CLEAN.slice(0, at) + text + CLEAN.slice(at + cut)));
  fc.assert(property, { seed: 1, numRuns: 300 });
});
