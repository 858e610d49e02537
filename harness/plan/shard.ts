import { digestOfJson } from "../../cases/format/io/digest.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import type { Session } from "../../cases/format/manifest.ts";
import type { Plan } from "./plan.ts";
import { namesRevision } from "./revisions.ts";

/** Rough costs in milliseconds. Only their ratios matter. Slow sessions wait side by side, so they add little. */
const COST = { server: 170, step: 5, agent: 5000, slow: 500 };

/**
 * The part of a plan that shard `index` of `total` runs, counted from 1. Sessions are never split and keep their names,
 * so each case meets just what it meets in the whole run. The first shard also reports the skips.
 */
export function shardOf({ sessions, skipped }: Plan, index: number, total: number): Plan {
  const units = [...groupBy(sessions, unitKey).values()].map((members) => ({
    members,
    cost: members.reduce((sum, session) => sum + costOf(session), 0),
  }));
  // Longest first, each to the shard that has least so far.
  const loads = Array.from({ length: total }, () => 0);
  const own = new Set<Session>();
  for (const { members, cost } of units.sort((a, b) => b.cost - a.cost)) {
    const least = Math.min(...loads);
    const lightest = loads.indexOf(least);
    loads[lightest] = least + cost;
    if (lightest === index - 1) for (const session of members) own.add(session);
  }
  return { sessions: sessions.filter((session) => own.has(session)), skipped: index === 1 ? skipped : [] };
}

export function joinShards(parts: readonly Plan[]): Plan {
  const position = ({ name }: Session): number => Number.parseInt(name, 10);
  return {
    sessions: parts.flatMap(({ sessions }) => sessions).sort((a, b) => position(a) - position(b)),
    skipped: parts.flatMap(({ skipped }) => skipped),
  };
}

/** It leaves out the cases that a shard adds once it has seen which revisions the server speaks. */
export function digestOfPlan({ sessions, skipped }: Plan): string {
  return digestOfJson({ sessions: sessions.filter(({ cases }) => !namesRevision(cases[0]?.id ?? "")), skipped });
}

/** A guard's probes have no verdict without their control, so they go where it goes. */
function unitKey({ name, probe, cases }: Session): string {
  return probe ? (probe.control ?? cases[0]?.id ?? name) : name;
}

function costOf({ cases }: Session): number {
  return cases.reduce(
    (sum, { steps, agent, slow }) => sum + steps.length * COST.step + (agent ? COST.agent : 0) + (slow ? COST.slow : 0),
    COST.server,
  );
}
