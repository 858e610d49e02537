import { expect, test } from "vitest";
import { packagePath } from "../../cases/format/io/package-path.ts";
import { CHECKS } from "./checks.ts";

// `npm run generate` writes the page.
test("docs/checks.md lists each check with its level and its harm", async () => {
  const page = [
    "# Checks",
    "",
    "A finding names one of these checks. `must` fails the case and `should` is a warning. The level here is the usual",
    "one: a case can lower it, and a repeated or stray read is only a warning. `ghidra-harness list --checks` prints",
    "the same table.",
    "",
    "| Check | Level | The harm |",
    "|---|---|---|",
    ...Object.entries(CHECKS).map(([id, { level, harm }]) => `| \`${id}\` | ${level} | ${harm} |`),
    "",
  ];
  await expect(page.join("\n")).toMatchFileSnapshot(packagePath("docs", "checks.md"));
});
