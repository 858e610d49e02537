// Whether what a server answers is true, and whether its writes do what they say and nothing else.

import type { AnswerFact, Claim } from "../../../cases/format/answers.ts";
import { eventsOf } from "../../../cases/format/log.ts";
import { someOf } from "../../../reports/plain-text.ts";
import { clip, showWhole } from "../findings/show.ts";
import {
  addressesBeside,
  crashIn,
  deniesUnlike,
  factsIn,
  hasFact,
  hasRow,
  isFailure,
  lastingFactsIn,
  placeOf,
  sizesBeside,
  totalIn,
} from "../observe/answer.ts";
import type { ObservedCase } from "../observe/case.ts";
import { everythingIn, type ToolResult } from "../observe/result.ts";
import { type Check, must, type Sighting, type Traits } from "./check.ts";

/** Which spare function and which mark a case gets depends on the cases before it. */
const SERIAL = /(?<=Marked|spare_slot_)\d+/g;

type Breach = Required<Pick<Sighting, "expected" | "received">> & { fact: string };

/** How some results fall short of a claim. The suite asks this too, to choose its next call. */
export function breachOf(claim: Claim, resultAt: (line: number) => ToolResult | undefined): Breach | undefined {
  const {
    shows = [],
    lacks = [],
    once,
    addresses = {},
    leastTotal = 0,
    sizes = {},
    ordered = [],
    together,
    sameAs,
    since,
    outcome,
    unlike,
  } = claim;
  const results = claim.steps.flatMap((line) => resultAt(line) ?? []);
  const [first] = results;
  // That a call has no answer is reported as that.
  if (!first || results.length < claim.steps.length) return undefined;
  const quoted = showWhole(first.structured === undefined ? first.text : everythingIn(first));
  if (outcome === "success" && isFailure(first)) return { expected: "no error", received: quoted, fact: "an error" };
  if (outcome === "no-crash" && crashIn(first))
    return { expected: "a result, or a reason", received: quoted, fact: `${crashIn(first)}` };
  if (outcome === "failure" && !deniesUnlike(first, resultAt(unlike ?? 0)))
    return { expected: "an error", received: quoted, fact: "a success" };

  const successes = results.filter((result) => !isFailure(result));
  const holding = (fact: AnswerFact, asWord?: boolean) =>
    successes.filter((each) => hasFact(factsIn(each), fact, asWord));
  const named = (facts: AnswerFact[]): string =>
    someOf(
      facts.map((fact) => [fact].flat().join(" or ")),
      3,
    );
  const missing = shows.filter((fact) => holding(fact).length === 0);
  if (missing.length > 0) {
    const former = resultAt(since ?? 0);
    const change = former && !isFailure(first) && differenceOf(lastingFactsIn(former), lastingFactsIn(first));
    const received = change ? `it lost ${change.expected}, and gained ${change.received}` : quoted;
    return { expected: named(missing), received, fact: `no ${named(missing)}` };
  }
  const unwanted = lacks.filter((fact) => holding(fact, true).length > 0);
  if (unwanted.length > 0) return { expected: `no ${named(unwanted)}`, received: quoted, fact: named(unwanted) };
  const twice = once ? shows.filter((fact) => holding(fact, true).length > 1) : [];
  if (twice.length > 0) return stated("each row on one page", `${named(twice)} on two pages`);
  for (const [name, address] of Object.entries(addresses)) {
    const beside = successes.flatMap((each) => (hasFact(factsIn(each), name) && addressesBeside(each, name)) || []);
    if (beside.length > 0 && !hasFact(`${beside}`, address))
      return stated(`${name} at ${named([address])}`, `${name} at ${beside}`);
  }
  const total = totalIn(first) ?? leastTotal;
  if (total < leastTotal) return stated(`a total of at least ${leastTotal}`, `a total of ${total}`);
  for (const [name, right] of Object.entries(sizes)) {
    const beside = successes.flatMap((each) => (hasFact(factsIn(each), name) ? sizesBeside(each, name) : []));
    if (beside.length > 0 && !beside.some((size) => right.includes(size)))
      return stated(`${name} of size ${right[0]}`, `${name} of size ${beside[0]}`);
  }
  const places = ordered.map((fact) => ({ name: named([fact]), at: placeOf(first, fact) })).filter(({ at }) => at >= 0);
  for (const [index, { name, at }] of places.entries()) {
    const before = places[index - 1];
    if (before && at < before.at) return stated(`${before.name} before ${name}`, `${name} before ${before.name}`);
  }
  if (together && !successes.some((each) => hasRow(each, together))) {
    const row = `row with ${together.map((fact) => named([fact])).join(" and ")}`;
    return { expected: `a ${row}`, received: quoted, fact: `no ${row}` };
  }
  const earlier = resultAt(sameAs ?? 0);
  return earlier && differenceOf(lastingFactsIn(earlier), lastingFactsIn(first));
}

function stated(expected: string, received: string): Breach {
  return { expected, received, fact: received };
}

function differenceOf(before: string[], after: string[]): Breach | undefined {
  const only = (these: string[], others: string[]): string[] => {
    const known = new Set(others);
    return [...new Set(these)].filter((each) => !known.has(each));
  };
  const [lost, gained] = [only(before, after), only(after, before)];
  if (lost.length + gained.length === 0) return undefined;
  const listed = (values: string[]): string => clip(someOf(values, 3)) || "nothing more";
  return { expected: listed(lost), received: listed(gained), fact: "another answer" };
}

function claimsOf(rule: Claim["rule"], traits: Traits, harm: string): Check {
  return must(rule, traits)
    .orElse(harm)
    .where(({ events, log }: ObservedCase) =>
      eventsOf(events, "claim").flatMap((claim): Sighting | [] => {
        const breach = claim.rule === rule && breachOf(claim, (line) => log.firstCalls.get(line)?.result);
        if (!breach) return [];
        const lines = [claim.cause, claim.steps[0], claim.sameAs];
        const [cause, seen, earlier] = lines.map((line) => log.firstCalls.get(line ?? 0));
        const through = seen?.tool === claim.tool ? "" : `${seen?.tool}: `;
        return {
          ...breach,
          tool: claim.tool,
          level: claim.level,
          received: through + breach.received,
          fact: through + breach.fact.replace(SERIAL, ""),
          signature: claim.level ? undefined : claim.tool,
          events: [earlier?.answer, cause?.asked, cause?.answer, seen?.asked, seen?.answer],
        };
      }),
    );
}

export const ANSWER_CHECKS: Check[] = [
  claimsOf("answer.true", { rank: "result", disproves: "whole" }, "An answer is not true of the program."),
  claimsOf("answer.pages", { rank: "result", follows: ["answer.true"] }, "A listing's pages lose or repeat a row."),
  claimsOf("answer.filter", { rank: "result" }, "A filter drops a row that matches, or keeps rows that do not."),
  claimsOf("answer.works", { rank: "unusable" }, "A valid call fails, so the tool cannot be used this way."),
  claimsOf(
    "answer.refuses",
    { rank: "result", disproves: "failure" },
    "A call that cannot be served, such as one for an unknown function, looks like a success.",
  ),
  claimsOf("answer.own", { rank: "result" }, "A call that overlaps others gets another answer than it gets alone."),
  claimsOf(
    "write.read-back",
    { rank: "result", disproves: "arguments" },
    "A write is reported as made, and a read does not show it.",
  ),
  claimsOf("write.saved", { rank: "result" }, "A saved write is gone once the program is opened again."),
  claimsOf("program.named", { rank: "wrong-place" }, "A call goes to another program than the one that it names."),
  claimsOf(
    "state.unchanged",
    { rank: "wrong-place" },
    "A read, a call that failed or a write to something else changes the program.",
  ),
];
