import { join } from "node:path";
import { describe, type TestContext, test } from "vitest";
import { type Config, ConfigSchema } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { suiteOf } from "../../reports/results.ts";
import { watchSource } from "../evidence/provenance.ts";
import { selectCases } from "../plan/select.ts";
import { withImpliedTransport } from "../run/attach.ts";
import { CONFIG_FILE, withConfigFile } from "../run/config-file.ts";
import { loadSubject, selectionOf } from "../run/options.ts";
import { runCases } from "../run/run.ts";
import { DEFAULT_OUT } from "../store/out-folder.ts";
import { argumentCheck } from "./argument-check.ts";
import { caseOutcome, type FinishedRun, runProblems } from "./outcomes.ts";

/** With these, which cases there are is known only once the run has begun. */
const COMMAND_LINE_ONLY = ["url", "backend", "shard"] as const;
const CONSENTS = ["allow-writes", "allow-destructive"] as const;

/** The options of `ghidra-harness run`, under the names that they have in `ghidra-harness.yaml`. */
export type SuiteOptions = Omit<Config, (typeof COMMAND_LINE_ONLY)[number] | "namespaces"> & { namespaces?: false };

const checkOptions = argumentCheck("options", ConfigSchema);

/** The run has its own deadlines, and the test that comes first waits for all of it. */
const NO_TIMEOUT = { timeout: 0 };

/**
 * Registers one test for each selected case, and one for the run as a whole.
 * The first of them to start makes the run, as `ghidra-harness run` does, and each reports its own part of the results.
 */
export function describeSuites(name: string, options: SuiteOptions = {}): void {
  checkOptions("describeSuites", options);
  const given: Config = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  // The command line has no flag that says no.
  const kept = CONSENTS.find((key) => given[key] === false && withConfigFile({})[key]);
  if (kept) throw new InputError(`describeSuites: cannot take back ${kept}. Remove it from ${CONFIG_FILE}.`);
  const merged = withConfigFile(given);
  const ids = selectedIds(merged);

  let run: Promise<FinishedRun> | undefined;
  const finishedRun = ({ task, signal }: TestContext): Promise<FinishedRun> => {
    const { id = "", tasks = [] } = task.suite ?? {};
    // Test files run side by side, and a folder holds one run.
    const out =
      given.out ?? join(merged.out ?? DEFAULT_OUT, "vitest", `${name.replace(/\W+/g, "-").slice(0, 60)}.${id}`);
    const isAlone = ids.includes(task.name) && tasks.filter(({ mode }) => mode === "run").length === 1;
    run ??= runCases(
      { ...given, ...(isAlone && narrowedTo(task.name, given)), out },
      { signal, watchSource, say() {} },
    );
    return run;
  };

  describe(name, () => {
    for (const id of ids) {
      test(id, NO_TIMEOUT, async (context) => {
        const { status, failure, skip, warning } = caseOutcome(await finishedRun(context), id);
        if (failure) throw new Error(failure);
        if (warning) await context.annotate(warning, "warning");
        if (skip) context.skip(skip);
        context.expect(status).toMatch(/^(pass|warn)$/);
      });
    }
    test("the run as a whole", NO_TIMEOUT, async (context) => {
      context.expect(runProblems(await finishedRun(context), ids)).toEqual([]);
    });
  });
}

/** A suite that is named has to run, so only the case's own stays. */
function narrowedTo(id: string, { suite }: Config): Config {
  return { grep: id, ...(suite && { suite: suite.filter((name) => name === suiteOf(id)) }) };
}

function selectedIds(options: Config): string[] {
  const refused = COMMAND_LINE_ONLY.find((key) => key in options);
  if (refused) throw new InputError(`describeSuites: cannot take the option ${refused}. Use ghidra-harness run.`);
  // An empty list would select the defaults.
  const [empty] = Object.entries(options).find(([, value]) => Array.isArray(value) && value.length === 0) ?? [];
  if (empty) throw new InputError(`describeSuites: the list ${empty} is empty. Fill it or leave it out.`);
  const subject = loadSubject(options);
  const ids = selectCases(selectionOf(withImpliedTransport(options, subject.target)), subject).map(
    ({ testCase }) => testCase.id,
  );
  if (ids.length === 0) throw new InputError("describeSuites: these options select no case. See ghidra-harness list.");
  return ids;
}
