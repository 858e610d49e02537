import { mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { packagePath } from "../../../cases/format/io/package-path.ts";
import { maskedCopy } from "../../../cases/format/io/secrets.ts";
import { sessionFiles } from "../../../cases/format/manifest.ts";
import type { Scenario } from "../../../cases/format/scenario.ts";
import { FixtureError, type FixtureFile } from "../../../fixtures/generators/fixture.ts";
import { generateSlowDecompile } from "../../../fixtures/generators/slow-decompile.ts";
import type { BenchReceipt, Caps, ServerIdentity, Side } from "../../../reports/bench-receipt.ts";
import { accessFor } from "../../run/machine.ts";
import { type Isolation, openSandbox, type Sandbox } from "../../sandbox/sandbox.ts";
import type { RunSettings } from "../../session/settings.ts";
import { pinned } from "../caps/affinity.ts";
import { readConditions } from "../conditions.ts";
import type { AttemptJob } from "./attempt.ts";
import { behindOf, lacksFake, opensFixture } from "./behind.ts";
import { CONFIDENCE, type ScenarioRun, summarize } from "./compare.ts";
import { sha256Of } from "./facts.ts";
import { identify } from "./identity.ts";
import type { WorkerReply } from "./worker.ts";

/** A side whose first attempts are all incomplete will hardly do better in the rest. */
const ATTEMPTS_BEFORE_GIVING_UP = 2;
/** Enough for a decompile of many seconds, and few enough for the analysis to end within the time of a start. */
const SLOW_BRANCHES = 3000;

export interface BenchPlan {
  scenarios: Scenario[];
  /** The baseline, if there is one, comes first. */
  servers: Map<Side, RunSettings>;
  contract: RunSettings["contract"];
  isolation: Isolation;
  caps: Caps;
  rounds: number;
  signal: AbortSignal;
  onRound(scenario: Scenario, round: number): void;
}

interface Contender {
  side: Side;
  identity: ServerIdentity;
  settings: RunSettings;
}

type Worker = ReturnType<typeof startWorker>;

export async function runRounds(plan: BenchPlan): Promise<BenchReceipt> {
  const { scenarios, contract, caps, rounds } = plan;
  const conditions = readConditions(caps);
  const servers: Contender[] = [];
  for (const [side, settings] of plan.servers) {
    const command = "command" in settings.server ? settings.server.command : [];
    const server = { command: pinned(command, caps) };
    const identity = { ...(await identify(command)), behind: behindOf(settings) };
    servers.push({ side, identity, settings: { ...settings, server } });
  }
  const runs = scenarios.map((scenario): ScenarioRun => ({ scenario, attempts: [], facts: new Map() }));
  const access = accessFor(...([...plan.servers.values()] as [RunSettings]));
  const logs = join(access.outFolder, "logs");
  mkdirSync(logs, { recursive: true });
  const sandbox = await openSandbox(plan.isolation, access);
  const worker = startWorker(sandbox, plan.signal);
  plan.signal.addEventListener("abort", worker.close);
  try {
    for (const run of runs) if (!(await playScenario(run, servers, worker, plan))) break;
  } finally {
    plan.signal.removeEventListener("abort", worker.close);
    await worker.close();
    await sandbox.close();
    if (readdirSync(logs).length === 0) rmdirSync(logs);
  }

  const receipt: BenchReceipt = {
    format: 1,
    kind: "scenarios",
    ...conditions,
    isolation: plan.isolation.kind,
    contract: { source: contract.source, sha256: sha256Of(JSON.stringify(contract)) },
    servers: Object.fromEntries(servers.map(({ side, identity }) => [side, identity])),
    rounds,
    confidence: CONFIDENCE,
    scenarios: summarize(runs, [...plan.servers.keys()]),
  };
  const secrets = servers.flatMap(({ settings }) => settings.secrets);
  return maskedCopy(receipt, secrets);
}

/** False when a server has never started, which no other scenario would change. */
async function playScenario(run: ScenarioRun, servers: Contender[], worker: Worker, plan: BenchPlan): Promise<boolean> {
  const { scenario, attempts, facts } = run;
  const onSide = (side: Side, reason: string) => (servers.length > 1 ? `${side}: ${reason}` : reason);
  for (const { side, settings } of servers) {
    const reason = lacksFake(scenario, settings);
    run.notRun ??= reason && onSide(side, reason);
  }
  const isCompiled =
    !run.notRun && scenario.fixture && servers.some(({ settings }) => opensFixture(scenario, settings));
  const fixture = isCompiled ? await compileFixture(run) : undefined;
  for (let round = 1; round <= plan.rounds && !run.notRun; round++) {
    plan.onRound(scenario, round);
    // Whatever is gained or lost by going first falls to each side in turn.
    const order = round % 2 === 1 ? servers : servers.toReversed();
    const nameOf = (side: Side) => `${scenario.id}-${side}-${round}`;
    const replies = await worker.play(
      order.map(({ side, settings }) => ({ name: nameOf(side), settings, scenario, caps: plan.caps, fixture })),
    );
    let neverStarted = false;
    for (const [index, reply] of replies.entries()) {
      if ("error" in reply) throw new Error(reply.error);
      const { outcome, stderr } = reply;
      const { side, identity } = order[index] as Contender;
      const common = { side, round, family: outcome.family };
      if (outcome.showedFixture && identity.behind?.kind === "unknown") identity.behind = { kind: "own" };
      // In a later round, a server lacks what it had before.
      if ("reason" in outcome && outcome.notRun && round === 1) {
        run.notRun ??= onSide(side, outcome.reason);
      } else if ("reason" in outcome) {
        const { log } = sessionFiles({ name: nameOf(side) });
        attempts.push({ ...common, complete: false, reason: outcome.reason, stderr, log });
        neverStarted ||= !outcome.started && identity.catalogSha256 === null;
      } else {
        const { measurements, facts: returned } = outcome;
        attempts.push({ ...common, complete: true, measurements, factsSha256: returned.sha256 });
        facts.set(returned.sha256, returned);
        identity.serverInfo ??= outcome.serverInfo;
        identity.catalogSha256 ??= outcome.catalogSha256;
      }
    }
    if (neverStarted) return false;
    const hopeless = servers.some(({ side }) => !attempts.some((one) => one.side === side && one.complete));
    if (hopeless && round >= ATTEMPTS_BEFORE_GIVING_UP) break;
  }
  return true;
}

async function compileFixture(run: ScenarioRun): Promise<AttemptJob["fixture"]> {
  try {
    const { name, bytes, symbols } = (await generateSlowDecompile(SLOW_BRANCHES)).files.at(-1) as FixtureFile;
    const functions = symbols.flatMap((symbol) => (symbol.kind === "function" ? symbol.name : []));
    return { name, base64: Buffer.from(bytes).toString("base64"), functions };
  } catch (error) {
    if (!(error instanceof FixtureError)) throw error;
    run.notRun = error.message;
    return undefined;
  }
}

function startWorker(sandbox: Sandbox, signal: AbortSignal) {
  const command = [process.execPath, "--max-semi-space-size=4", packagePath("dist/harness/bench/scenario/worker.js")];
  // Ctrl-C reaches only this process, which then closes the worker's channel.
  const worker = sandbox.start(command, ["ignore", "ignore", "pipe", "ipc"]);
  const lastWords = worker.stderr ? text(worker.stderr) : "";
  const ended = new Promise((resolve) => worker.on("exit", resolve).on("error", resolve));
  return {
    async play(round: AttemptJob[]): Promise<WorkerReply[]> {
      signal.throwIfAborted();
      const answered = new Promise<WorkerReply[]>((resolve) => worker.once("message", resolve));
      const jobs = round.map((job) => ({ ...job, settings: { ...job.settings, outFolder: sandbox.outFolder } }));
      const collectors = round.map(sandbox.expectLogs);
      // A failed send means that the worker has ended.
      worker.send(jobs, () => {});
      const replies = await Promise.race([answered, ended.then(() => undefined)]);
      signal.throwIfAborted();
      if (!replies) throw new Error(`the worker ended early (${(await lastWords).trim()})`);
      for (const collect of collectors) collect();
      return replies;
    },
    async close() {
      if (worker.connected) worker.disconnect();
      await ended;
    },
  };
}
