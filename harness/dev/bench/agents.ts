import { readFileSync } from "node:fs";
import { join } from "node:path";
import { AGENTS } from "../../../cases/format/agent-setup.ts";
import { readLog } from "../../../cases/format/read-log.ts";
import type { CaseResult, Results } from "../../../reports/results.ts";
import { atMost, harness, type Row, type Workbench } from "./workbench.ts";

const LIMIT = 1.15;

/** Round trips against the time of the agents' own processes. Over HTTP the server starts first, and is timed apart. */
export async function measureAgents({ command, folder }: Workbench): Promise<Row[]> {
  const out = join(folder, "agents");
  await harness("agents", "install").done;
  const began = performance.now();
  await harness("run", "--suite", "agents", "--grep", "http/round-trip", "--jobs", "1", "--out", out, "--", ...command)
    .done;
  const wall = performance.now() - began;

  const { cases } = JSON.parse(readFileSync(join(out, "results.json"), "utf8")) as Results;
  const passed = cases.filter(({ status }) => status === "pass");
  if (passed.length < AGENTS.length) throw new Error("Not every round trip passed. Run them by themselves to see why.");
  const trips = await Promise.all(passed.map((result) => timesOf(result, out)));
  const sum = (key: "own" | "start") => trips.reduce((total, trip) => total + trip[key], 0);
  const row = (name: string, { total, start, own }: { total: number; start: number; own: number }): Row => {
    const [whole, server, agent] = [total, start, own].map((ms) => (ms / 1000).toFixed(2));
    return atMost(
      name,
      (total - start) / own,
      LIMIT,
      "×",
      `${whole} s, less ${server} s of server start, against ${agent} s`,
    );
  };
  const worst = trips.reduce((a, b) => ((a.total - a.start) / a.own > (b.total - b.start) / b.own ? a : b));
  return [
    row("eight round trips, command to verdict / the agents' own time", {
      total: wall,
      start: sum("start"),
      own: sum("own"),
    }),
    row(`the worst single case (${worst.name}) / its own time`, worst),
  ];
}

async function timesOf({ agent, ms = 0, log }: CaseResult, out: string) {
  const at = new Map<string, number>();
  for await (const event of readLog(join(out, log ?? ""))) if (!at.has(event.kind)) at.set(event.kind, event.ms);
  return { name: agent?.name, total: ms, own: agent?.ms ?? 0, start: (at.get("step") ?? 0) - (at.get("spawn") ?? 0) };
}
