import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CHECKS } from "../judge/checks/all.ts";
import { ROWS } from "./mutant-table.ts";
import { GHIDRA_MCP, projectFor } from "./mutants.testkit.ts";
import { mutant } from "./workspace.testkit.ts";

const target = GHIDRA_MCP();
const BASELINE = ["--baseline", "known.yaml"];
const PAIRS = 20;
/** A case of the default run that no row names. It alone tells some defects of overlapping calls apart. */
const SEQUENCE = "explore/sequence/02";

// No baseline accepts a server that does not start, and the rows that wait would take minutes.
const rows = ROWS.flatMap(([check, name, id, { level = CHECKS.get(check).level, stepSeconds, watches } = {}]) =>
  level === "must" && CHECKS.get(check).rank !== "setup" && !stepSeconds && !watches && name !== "ends-on-proxy"
    ? { name, id }
    : [],
);
const pairs = rows.flatMap((first) => rows.flatMap((second) => (first.name === second.name ? [] : { first, second })));
// A baseline can hide most where both defects show in one case.
const inOneCase = pairs.filter(({ first, second }) => first.id === second.id);
const pair = fc.oneof(
  { arbitrary: fc.constantFrom(...inOneCase), weight: 3 },
  { arbitrary: fc.constantFrom(...pairs), weight: 1 },
);

/** All that a server did in one case, less what differs between two runs. */
function conductIn({ project, cases }, id) {
  const lines = project
    .read(`.ghidra-harness/${cases.find((each) => each.id === id).log}`)
    .trim()
    .split("\n");
  const told = lines
    .map((line) => JSON.parse(line))
    .filter(({ kind, from }) => from === "server" || ["request", "junk", "http"].includes(kind));
  return told
    .map(({ message, stored, url, body, text, status, violations }) =>
      JSON.stringify([message, stored, url, body, text, status, violations]).replace(/:\d{4,5}\b/g, ""),
    )
    .sort();
}

/** The exit status with both defects, under a baseline of the first. */
async function withBoth(context, { first, second }, ids) {
  const run = projectFor(context, target, { ids });
  const alone = await run(mutant(first.name), ...BASELINE, "--update-baseline");
  expect(alone.cases.find(({ id }) => id === first.id).status, alone.output).toBe("known");
  const before = conductIn(alone, second.id);
  const both = await run(mutant(`${first.name}+${second.name}`), ...BASELINE);
  // A stale entry gives that status too, and is no proof.
  const fails = both.exitCode === 1 && both.cases.some(({ status }) => status === "fail");
  return { fails, isUnchanged: isDeepStrictEqual(conductIn(both, second.id), before), output: both.output };
}

test.for([
  ["stale-replies", "rounds-large-numbers", "faults/result/odd-shapes", "faults/result/long-numbers"],
  ["caches-reads", "rounds-large-numbers", "arguments/repeated-read/after-write", "faults/result/long-numbers"],
  ["shares-replies", "shares-a-buffer", SEQUENCE, SEQUENCE],
])("with %s accepted, %s still fails", async ([name, other, id, otherId], context) => {
  const both = { first: { name, id }, second: { name: other, id: otherId } };
  const { fails, output } = await withBoth(context, both, [id, otherId]);
  expect(fails, output).toBe(true);
});

test("with any one mutant accepted, any second one still fails", async (context) => {
  const drawn = fc.sample(pair, { seed: 24, numRuns: PAIRS });
  let failed = 0;
  for (const each of drawn) {
    const { fails, isUnchanged } = await withBoth(context, each, [each.first.id, each.second.id]);
    failed += Number(fails);
    // The first defect may keep the second from happening at all, as a write that is dropped is not sent twice.
    if (fails || isUnchanged) continue;
    // Or it may leave nothing to go wrong in just that case.
    const wider = await withBoth(context, each, [...rows.map(({ id }) => id), SEQUENCE]);
    expect(wider.fails, wider.output).toBe(true);
  }
  expect(failed).toBeGreaterThan(drawn.length * 0.7);
}, 900_000);
