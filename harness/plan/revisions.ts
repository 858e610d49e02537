// Repeats cases in MCP 2026-07-28, which Claude Code and Codex choose where a server speaks it beside an older revision.

import { predecessorsOf } from "../../cases/format/case-parts.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { STATELESS_VERSION } from "../../cases/format/mcp.ts";
import type { Variant } from "./subject.ts";

const SUFFIX = `@${STATELESS_VERSION}`;

/** Whether this id, or this part of one, is that of a repeated case. */
export function namesRevision(text: string): boolean {
  return text.includes(SUFFIX);
}

/** The cases with `everyRevision`, each on its first profile only, and those that they build on. */
export function inNewerRevision(variants: Variant[]): Variant[] {
  const able = variants.filter(
    ({ transport, testCase: { opening, agent, ready } }) =>
      (transport === "stdio" || transport === "http") && !opening && !agent && ready !== "listening",
  );
  const marked = groupBy(
    able.filter(({ testCase }) => testCase.everyRevision),
    ({ transport, testCase }) => `${transport} ${testCase.id.replace(/@.*/, "")}`,
  );
  const wanted = new Set([...marked.values()].map(([{ testCase }]) => testCase.id));
  for (const { testCase } of able.toReversed()) {
    if (wanted.has(testCase.id)) for (const id of predecessorsOf(testCase)) wanted.add(id);
  }
  return able
    .filter(({ testCase }) => wanted.has(testCase.id))
    .map(({ testCase: { watch: _, ...testCase }, ...variant }) => ({
      ...variant,
      testCase: { ...testCase, id: testCase.id + SUFFIX, opening: "stateless" },
    }));
}
