import { expect, test } from "vitest";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { CHECKS } from "./all.ts";

const checksOf = (wanted) =>
  [...CHECKS].filter(([, { level }]) => level === wanted).map(([id, { harm }]) => `- \`${id}\`: ${harm}`);

// `npm run generate` writes the page.
test("docs/checks.md lists each check with its level and its harm", async () => {
  const page = [
    "# Checks",
    "",
    "Every failure or warning names a check, such as `request.once`. This page gives the harm that each check stands",
    "for, as `ghidra-harness list --checks` does.",
    "",
    "## Checks that fail a case",
    "",
    "These have the level `must`. A case can lower that for what it expects, and a stray read is only a warning.",
    "",
    ...checksOf("must"),
    "",
    "## Checks that warn",
    "",
    "These have the level `should`, and fail a case only with `--strict`.",
    "",
    ...checksOf("should"),
    "",
  ];
  await expect(page.join("\n")).toMatchFileSnapshot(packagePath("docs", "checks.md"));
});

test("a check follows only from checks that exist, and never from itself", () => {
  const causesOf = (id, seen = []) =>
    (CHECKS.get(id).follows ?? []).flatMap((cause) =>
      seen.includes(cause) ? [] : [cause, ...causesOf(cause, [...seen, cause])],
    );
  for (const id of CHECKS.keys()) expect(causesOf(id), id).not.toContain(id);
});
