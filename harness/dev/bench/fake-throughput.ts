// `serve ghidra --log` against bare node:http, with keep-alive. It needs the load generator wrk.
import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa, type ResultPromise } from "execa";
import { median } from "../../bench/statistics.ts";
import { readStat } from "../../sandbox/proc.ts";
import { CLI, type Row, type Workbench } from "./workbench.ts";

interface Server {
  url: string;
  pid: number;
}

interface Round {
  requests: number;
  perSecond: number;
  /** The share of one core that the server used. */
  busy: number;
}

const LEAST = 0.85;
const ROUNDS = 9;

/** A read and a write, in turn. Both pass validation and have recorded replies. */
const READ = "/decompile_function?address=0x401136&timeout=60&program=sample.elf";
const WRITE = "/rename_function?program=sample.elf";
const WRITE_BODY = '{"old_name":"add_numbers","new_name":"AddTwoNumbers"}';

const LOAD_SCRIPT = `
local requests, turn = {}, 0
function init()
  requests[0] = wrk.format("GET", "${READ}")
  requests[1] = wrk.format("POST", "${WRITE}", { ["Content-Type"] = "application/json" }, [[${WRITE_BODY}]])
end
function request()
  turn = 1 - turn
  return requests[turn]
end
function done(summary)
  local e = summary.errors
  print(string.format("result %d %d %d", summary.requests, summary.duration, e.connect + e.read + e.write + e.status + e.timeout))
end`;

/** The floor: the same replies, with no routing, validation or log. */
const BARE_SERVER = `
const replies = { GET: process.argv[1], POST: process.argv[2] };
const server = require("node:http").createServer((request, response) => {
  const text = replies[request.method];
  response.writeHead(200, ["Content-Type", "text/plain; charset=utf-8", "Content-Length", String(Buffer.byteLength(text))]).end(text);
}).listen(0, "127.0.0.1", () => console.log("http://127.0.0.1:" + server.address().port));`;

/** Below this, something other than the bare server set its pace, and the ratio would flatter the fake. */
const MIN_BARE_BUSY = 0.85;
const WARM_UP_SECONDS = 3;

export async function measureFake({ folder }: Workbench): Promise<Row[]> {
  if ((await execa("wrk", ["--version"], { reject: false })).code === "ENOENT") {
    throw new Error("The load generator wrk is not on PATH. On Debian: apt-get install wrk");
  }
  const [log, script] = [join(folder, "log.jsonl"), join(folder, "load.lua")];
  const children: ResultPromise[] = [];
  try {
    writeFileSync(script, LOAD_SCRIPT);
    const fake = await start([CLI, "serve", "ghidra", "--log", log], children);
    const read = await (await fetch(fake.url + READ)).text();
    const written = await (await fetch(fake.url + WRITE, { method: "POST", body: WRITE_BODY })).text();
    const bare = await start(["--eval", BARE_SERVER, read, written], children);
    for (const server of [bare, fake]) await applyLoad(server, script, WARM_UP_SECONDS);

    const rounds = { bare: [] as Round[], fake: [] as Round[] };
    for (let round = 0; round < ROUNDS; round++) {
      truncateSync(log);
      rounds.bare.push(await applyLoad(bare, script, 1));
      const measured = await applyLoad(fake, script, 1);
      if (statSync(log).size < measured.requests * written.length) throw new Error("The fake did not log every reply.");
      rounds.fake.push(measured);
    }
    return [compare(rounds.fake, rounds.bare)];
  } finally {
    for (const child of children) child.kill();
    await Promise.all(children);
  }
}

function compare(fake: Round[], bare: Round[]): Row {
  const fakeRate = median(fake.map(({ perSecond }) => perSecond));
  const bareRate = median(bare.map(({ perSecond }) => perSecond));
  const busy = median(bare.map((round) => round.busy));
  const isSaturated = busy >= MIN_BARE_BUSY;
  return {
    name: "fake with its log / bare node:http",
    measured: `${(fakeRate / bareRate).toFixed(3)}×`,
    target: `at least ${LEAST}×`,
    holds: isSaturated && fakeRate / bareRate >= LEAST,
    detail:
      `${Math.round(fakeRate)} against ${Math.round(bareRate)} requests a second; bare server ${Math.round(busy * 100)}% busy` +
      (isSaturated ? "" : ", so not valid: measure on a quiet machine"),
  };
}

async function start(args: string[], children: ResultPromise[]): Promise<Server> {
  const child = execa(process.execPath, args, { extendEnv: false, env: {}, reject: false, timeout: 600_000 });
  children.push(child);
  const first = await child[Symbol.asyncIterator]().next();
  if (first.done || child.pid === undefined) throw new Error(`A server did not start: ${(await child).stderr}`);
  return { url: first.value, pid: child.pid };
}

async function applyLoad({ url, pid }: Server, script: string, seconds: number): Promise<Round> {
  const before = cpuSeconds(pid);
  const args = ["--threads", "1", "--connections", "64", "--duration", `${seconds}s`, "--script", script, url];
  const { stdout } = await execa("wrk", args, { timeout: (seconds + 30) * 1000 });
  const [requests, microseconds, errors] = /^result (.*)$/m.exec(stdout)?.[1]?.split(" ").map(Number) ?? [];
  if (!requests || !microseconds || errors !== 0) throw new Error(`Some requests to ${url} failed:\n${stdout}`);
  const elapsed = microseconds / 1e6;
  return { requests, perSecond: requests / elapsed, busy: (cpuSeconds(pid) - before) / elapsed };
}

function cpuSeconds(pid: number): number {
  return readStat(pid)?.ownCpuSeconds ?? Number.NaN;
}
