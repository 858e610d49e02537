import { mkdtempSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { execa, type ResultPromise } from "execa";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { median } from "../../bench/statistics.ts";

interface ThroughputRow {
  name: string;
  /** The fake's median requests a second over bare node:http's. 0 if it could not be measured. */
  ratio: number;
  /** The least ratio that holds. */
  target: number;
  holds: boolean;
  detail: string;
}

interface ThroughputOptions {
  rounds?: number;
  secondsPerRound?: number;
  /** The script that has the `serve ghidra` command. */
  cli?: string;
}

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

const MODES = [
  { name: "fake plugin, a connection for each request", target: 0.65, connection: "close" },
  { name: "fake plugin, keep-alive", target: 0.5, connection: "keep-alive" },
];

/** A read and a write, in turn. Both pass validation and have recorded replies. */
const READ = "/decompile_function?address=0x401136&timeout=60&program=sample.elf";
const WRITE = "/rename_function?program=sample.elf";
const WRITE_BODY = '{"old_name":"add_numbers","new_name":"AddTwoNumbers"}';

const LOAD_SCRIPT = `
local requests, turn = {}, 0
function init(args)
  requests[0] = wrk.format("GET", "${READ}", { Connection = args[1] })
  requests[1] = wrk.format("POST", "${WRITE}", { Connection = args[1], ["Content-Type"] = "application/json" }, [[${WRITE_BODY}]])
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
const CLOCK_TICKS_PER_SECOND = 100;

/** Compares `serve ghidra --log` with bare node:http in interleaved rounds. Needs Linux and wrk; takes about a minute. */
export async function measureFakeThroughput(options: ThroughputOptions = {}): Promise<ThroughputRow[]> {
  const { rounds = 11, secondsPerRound = 1, cli = packagePath("dist", "harness", "cli", "main.js") } = options;
  if ((await execa("wrk", ["--version"], { reject: false })).code === "ENOENT") {
    const detail = "not measured: the load generator wrk is not on PATH (on Debian: apt-get install wrk)";
    return MODES.map(({ name, target }) => ({ name, ratio: 0, target, holds: false, detail }));
  }

  const folder = mkdtempSync(join(tmpdir(), "ghidra-harness-bench-"));
  const [log, script] = [join(folder, "log.jsonl"), join(folder, "load.lua")];
  const children: ResultPromise[] = [];
  try {
    writeFileSync(script, LOAD_SCRIPT);
    const fake = await start([cli, "serve", "ghidra", "--log", log], children);
    const read = await (await fetch(fake.url + READ)).text();
    const written = await (await fetch(fake.url + WRITE, { method: "POST", body: WRITE_BODY })).text();
    const bare = await start(["--eval", BARE_SERVER, read, written], children);

    const rows: ThroughputRow[] = [];
    for (const { name, target, connection } of MODES) {
      const load = (server: Server, seconds: number) => applyLoad(server, script, connection, seconds);
      await load(bare, WARM_UP_SECONDS);
      await load(fake, WARM_UP_SECONDS);
      const bareRounds: Round[] = [];
      const fakeRounds: Round[] = [];
      for (let round = 0; round < rounds; round++) {
        truncateSync(log);
        bareRounds.push(await load(bare, secondsPerRound));
        const measured = await load(fake, secondsPerRound);
        if (statSync(log).size < measured.requests * written.length)
          throw new Error("The fake did not log every reply.");
        fakeRounds.push(measured);
      }
      rows.push(compare(name, target, fakeRounds, bareRounds));
    }
    return rows;
  } finally {
    for (const child of children) child.kill();
    await Promise.all(children);
    rmSync(folder, { recursive: true, force: true });
  }
}

function compare(name: string, target: number, fake: Round[], bare: Round[]): ThroughputRow {
  const fakeRate = median(fake.map(({ perSecond }) => perSecond));
  const bareRate = median(bare.map(({ perSecond }) => perSecond));
  const busy = median(bare.map((round) => round.busy));
  const ratio = fakeRate / bareRate;
  const saturated = busy >= MIN_BARE_BUSY;
  const detail =
    `${Math.round(fakeRate)} against ${Math.round(bareRate)} requests a second, medians of ${fake.length} rounds; ` +
    `bare server ${Math.round(busy * 100)}% busy; load average ${loadavg()[0]?.toFixed(1)}` +
    (saturated ? "" : "; not valid, as the bare server was not the bottleneck: measure on a quiet machine");
  return { name, ratio, target, holds: saturated && ratio >= target, detail };
}

async function start(args: string[], children: ResultPromise[]): Promise<Server> {
  const child = execa(process.execPath, args, { extendEnv: false, env: {}, reject: false, timeout: 600_000 });
  children.push(child);
  const first = await child[Symbol.asyncIterator]().next();
  if (first.done || child.pid === undefined) throw new Error(`A server did not start: ${(await child).stderr}`);
  return { url: first.value, pid: child.pid };
}

async function applyLoad({ url, pid }: Server, script: string, connection: string, seconds: number): Promise<Round> {
  const before = cpuSeconds(pid);
  const args = [
    "--threads",
    "1",
    "--connections",
    "64",
    "--duration",
    `${seconds}s`,
    "--script",
    script,
    url,
    connection,
  ];
  const { stdout } = await execa("wrk", args, { timeout: (seconds + 30) * 1000 });
  const [requests, microseconds, errors] = /^result (.*)$/m.exec(stdout)?.[1]?.split(" ").map(Number) ?? [];
  if (!requests || !microseconds || errors !== 0) throw new Error(`Some requests to ${url} failed:\n${stdout}`);
  const elapsed = microseconds / 1e6;
  return { requests, perSecond: requests / elapsed, busy: (cpuSeconds(pid) - before) / elapsed };
}

function cpuSeconds(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const [user, system] = stat
    .slice(stat.lastIndexOf(") ") + 2)
    .split(" ")
    .slice(11, 13);
  return (Number(user) + Number(system)) / CLOCK_TICKS_PER_SECOND;
}
