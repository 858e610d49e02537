import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { type Manifest, sessionFiles } from "../../../cases/format/manifest.ts";
import { readLog } from "../../../cases/format/read-log.ts";
import { createPrivateHome } from "../../sandbox/environment.ts";
import type { BareSession } from "./bare-client.ts";
import { harnessMemory } from "./memory.ts";
import { atMost, CLI, harnessAt, interleaved, type Row, type Workbench } from "./workbench.ts";

const LIMIT = 1.15;

/** The routing suite, from command to verdict, against a bare SDK script that makes the calls in its log. */
export async function measureRouting({ command, folder, sandbox }: Workbench): Promise<Row[]> {
  const out = join(folder, "routing");
  const suite = (...options: string[]) => ["run", "--suite", "routing", "--out", out, ...options, "--", ...command];
  const memory = await harnessMemory("memory, routing suite", ...suite());
  const { sessions, requests } = await callsIn(out);
  const calls = sessions.flatMap((session) => session.calls).length;
  if (calls === 0) throw new Error("The routing suite made no call. Run it by itself to see why.");
  const plan = join(folder, "calls.json");
  writeFileSync(plan, JSON.stringify(sessions));

  const home = createPrivateHome();
  const script = packagePath("dist/harness/dev/bench/bare-client.js");
  const bare = [process.execPath, script, plan, ...command];
  const costs = await interleaved({
    async bare() {
      const { stdout } = await sandbox.run(bare, { env: home.env, seconds: 900 });
      if (Number(stdout) !== requests) throw new Error(`The bare script caused ${stdout} of ${requests} requests.`);
    },
    own: () => harnessAt(CLI, ...suite("--jobs", "1")).done,
  }).finally(home.remove);

  const [own, floor] = [costs.own.seconds, costs.bare.seconds];
  const detail = `${own.toFixed(2)} s against ${floor.toFixed(2)} s for ${calls} calls on ${sessions.length} servers`;
  return [atMost("routing with --jobs 1 / bare SDK script", own / floor, LIMIT, "×", detail), memory];
}

async function callsIn(out: string): Promise<{ sessions: BareSession[]; requests: number }> {
  const manifest = JSON.parse(readFileSync(join(out, "run.json"), "utf8")) as Manifest;
  const found = { sessions: [] as BareSession[], requests: 0 };
  for (const session of manifest.sessions) {
    const bare: BareSession = { replies: {}, calls: [] };
    const urls = new Map<number, string>();
    for await (const event of readLog(join(out, sessionFiles(session).log))) {
      if (event.kind === "request") {
        found.requests++;
        urls.set(event.request, event.url);
      } else if (event.kind === "reply" && bare.calls.length === 0) {
        bare.replies[urls.get(event.request) ?? ""] = event.text;
      } else if (event.kind === "mcp" && event.message.method === "tools/call") {
        bare.calls.push(event.message.params as BareSession["calls"][number]);
      }
    }
    found.sessions.push(bare);
  }
  return found;
}
