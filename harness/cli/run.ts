import { plain } from "../../reports/plain-text.ts";
import { showProgress } from "../../reports/progress.ts";
import { type Flags, optionsFromFlags } from "../run/options.ts";
import { runCases } from "../run/run.ts";
import { interruptibly } from "../sandbox/interrupt.ts";
import { printResults } from "./judge.ts";
export async function run(command: string[], flags: Flags): Promise<void> {
  const { results, folder } = await interruptibly((signal) =>
    runCases(optionsFromFlags(flags, command), {
      signal,
      watchSource: async (...given) => (await import("../evidence/provenance.ts")).watchSource(...given),
      identifyServer: async (settings) => (await import("../evidence/binding.ts")).identifyServer(settings),
      updateBaseline: flags.updateBaseline === true,
      say: (line) => console.log(plain(line)),
      showProgress: (total) => showProgress(total, process.stderr, { namesFailures: !flags.updateBaseline }),
    }),
  );
  printResults(results, folder);
}
