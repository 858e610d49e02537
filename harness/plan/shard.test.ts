import { expect, test } from "vitest";
import { loadSubject } from "../run/options.ts";
import { planRun } from "./plan.ts";
import { selectCases } from "./select.ts";
import { joinShards, shardOf } from "./shard.ts";

const subject = loadSubject({});
const around = { isolated: false, attached: false, ipv6: true, runUserFolder: true };
const planOf = (suites) =>
  planRun(selectCases({ suites, casePaths: [], transports: [], profiles: [] }, subject), subject, around);
const split = (plan, total) => Array.from({ length: total }, (_, index) => shardOf(plan, index + 1, total));
const [defaults, guards] = [planOf([]), planOf(["guards"])];

test.each([2, 3, 7, 200])("%i shards hold each session and each skip once, and join to the whole plan", (total) => {
  expect(defaults.skipped).not.toEqual([]);
  for (const plan of [defaults, guards]) expect(joinShards(split(plan, total).reverse())).toEqual(plan);
});

test("a probe is in the shard of its control", () => {
  for (const { sessions } of split(guards, 7)) {
    const controls = sessions.filter(({ probe }) => probe?.role === "control").map(({ cases }) => cases[0].id);
    const needed = sessions.flatMap(({ probe }) => probe?.control ?? []);
    expect(new Set(needed)).toEqual(new Set(controls));
    expect(needed).not.toEqual([]);
  }
});

test("shards are balanced by what their sessions cost, not by how many there are", () => {
  const session = (name, steps) => ({ name, cases: [{ steps: Array(steps).fill({}) }] });
  const short = Array.from({ length: 10 }, (_, index) => session(`${index}-short`, 1));
  const plan = { sessions: [...short, session("10-sweep", 300), session("11-sweep", 300)], skipped: [] };
  expect(split(plan, 3).map(({ sessions }) => sessions.length)).toEqual([1, 1, 10]);
  expect(split(plan, 2).map(({ sessions }) => sessions.length)).toEqual([6, 6]);
});
