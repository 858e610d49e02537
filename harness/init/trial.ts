import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { hasPlugin } from "../../cases/format/target.ts";
import { counted } from "../../reports/plain-text.ts";
import { loadSubject } from "../run/options.ts";
import { runTrial, setupProblem, toolsListedIn } from "../run/trial.ts";
import { abortOnInterrupt } from "../sandbox/interrupt.ts";
import { proposePins, type TargetProposal, trialCases } from "./pins.ts";

/** Lists the server's tools, calls each once on the fake, and proposes a target from where the calls arrived. */
export async function proposeTarget(options: Config): Promise<TargetProposal> {
  const subject = loadSubject(options);
  const signal = abortOnInterrupt();
  const listing = await runTrial(
    options,
    subject,
    [{ id: "init/list", ready: "initialized", steps: [{ rpc: "tools/list" }] }],
    signal,
  );
  const problem = setupProblem(listing);
  if (problem) throw new InputError(problem);
  const tools = toolsListedIn(listing.logs[0] ?? []);
  if (!hasPlugin(subject.target)) {
    return {
      notes: [`The server lists ${counted(tools.length, "tool")}. None was called, as nothing is faked behind it.`],
    };
  }
  if (listing.results.run.isolation === "none") {
    throw new InputError(
      "init calls each of the server's tools, and without namespaces that could change your files or a real Ghidra. " +
        'See "ghidra-harness doctor" for how to get them, or write the target by hand.',
    );
  }
  // No call can leave the sandbox, so a server that connects only when called can be tried too.
  const target = { ...subject.target, bootstrap: tools.map(({ name }) => name) };
  const cases = trialCases(tools, subject.target);
  return proposePins(
    subject.target,
    cases,
    (await runTrial(options, { ...subject, target }, cases, signal)).logs[0] ?? [],
  );
}
