import { Command, InvalidArgumentError } from "commander";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Caps } from "../../reports/bench-receipt.ts";
import type { ExecOptions } from "./bench-exec.ts";
import type { ScenarioOptions } from "./bench-scenarios.ts";
import { REFERENCE, refuseEmptyCommand, repeatable, whole } from "./options.ts";

interface BenchOptions extends ExecOptions, ScenarioOptions {
  cpus?: string;
  maxRss?: number;
  maxCpu?: number;
  maxTasks?: number;
  maxWall?: number;
}

const FOR_SCENARIOS = "For scenarios:";
const FOR_EXEC = "For bench exec:";

export function benchCommand(): Command {
  return new Command("bench")
    .description("measure a server or compare two; `bench exec` runs any command under the caps")
    .usage("[SCENARIO...|exec] [options] [-- COMMAND...]")
    .argument(
      "[scenario...]",
      "cold-start, catalog, latency, overlap, large-result, soak, task or a file (default: all)",
    )
    .option("--out <dir>", "where to write receipt.json", ".ghidra-harness/bench")
    .option("--no-namespaces", "run scenarios with no sandbox, and `bench exec` with no pid namespace")
    .optionsGroup("Caps on a process and all its descendants:")
    .option("--max-rss <mib>", "resident memory, in MiB", positiveNumber)
    .option("--max-cpu <s>", "CPU time, in seconds", positiveNumber)
    .option("--max-wall <s>", "elapsed time, in seconds", positiveNumber)
    .option("--max-tasks <n>", "the number of processes and threads", whole(1_000_000))
    .option("--cpus <list>", "the CPUs to run on, such as 0 or 0,2-3")
    .hook("preAction", refuseEmptyCommand)
    .optionsGroup(FOR_SCENARIOS)
    .option("--reference", REFERENCE)
    .option("--baseline <command>", "compare with this server: a command in quotes, or `reference`")
    .option("--rounds <n>", "fresh servers for each scenario (default: 3, or 12 with a baseline)", whole(1_000_000))
    .option("--repeat <n>", "measured passes in a round, in place of the scenario's own number", whole(1_000_000))
    .option("--ignore <field>", "leave this field out when results are compared", repeatable())
    .option(
      "--budget <metric=limit>",
      "fail above this, such as p99Ms=20, or wallMs=1.1x of the baseline",
      repeatable(),
    )
    .option("--target <name|file>", "how to drive the server (default: ghidra-mcp)")
    .option("--baseline-target <name|file>", "how to drive the baseline, if it differs")
    .option("--contract <dir>", "a ghidra-mcp checkout or a recorded contract")
    .option("--plugin <command>", `put this real plugin behind a bridge; it takes \${binary} and \${port}`)
    .option("--writable <dir>", "keep what a server writes in this folder; repeatable", repeatable())
    .option("--allow-writes", "open and change the fixture, also with --writable or --no-namespaces")
    .option("--env <name[=value]>", "a variable for each server", repeatable())
    .option(
      "--start-timeout <s>",
      "how long a server may take to start (default: 20, or 120 on a real Ghidra)",
      positiveNumber,
    )
    .optionsGroup(FOR_EXEC)
    .option("--linger <s>", "how long processes may outlive the command (default: 5)", positiveNumber)
    .action(async (words: string[], options: BenchOptions, self: Command) => {
      const { names, command } = splitAtDashes(words);
      const { cpus, maxRss, maxCpu, maxTasks, maxWall } = options;
      const caps: Caps = { cpus, rssMiB: maxRss, cpuSeconds: maxCpu, tasks: maxTasks, wallSeconds: maxWall };
      if (names[0] === "exec") {
        refuseOptions(self, FOR_SCENARIOS, "is for scenarios, not for `bench exec`");
        if (names.length > 1 || command.length === 0) throw new InputError("Use: bench exec [options] -- COMMAND...");
        process.exitCode = await (await import("./bench-exec.ts")).benchExec(command, caps, options);
      } else {
        refuseOptions(self, FOR_EXEC, "is only for `bench exec`");
        process.exitCode = await (await import("./bench-scenarios.ts")).benchScenarios(names, command, caps, options);
      }
    });
}

/** Commander joins the words before and after `--`. */
function splitAtDashes(words: string[]): { names: string[]; command: string[] } {
  const dashes = process.argv.indexOf("--");
  const at = dashes < 0 ? words.length : words.length - (process.argv.length - dashes - 1);
  return { names: words.slice(0, at), command: words.slice(at) };
}

function refuseOptions(command: Command, group: string, why: string): void {
  const given = command.options.find(
    (option) => option.helpGroupHeading === group && command.getOptionValue(option.attributeName()) !== undefined,
  );
  if (given) throw new InputError(`${given.long} ${why}. Leave it out.`);
}

function positiveNumber(text: string): number {
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Give a number above 0, with no unit.");
}
