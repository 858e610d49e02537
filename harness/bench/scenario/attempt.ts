import { Bench } from "tinybench";
import type { Case } from "../../../cases/format/case.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import type { LogEvent } from "../../../cases/format/log.ts";
import { backendOf } from "../../../cases/format/target.ts";
import { LAUNCH_ROUTE } from "../../../fake-ghidra/rea/profile.ts";
import type { Caps, FamilyReport, Measurements } from "../../../reports/bench-receipt.ts";
import { Unanswered } from "../../answers/examiner.ts";
import { type Environment, withEnvironment } from "../../session/environment.ts";
import { type ReadyServer, readyServer } from "../../session/ready.ts";
import type { RunSettings } from "../../session/settings.ts";
import { newFamilyMark } from "../caps/family.ts";
import { Watch } from "../caps/watch.ts";
import { BackendProcesses } from "./backend-processes.ts";
import { behindOf, opensFixture } from "./behind.ts";
import { Cast, NotRun, type Play } from "./cast.ts";
import { type Facts, sha256Of } from "./facts.ts";
import { CANCELLED, prepareSteps } from "./pass.ts";
import { type Exchange, Incomplete, sizeOf, Tally } from "./tally.ts";
import type { Turns } from "./turns.ts";

/** The speed of a shared machine changes from second to second. In short turns, both servers meet the same changes. */
const TURNS_IN_AN_ATTEMPT = 50;

export interface AttemptJob extends Play {
  /** Names the attempt's log. */
  name: string;
  settings: RunSettings;
  caps: Caps;
}

interface Measured {
  measurements: Measurements;
  facts: Facts;
  serverInfo: unknown;
  catalogSha256: string;
}

export type AttemptOutcome = { family: FamilyReport | null; showedFixture?: boolean } & (
  | Measured
  | { reason: string; started: boolean; notRun?: boolean }
);

/** Takes a fresh server through a scenario, under caps. */
export function runAttempt(job: AttemptJob, turns: Turns): Promise<AttemptOutcome> {
  const mark = newFamilyMark();
  const { id, needs, env, flags, backends } = job.scenario;
  const setup: Case = { id: `bench/${id}`, needs, env: { ...env, [mark]: "1" }, flags, backends, steps: [] };
  if (opensFixture(job.scenario, job.settings)) setup.ready = "opened";
  return withEnvironment(job.settings, { name: job.name, transport: "stdio", cases: [setup] }, (environment) =>
    new AttemptRun(job, environment, mark, turns).play(),
  );
}

class AttemptRun {
  readonly #job: AttemptJob;
  readonly #environment: Environment;
  readonly #mark: string;
  readonly #turns: Turns;
  readonly #backendProcesses: BackendProcesses;
  readonly #reachedRoutes = new Set<string>();
  #watch: Watch | undefined;
  #requests = 0;
  #serverInfo: unknown = null;
  /** The first thing that happened beside the steps and that spoils the attempt. */
  #trouble: string | undefined;

  constructor(job: AttemptJob, environment: Environment, mark: string, turns: Turns) {
    this.#job = job;
    this.#environment = environment;
    this.#mark = mark;
    this.#turns = turns;
    this.#backendProcesses = new BackendProcesses(this.#logsLaunches ? undefined : job.scenario.backendProcess);
    this.#backendProcesses.isOpening = environment.setup.ready === "opened";
    environment.log.subscribe((event) => this.#observe(event));
  }

  /** The fake of a launched Ghidra logs each launch, and does not run under Ghidra's name. */
  get #logsLaunches(): boolean {
    return backendOf(this.#job.settings.target) === "rea";
  }

  async play(): Promise<AttemptOutcome> {
    const startedAt = performance.now();
    const ready = await readyServer(this.#environment);
    if ("kind" in ready) {
      const family = (await this.#watch?.stop()) ?? null;
      const reason = family?.breach?.message ?? `the server did not ${ready.stage}: ${ready.reason}`;
      return { family, started: false, reason };
    }
    const watch = this.#watch as Watch;
    const measured = await this.#measure(ready, watch, startedAt).catch((error: unknown) => {
      if (error instanceof NotRun) return { started: true, reason: error.message, notRun: true };
      if (error instanceof Incomplete || error instanceof Unanswered) return { started: true, reason: error.message };
      throw error;
    });
    const family = await watch.stop();
    const survivors = family.cleanup.verified ? undefined : "some of its processes could not be ended";
    const reason = family.breach?.message ?? this.#trouble ?? survivors;
    const showedFixture = ready.examiner?.program.file !== undefined;
    return { family, showedFixture, ...(reason === undefined ? measured : { started: true, reason }) };
  }

  #observe(event: LogEvent): void {
    if (event.kind === "spawn" && event.pid !== null) {
      this.#watch = new Watch({
        pid: event.pid,
        mark: this.#mark,
        caps: this.#job.caps,
        onSample: (running) => this.#backendProcesses.observe(running),
        onBreach: () => void this.#watch?.stop(),
      });
    } else if (event.kind === "request") {
      this.#requests++;
      this.#reachedRoutes.add(event.route);
      if (this.#logsLaunches && event.route === LAUNCH_ROUTE) this.#backendProcesses.note(`${this.#requests}`);
      const [violation] = event.violations;
      const awaited = !this.#environment.settings.target.housekeeping?.includes(event.route);
      if (violation && awaited) this.#trouble ??= `the fake plugin refused a request: ${violation.message}`;
    } else if (event.kind === "exit" && !this.#watch?.stopping) {
      this.#trouble ??= `the server ended (${event.signal ?? `status ${event.code}`})`;
    } else if (event.kind === "mcp" && isRecord(event.message.result)) {
      this.#serverInfo ??= event.message.result.serverInfo ?? null;
    }
  }

  async #measure(ready: ReadyServer, watch: Watch, startedAt: number): Promise<Measured> {
    const { client } = ready;
    const { scenario } = this.#job;
    const { cold, warmup = 0, repeat = 1, ignore = [] } = scenario;
    const readyAt = performance.now();
    if (client.toolsChanged) await client.listTools(this.#job.settings.stepSeconds);
    const cast = new Cast(this.#job, this.#environment, ready);
    const steps = await prepareSteps(scenario, this.#environment, client, cast);
    // On a real Ghidra the roles were tried, and the first call of each may be what a cold server is slow at.
    const startMs = (cast.isReal ? performance.now() : readyAt) - startedAt;
    const setOpening = (isOpening: boolean): void => {
      if (isOpening === this.#backendProcesses.isOpening) return;
      watch.sample();
      this.#backendProcesses.isOpening = isOpening;
    };
    setOpening(false);
    let exchanges: Exchange[] = [];
    let hasCancelled = false;
    const pass = async (): Promise<void> => {
      exchanges = [];
      for (const [index, step] of steps.entries()) {
        // A server may launch its backend only at the first question after an open.
        setOpening([index, index - 1].some((at) => scenario.steps[at]?.role === "open"));
        exchanges.push(...(await step.take()));
      }
    };
    for (let count = 0; count < warmup; count++) await pass();
    const alternates = canAlternate(this.#job);
    if (alternates) await this.#turns.giveWay();

    watch.sample();
    const rssBefore = watch.rssMiB;
    const before = cold ? { cpuSeconds: 0, requests: 0 } : { ...watch.usage, requests: this.#requests };
    const tally = new Tally(ignore, cast.ownNames);
    const bench = new Bench({ iterations: repeat, time: 0, warmup: false, throws: true });
    let passes = 0;
    // The log is written and results are examined between passes, off the clock.
    const beforeEach = () => this.#environment.log.holdWrites();
    const afterEach = async () => {
      this.#environment.log.releaseWrites();
      for (const exchange of exchanges) tally.add(exchange);
      hasCancelled ||= exchanges.some(({ result }) => result === CANCELLED);
      if (alternates && ++passes % Math.ceil(repeat / TURNS_IN_AN_ATTEMPT) === 0) await this.#turns.giveWay();
    };
    const [task] = await bench.add("pass", pass, { async: true, beforeEach, afterEach }).run();
    watch.sample();
    if (task?.result.state !== "completed") throw new Error(`tinybench ended as ${task?.result.state}`);
    const unreached = steps.find(({ route }) => route !== undefined && !this.#reachedRoutes.has(route));
    if (unreached) throw new Incomplete(`no request for ${unreached.route} reached the backend`);
    if (!hasCancelled && scenario.steps.some(({ role, cancelAfter }) => role && cancelAfter))
      throw new Incomplete("every call was answered before it could be cancelled");

    const { latency, totalTime } = task.result;
    const { cpuSeconds, peakRssMiB } = watch.usage;
    const catalogJson = JSON.stringify(client.tools);
    const catalog = sizeOf(catalogJson);
    const ifRepeated = (value: number | null) => (repeat > 1 ? value : null);
    const measurements: Measurements = {
      wallMs: totalTime + (cold ? startMs : 0),
      medianMs: ifRepeated(latency.p50),
      p99Ms: ifRepeated(latency.p99),
      marginPercent: ifRepeated(latency.rme),
      cpuSeconds: growth(before.cpuSeconds, cpuSeconds),
      peakRssMiB,
      memoryGrowthMiB: ifRepeated(growth(rssBefore, watch.rssMiB)),
      backendRequests: behindOf(this.#job.settings).kind === "fake" ? this.#requests - before.requests : null,
      backendRestarts: this.#backendProcesses.restarts,
      catalogBytes: catalog.bytes,
      catalogTokens: catalog.tokens,
      argumentBytes: tally.arguments.bytes,
      argumentTokens: tally.arguments.tokens,
      resultBytes: tally.results.bytes,
      resultTokens: tally.results.tokens,
    };
    return { measurements, facts: tally.facts(), serverInfo: this.#serverInfo, catalogSha256: sha256Of(catalogJson) };
  }
}

function canAlternate({ scenario: { cold, backends = {} }, settings: { target }, fixture }: AttemptJob): boolean {
  // A cold server must not rest before its first call, and a cancelled decompile would run on in the other's turn.
  if (cold || fixture) return false;
  // Two backends cannot share a fixed port or folder.
  return (
    !target.listenOn && Object.values(backends).every(({ port, folder }) => port === undefined && folder !== "run-user")
  );
}

function growth(before: number | null, after: number | null): number | null {
  return before === null || after === null ? null : Math.round((after - before) * 100) / 100;
}
