import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { readStat } from "./proc.ts";
import { atRest } from "./waits.ts";

async function started(work) {
  const child = spawn(process.execPath, ["-e", `fs.writeSync(1, "go"); ${work}; setInterval(() => {}, 1e6)`]);
  onTestFinished(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  return child;
}

test("a server is at rest only once its work is done", async () => {
  const child = await started(
    'while (process.cpuUsage().user + process.cpuUsage().system < 250_000); process.title = "done"',
  );
  expect(await atRest([readStat(child.pid)], () => readStat(child.pid).name)).toBe("done");
});

test("a server that never rests is not waited for", async () => {
  const child = await started("for (;;);");
  expect(await atRest([readStat(child.pid)], () => readStat(child.pid).alive)).toBe(true);
});
