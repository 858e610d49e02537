// Runs in the sandbox. Prints the milliseconds of paired blocks of calls to one server, without and with the tap.
import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { loadTarget } from "../../../cases/format/load-target.ts";
import { loadContract } from "../../../fake-ghidra/contract/load.ts";
import { DEFAULT_START_SECONDS, DEFAULT_STEP_SECONDS } from "../../run/job.ts";
import { readyServer } from "../../run/ready.ts";
import { withStage } from "../../run/stage.ts";
import { LineSplitter } from "../../tap/lines.ts";

const WARM_UP_BLOCKS = 20;
const BLOCKS = 150;
const CALLS_IN_A_BLOCK = 20;
const CALL = { name: "get_function_by_address", arguments: { address: "0x40114a" } };

type Reply = { result?: unknown } | undefined;

/** The milliseconds of one call, averaged over a block. */
async function timeBlock(call: () => Promise<Reply>): Promise<number> {
  const start = performance.now();
  let reply: Reply;
  for (let count = 0; count < CALLS_IN_A_BLOCK; count++) reply = await call();
  const elapsed = performance.now() - start;
  if (!JSON.stringify(reply ?? null).includes("compute_gcd"))
    throw new Error(`A call failed: ${JSON.stringify(reply)}`);
  return elapsed / CALLS_IN_A_BLOCK;
}

/** Takes the tap off the server's output, and does only what any client must: write, split and parse. */
async function timeUntapped({ stdin, stdout }: ChildProcessWithoutNullStreams): Promise<number> {
  const tap = stdout.listeners("data") as ((chunk: Buffer) => void)[];
  let answer = (_: Reply): void => {};
  const lines = new LineSplitter(
    (line) => answer(JSON.parse(line)),
    () => answer(undefined),
  );
  stdout.removeAllListeners("data").on("data", (chunk: Buffer) => lines.push(chunk));
  const milliseconds = await timeBlock(
    () =>
      new Promise((resolve) => {
        answer = resolve;
        stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: --lastId, method: "tools/call", params: CALL })}\n`);
      }),
  );
  stdout.removeAllListeners("data");
  for (const listener of tap) stdout.on("data", listener);
  return milliseconds;
}

let lastId = 0;
const [outFolder = "", ...command] = process.argv.slice(2);
mkdirSync(join(outFolder, "logs"), { recursive: true });
const settings = {
  ...{ server: { command }, env: {}, target: loadTarget("ghidra-mcp"), contract: loadContract(), outFolder },
  ...{ isolated: true, startSeconds: DEFAULT_START_SECONDS, stepSeconds: DEFAULT_STEP_SECONDS },
};
const cases = [{ id: "bench/tap", steps: [] }];
await withStage(settings, { name: "tap", transport: "stdio", cases }, async (stage) => {
  const ready = await readyServer(stage);
  if ("kind" in ready) throw new Error(`The server did not start: ${ready.reason}`);
  const child = ready.server.family?.child as ChildProcessWithoutNullStreams;
  const tapped = () => timeBlock(() => ready.client.request("tools/call", CALL, DEFAULT_STEP_SECONDS));
  const pairs: number[][] = [];
  for (let block = 0; block < WARM_UP_BLOCKS + BLOCKS; block++) {
    if (block % 2 === 0) pairs.push([await timeUntapped(child), await tapped()]);
    else pairs.push([await tapped(), await timeUntapped(child)].reverse());
  }
  console.log(JSON.stringify(pairs.slice(WARM_UP_BLOCKS)));
});
