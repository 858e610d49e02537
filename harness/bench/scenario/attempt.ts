import { Bench } from "tinybench";
import type { Case } from "../../../cases/format/case.ts";
import { isRecord } from "../../../cases/format/io/json.ts";
import type { LogEvent } from "../../../cases/format/log.ts";
import type { Scenario } from "../../../cases/format/scenario.ts";
import type { Caps, FamilyReport, Measurements } from "../../../reports/bench-receipt.ts";
import { type Environment, withEnvironment } from "../../session/environment.ts";
import { type ReadyServer, readyServer } from "../../session/ready.ts";
import type { RunSettings } from "../../session/settings.ts";
import { newFamilyMark } from "../caps/family.ts";
import { Watch } from "../caps/watch.ts";
import { BackendProcesses } from "./backend-processes.ts";
import { type Facts, sha256Of } from "./facts.ts";
import { prepareSteps } from "./pass.ts";
import { type Exchange, Incomplete, sizeOf, Tally } from "./tally.ts";
import type { Turns } from "./turns.ts";

/** The speed of a shared machine changes from second to second. In short turns, both servers meet the same changes. */
const TURNS_IN_AN_ATTEMPT = 50;

export interface AttemptJob {
  /** Names the attempt's log. */
  name: string;
  settings: RunSettings;
  scenario: Scenario;
  caps: Caps;
}

interface Measured {
  measurements: Measurements;
  facts: Facts;
  serverInfo: unknown;
  catalogSha256: string;
}

export type AttemptOutcome = { family: FamilyReport | null } & (Measured | { reason: string; started: boolean });

/** Takes a fresh server through a scenario, under caps. */
export function runAttempt(job: AttemptJob, turns: Turns): Promise<AttemptOutcome> {
  const mark = newFamilyMark();
  const { id, needs, env, flags, backends } = job.scenario;
  const setup: Case = { id: `bench/${id}`, needs, env: { ...env, [mark]: "1" }, flags, backends, steps: [] };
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
    this.#backendProcesses = new BackendProcesses(job.scenario.backendProcess);
    environment.log.subscribe((event) => this.#observe(event));
  }

  async play(): Promise<AttemptOutcome> {
    const startedAt = performance.now();
    const ready = await readyServer(this.#environment);
    const startMs = performance.now() - startedAt;
    if ("kind" in ready) {
      const family = (await this.#watch?.stop()) ?? null;
      const reason = family?.breach?.message ?? `the server did not ${ready.stage}: ${ready.reason}`;
      return { family, started: false, reason };
    }
    const watch = this.#watch as Watch;
    const measured = await this.#measure(ready, watch, startMs).catch((error: unknown) => {
      if (error instanceof Incomplete) return { started: true, reason: error.message };
      throw error;
    });
    const family = await watch.stop();
    const survivors = family.cleanup.verified ? undefined : "some of its processes could not be ended";
    const reason = family.breach?.message ?? this.#trouble ?? survivors;
    return reason === undefined ? { family, ...measured } : { family, started: true, reason };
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
      const [violation] = event.violations;
      const awaited = !this.#environment.settings.target.housekeeping?.includes(event.route);
      if (violation && awaited) this.#trouble ??= `the fake plugin refused a request: ${violation.message}`;
    } else if (event.kind === "exit" && !this.#watch?.stopping) {
      this.#trouble ??= `the server ended (${event.signal ?? `status ${event.code}`})`;
    } else if (event.kind === "mcp" && isRecord(event.message.result)) {
      this.#serverInfo ??= event.message.result.serverInfo ?? null;
    }
  }

  async #measure({ client }: ReadyServer, watch: Watch, startMs: number): Promise<Measured> {
    const { cold, warmup = 0, repeat = 1, ignore = [] } = this.#job.scenario;
    if (client.toolsChanged) await client.listTools(this.#job.settings.stepSeconds);
    const steps = prepareSteps(this.#job.scenario.steps, this.#environment, client);
    let exchanges: Exchange[] = [];
    const pass = async (): Promise<void> => {
      exchanges = [];
      for (const step of steps) exchanges.push(...(await step.take()));
    };
    for (let count = 0; count < warmup; count++) await pass();
    const alternates = canAlternate(this.#job.scenario);
    if (alternates) await this.#turns.giveWay();

    watch.sample();
    const rssBefore = watch.rssMiB;
    const before = cold ? { cpuSeconds: 0, requests: 0 } : { ...watch.usage, requests: this.#requests };
    const tally = new Tally(ignore);
    const bench = new Bench({ iterations: repeat, time: 0, warmup: false, throws: true });
    let passes = 0;
    // The log is written and results are examined between passes, off the clock.
    const beforeEach = () => this.#environment.log.holdWrites();
    const afterEach = async () => {
      this.#environment.log.releaseWrites();
      for (const exchange of exchanges) tally.add(exchange);
      if (alternates && ++passes % Math.ceil(repeat / TURNS_IN_AN_ATTEMPT) === 0) await this.#turns.giveWay();
    };
    const [task] = await bench.add("pass", pass, { async: true, beforeEach, afterEach }).run();
    watch.sample();
    if (task?.result.state !== "completed") throw new Error(`tinybench ended as ${task?.result.state}`);
    const unreached = steps.find(({ route }) => route !== undefined && !this.#reachedRoutes.has(route));
    if (unreached) throw new Incomplete(`no request for ${unreached.route} reached the backend`);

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
      backendRequests: this.#requests - before.requests,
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

/** A cold server must not rest before its first call, and two backends cannot share a fixed port or folder. */
function canAlternate({ cold, backends = {} }: Scenario): boolean {
  return !cold && Object.values(backends).every(({ port, folder }) => port === undefined && folder !== "run-user");
}

function growth(before: number | null, after: number | null): number | null {
  return before === null || after === null ? null : Math.round((after - before) * 100) / 100;
}
