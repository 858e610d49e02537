import { describe, expect, test } from "vitest";
import { benchMarkdown } from "../../../reports/bench-markdown.ts";
import { benchExitStatus } from "../../../reports/bench-receipt.ts";
import { readConditions } from "../conditions.ts";
import { summarize } from "./compare.ts";
import { Tally } from "./tally.ts";

const JITTER = [1, 1.02, 0.97, 1.04, 0.99, 1.01, 0.96, 1.03, 0.98, 1];
const text = (body) => ({ content: [{ type: "text", text: body }] });

function factsOf(results, ignore = []) {
  const tally = new Tally(ignore);
  for (const result of results) tally.add({ step: 0, result });
  return tally.facts();
}

/** Ten rounds in which the candidate takes `slowdown` times as long. `edit` changes the attempts first. */
function pair({ slowdown = 1, results = [[text("a")], [text("a")]], budgets, ignore, edit = () => {} }) {
  const facts = results.map((returned) => factsOf(returned, ignore));
  const attempts = JITTER.flatMap((jitter, index) =>
    ["baseline", "candidate"].map((side, which) => ({
      ...{ side, round: index + 1, family: null, complete: true, factsSha256: facts[which].sha256 },
      measurements: { wallMs: which ? 100 * slowdown * jitter : 100, cpuSeconds: which ? 0.02 : 0.01 },
    })),
  );
  edit(attempts);
  const scenario = { id: "one", steps: [], budgets, ignore };
  const byDigest = new Map(facts.map((one) => [one.sha256, one]));
  const scenarios = summarize([{ scenario, attempts, facts: byDigest }], ["baseline", "candidate"]);
  const servers = { baseline: { command: ["a"] }, candidate: { command: ["b"] } };
  const markdown = benchMarkdown({ ...readConditions({}), servers, rounds: 10, confidence: 0.99, scenarios });
  return { ...scenarios[0], markdown, status: benchExitStatus({ scenarios }) };
}

test("an interval that spans 1 establishes no difference, and one above it does", () => {
  expect(pair({}).markdown).toMatch(/Wall time.*no difference established/);
  expect(pair({ slowdown: 1.3 }).markdown).toMatch(/Wall time.*\*\*30% more\*\*/);
});

test("CPU times of a few clock ticks give no ratio", () => {
  expect(Object.keys(pair({}).comparison.ratios)).toEqual(["wallMs"]);
});

test("an incomplete attempt is listed, is in no figure, and cannot break out of the report", () => {
  const { comparison, medians, markdown, status } = pair({
    edit(attempts) {
      for (const attempt of attempts.slice(0, 12).filter(({ side }) => side === "candidate")) {
        Object.assign(attempt, { complete: false, reason: "`\n# owned", measurements: { wallMs: 1 } });
      }
    },
  });
  expect([comparison.pairs, medians.candidate.wallMs, status]).toEqual([4, 99, 3]);
  expect(markdown).toContain("- candidate, round 6: `` `\\n# owned ``");
});

test.each([
  [1.3, "1.1x", "exceeded", 1],
  [1.1, "1.1x", "undecided", 3],
  [1, "1.1x", "met", 0],
  [1.3, 120, "exceeded", 1],
  [1, 120, "met", 0],
])("a slowdown of %s under the budget %s is %s", (slowdown, wallMs, verdict, exit) => {
  const { budgets, status } = pair({ slowdown, budgets: { wallMs } });
  expect([budgets[0].status, status]).toEqual([verdict, exit]);
});

test("a budget on what was not measured is not met", () => {
  expect(pair({ budgets: { backendRestarts: 0 } }).status).toBe(3);
});

describe("facts", () => {
  const differences = (baseline, candidate, ignore) =>
    pair({ results: [baseline, candidate].map((bodies) => [bodies].flat().map(text)), ignore }).comparison.differences;

  test("spacing and the order of keys are no facts", () => {
    expect(differences('{"a":1,"b":[2]}', '{ "b": [2], "a": 1 }\n')).toEqual([]);
  });

  test("a faster server that returns less gets no ratio", () => {
    const results = [[text('{"rows":[1,2]}')], [text('{"rows":[1]}')]];
    const { comparison, markdown, status } = pair({ slowdown: 0.5, results });
    expect([comparison.ratios, status]).toEqual([{}, 1]);
    expect(markdown).toContain("result.content[0].text.rows: 2 items against 1");
  });

  test("only the fields that are named are left out", () => {
    const bodies = ['{"ms":1,"run":{"id":1},"id":1}', '{"ms":2,"run":{"id":2},"id":2}'];
    expect(differences(...bodies, ["ms", "run.id"])).toEqual([expect.stringMatching(/text\.id: 1 against 2$/)]);
  });

  test("one wrong result among many, and the last digit of a 64-bit number, both count", () => {
    expect(differences(["a", "a", "a"], ["a", "b", "a"])).toEqual([expect.stringContaining('"a" against "b"')]);
    expect(differences("[18446744071562067968]", "[18446744071562067969]")).toHaveLength(1);
  });

  test.each([{ ...text("no"), isError: true }, text('{"error":"HTTP 500"}')])(
    "a failure is no result: %o",
    (result) => {
      expect(() => factsOf([result])).toThrow("step 1 failed");
    },
  );
});

test.each([
  [{ ...text("no"), isError: true }],
  [text('{"error":"no program"}')],
  [text("Error 404: no route")],
  [null],
])("a failed call is never timed as work: %j", (result) => expect(() => factsOf([result])).toThrow("step 1 failed"));
