import { join } from "node:path";
import { split } from "shlex";
import { InputError } from "../../cases/format/io/input-error.ts";
import { loadScenarios } from "../../cases/format/load-scenarios.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { type Budgets, METRIC_NAMES, type Scenario } from "../../cases/format/scenario.ts";
import type { Target } from "../../cases/format/target.ts";
import { benchMarkdown } from "../../reports/bench-markdown.ts";
import { type BenchReceipt, benchExitStatus, type Caps } from "../../reports/bench-receipt.ts";
import { plain } from "../../reports/plain-text.ts";
import { resolveCaps } from "../bench/caps/affinity.ts";
import { openBenchOutput } from "../bench/output.ts";
import { behindOf, opensFixture } from "../bench/scenario/behind.ts";
import { type BenchPlan, runRounds } from "../bench/scenario/rounds.ts";
import { CONFIG_FILE, type Options, withConfigFile } from "../run/config-file.ts";
import { loadSubject, optionsFromFlags } from "../run/options.ts";
import { prepareRun } from "../run/prepare.ts";
import { interruptibly } from "../sandbox/interrupt.ts";
import { GHIDRA_START_SECONDS } from "../session/settings.ts";
import { addToStepSummary } from "./github.ts";

export interface ScenarioOptions {
  out: string;
  namespaces: boolean;
  baseline?: string;
  baselineTarget?: string;
  target?: string;
  contract?: string;
  env?: string[];
  rounds?: number;
  repeat?: number;
  ignore?: string[];
  budget?: string[];
}

/** Prints the Markdown report, and returns the exit status. */
export async function benchScenarios(
  names: string[],
  command: string[],
  caps: Caps,
  options: ScenarioOptions,
): Promise<number> {
  const { out, baseline, baselineTarget, rounds = baseline ? 12 : 3 } = options;
  const scenarios = loadScenarios(names).map((scenario) => withOptions(scenario, options));
  const config = withConfigFile(optionsFromFlags({ ...options }, command));
  if (config.url) throw new InputError(`${CONFIG_FILE} names a URL, but \`bench\` starts its servers. Add -- COMMAND.`);
  const subject = loadSubject(config);
  const { target, contract } = subject;
  const prepare = async (server: Options, target: Target) => {
    requireFeatures(scenarios, target);
    const prepared = await prepareRun({ ...config, ...server }, { ...subject, target }, [], out);
    prepared.hidden.addSetups(scenarios);
    const { settings } = prepared;
    if (config.plugin !== undefined && behindOf(settings).kind !== "plugin")
      throw new InputError(`--plugin is for a bridge, and the target ${target.name} has no plugin. Leave it out.`);
    if (scenarios.some((scenario) => opensFixture(scenario, settings)))
      settings.startSeconds = config["start-timeout"] ?? target.startSeconds ?? GHIDRA_START_SECONDS;
    return prepared;
  };
  const servers: BenchPlan["servers"] = new Map();
  if (baseline !== undefined) {
    const words = parseCommand(baseline);
    const { settings } = await prepare(
      { command: words, reference: !words, cwd: undefined },
      baselineTarget ? loadTarget(baselineTarget) : target,
    );
    servers.set("baseline", settings);
  }
  const { settings, isolation } = await prepare({}, target);
  servers.set("candidate", settings);
  if (isolation.kind === "none") console.error("No namespaces: the servers share this machine's network and files.");

  const plan = { scenarios, servers, contract, isolation, caps: await resolveCaps(caps), rounds };
  const output = openBenchOutput(out, "scenarios");
  const receipt = await interruptibly((signal) =>
    runRounds({
      ...plan,
      signal,
      onRound({ id }, round) {
        if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${id}: round ${round} of ${rounds}`);
        else if (round === 1) console.error(`${id}: ${rounds} round(s)`);
      },
    }),
  );
  if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");

  const markdown = benchMarkdown(receipt);
  process.stdout.write(markdown);
  addToStepSummary(markdown.split("\n\n"));
  explain(receipt, out);
  console.error(`Receipt: ${await output.save(receipt, markdown)}`);
  return benchExitStatus(receipt);
}

function withOptions(scenario: Scenario, { repeat, ignore = [], budget = [], baseline }: ScenarioOptions): Scenario {
  const budgets = budget.map((entry) => {
    const [, metric, limit, times] = /^(\w+)=(\d+(?:\.\d+)?)(x?)$/.exec(entry) ?? [];
    if (!METRIC_NAMES.some((name) => name === metric)) {
      throw new InputError(
        `--budget ${entry}: write METRIC=50 or METRIC=1.1x, with one of: ${METRIC_NAMES.join(", ")}.`,
      );
    }
    if (times && !baseline) throw new InputError(`--budget ${entry} is a ratio. Name a server with --baseline.`);
    return [metric, times ? `${limit}x` : Number(limit)];
  });
  return {
    ...scenario,
    repeat: repeat ?? scenario.repeat,
    ignore: [...(scenario.ignore ?? []), ...ignore],
    budgets: { ...scenario.budgets, ...(Object.fromEntries(budgets) as Budgets) },
  };
}

/** Undefined stands for the reference bridge. */
function parseCommand(text: string): string[] | undefined {
  if (text === "reference") return undefined;
  try {
    const words = split(text);
    if (words.length === 0) throw new Error("It is empty");
    return /^\w+=/.test(text) ? ["env", ...words] : words;
  } catch (error) {
    throw new InputError(`--baseline: ${(error as Error).message}. Give a command in quotes, or \`reference\`.`);
  }
}

function requireFeatures(scenarios: Scenario[], { name, features = {} }: Target): void {
  for (const { id, needs = [] } of scenarios) {
    const missing = needs.find((feature) => !Object.hasOwn(features, feature));
    if (missing)
      throw new InputError(`The scenario ${id} needs ${missing}, which the target ${name} does not declare.`);
  }
}

/** What the person at the terminal needs, and a pull request does not. */
function explain({ scenarios }: BenchReceipt, out: string): void {
  for (const { id, attempts } of scenarios) {
    const attempt = attempts.find((one) => !one.complete);
    if (!attempt) continue;
    console.error(`\n${id}: the log of the first incomplete attempt is ${join(out, attempt.log)}`);
    if (attempt.stderr) console.error(`The server's last stderr:\n${attempt.stderr.split("\n").map(plain).join("\n")}`);
  }
  if (scenarios.some(({ comparison }) => comparison?.differences.length)) {
    console.error("\nIf a field that differs is no fact of the program, leave it out with --ignore FIELD.");
  }
}
