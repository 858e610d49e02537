// Runs in the sandbox. Times blocks of calls to one server in three ways, and prints the milliseconds of a call in each.

import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DEFAULT_STEP_SECONDS } from "../../../cases/format/io/limits.ts";
import { LineSplitter } from "../../../cases/format/io/lines.ts";
import { loadTarget } from "../../../cases/format/load-target.ts";
import { loadContract } from "../../../fake-ghidra/ghidra-mcp/load.ts";
import { startRelay } from "../../mcp/relay.ts";
import type { PipedProcess } from "../../sandbox/processes.ts";
import { spawnFamily } from "../../sandbox/processes.ts";
import { type Environment, withEnvironment } from "../../session/environment.ts";
import { type ReadyServer, readyServer } from "../../session/ready.ts";
import { DEFAULT_START_SECONDS } from "../../session/settings.ts";

const WARM_UP_ROUNDS = 40;
const ROUNDS = 300;
const CALLS_IN_A_BLOCK = 10;
const CALL = { name: "get_function_by_address", arguments: { address: "0x40114a" } };

export type TapRound = Record<"direct" | "tapped" | "relayed", number>;

/** One way to call the server, and what has to listen to its output meanwhile. */
interface Way {
  name: keyof TapRound;
  call(): Promise<unknown>;
  listeners: ((chunk: Buffer) => void)[];
}

let lastId = 0;

/** Does only what any client must: write, split and parse. */
function bareClient({ stdin, stdout }: PipedProcess): Way["call"] {
  let answer = (_: unknown): void => {};
  const lines = new LineSplitter(
    (line) => answer(JSON.parse(line)),
    () => answer(null),
  );
  stdout.on("data", (chunk: Buffer) => lines.push(chunk));
  return () =>
    new Promise((resolve) => {
      answer = resolve;
      stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: --lastId, method: "tools/call", params: CALL })}\n`);
    });
}

async function timeBlock({ call }: Way): Promise<number> {
  const start = performance.now();
  let reply: unknown;
  for (let count = 0; count < CALLS_IN_A_BLOCK; count++) reply = await call();
  const elapsed = performance.now() - start;
  const text = JSON.stringify(reply ?? null);
  if (!text.includes("compute_gcd")) throw new Error(`A call failed: ${text}`);
  return elapsed / CALLS_IN_A_BLOCK;
}

async function timeRounds(environment: Environment, { server, client }: ReadyServer): Promise<TapRound[]> {
  const child = server.family?.child as PipedProcess;
  const ways: Way[] = [];
  const keep = (name: Way["name"], call: Way["call"]): void => {
    ways.push({ name, call, listeners: child.stdout.listeners("data") as Way["listeners"] });
    child.stdout.removeAllListeners("data");
  };
  keep("tapped", () => client.request("tools/call", CALL, DEFAULT_STEP_SECONDS));
  keep("direct", bareClient(child));

  const served = new EventTarget();
  const relay = await startRelay(join(environment.home.root, "relay.sock"), () => {
    served.dispatchEvent(new Event("connection"));
    return { child, tap: server.tap("relay"), hangUp() {} };
  });
  const agentEnd = spawnFamily([relay.address.command, ...relay.address.args], { env: environment.home.env });
  await once(served, "connection");
  keep("relayed", bareClient(agentEnd.child));

  const rounds: TapRound[] = [];
  for (let count = 0; count < WARM_UP_ROUNDS + ROUNDS; count++) {
    const round = { direct: 0, tapped: 0, relayed: 0 };
    for (const way of count % 2 === 0 ? ways : ways.toReversed()) {
      child.stdout.removeAllListeners("data");
      for (const listener of way.listeners) child.stdout.on("data", listener);
      round[way.name] = await timeBlock(way);
    }
    rounds.push(round);
    // So that, over six rounds, each way follows each other equally often.
    if (count % 2 === 1) ways.push(...ways.splice(0, 1));
  }
  agentEnd.kill();
  relay.close();
  return rounds.slice(WARM_UP_ROUNDS);
}

const [outFolder = "", ...command] = process.argv.slice(2);
mkdirSync(join(outFolder, "logs"), { recursive: true });
const settings = {
  ...{
    server: { command },
    env: {},
    secrets: [],
    target: loadTarget("ghidra-mcp"),
    contract: loadContract(),
    outFolder,
  },
  ...{ isolated: true, startSeconds: DEFAULT_START_SECONDS, stepSeconds: DEFAULT_STEP_SECONDS },
};
await withEnvironment(
  settings,
  { name: "tap", transport: "stdio", cases: [{ id: "bench/tap", steps: [] }] },
  async (environment) => {
    const ready = await readyServer(environment);
    if ("kind" in ready) throw new Error(`The server did not start: ${ready.reason}`);
    console.log(JSON.stringify(await timeRounds(environment, ready)));
  },
);
