// The process that enters the namespaces. It holds the fake, the tap and the sampler, and starts each server.
import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sessionFiles } from "../../../cases/format/manifest.ts";
import { createPrivateHome } from "../../sandbox/environment.ts";
import { type AttemptJob, type AttemptOutcome, runAttempt } from "./attempt.ts";
import { Turns } from "./turns.ts";

const STDERR_CHARS = 2000;

export type WorkerReply = { outcome: AttemptOutcome; stderr: string } | { error: string };

/** The logs of complete attempts would fill a disk and tell nothing, so only the others reach `--out`. */
async function attemptInScratchFolder(job: AttemptJob, turns: Turns): Promise<WorkerReply> {
  await turns.take();
  const scratch = createPrivateHome();
  try {
    mkdirSync(join(scratch.root, "logs"));
    const outcome = await runAttempt({ ...job, settings: { ...job.settings, outFolder: scratch.root } }, turns);
    if (!("reason" in outcome)) return { outcome, stderr: "" };
    cpSync(join(scratch.root, "logs"), join(job.settings.outFolder, "logs"), { recursive: true });
    const stderr = readFileSync(join(scratch.root, sessionFiles(job).diagnostics), "utf8");
    return { outcome, stderr: stderr.slice(-STDERR_CHARS) };
  } catch (error) {
    return { error: (error as Error).message };
  } finally {
    scratch.remove();
    turns.end();
  }
}

process.on("message", async (round: AttemptJob[]) => {
  const turns = new Turns();
  process.send?.(await Promise.all(round.map((job) => attemptInScratchFolder(job, turns))));
});

// However the run ends, the channel closes. Exiting then kills the server and removes its folders.
for (const event of ["disconnect", "SIGINT", "SIGTERM", "SIGHUP"]) process.on(event, () => process.exit());
