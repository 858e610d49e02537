import { plain } from "../../reports/plain-text.ts";
import { showProgress } from "../../reports/progress.ts";
import { identifyServer } from "../evidence/binding.ts";
import { watchSource } from "../evidence/provenance.ts";
import { type Flags, optionsFromFlags } from "../run/options.ts";
import { runCases } from "../run/run.ts";
import { interruptibly } from "../sandbox/interrupt.ts";
import { printResults } from "./judge.ts";
export async function run(command: string[], flags: Flags): Promise<void> {
  const { results, folder } = await interruptibly((signal) =>
    runCases(optionsFromFlags(flags, command), {
      signal,
      watchSource,
      identifyServer,
      updateBaseline: flags.updateBaseline === true,
      say: (line) => console.log(plain(line)),
      showProgress: (total) => showProgress(total, process.stderr),
    }),
  );
  printResults(results, folder);
}
