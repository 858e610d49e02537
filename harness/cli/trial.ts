import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Case } from "../../cases/format/case.ts";
import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/input-error.ts";
import type { Logged } from "../../cases/format/log.ts";
import { hasPlugin, type Target } from "../../cases/format/target.ts";
import { counted } from "../../reports/plain-text.ts";
import { pairExchanges } from "../judge/exchanges.ts";
import { proposePins, type TargetProposal, trialCases } from "../plan/pins.ts";
import { executeRun } from "../run/execute.ts";
import { RunFolder } from "../run/run-folder.ts";
import { abortOnInterrupt } from "./interrupt.ts";
import { loadSubject } from "./options.ts";
import { prepareRun } from "./prepare.ts";

/** Lists the server's tools, calls each once on the fake, and proposes a target from where the calls arrived. */
export async function proposeTarget(options: Config): Promise<TargetProposal> {
  const subject = loadSubject(options);
  const signal = abortOnInterrupt();
  const trial = async (target: Target, cases: Case[]): Promise<{ events: readonly Logged[]; isolated: boolean }> => {
    const folder = new RunFolder(mkdtempSync(join(tmpdir(), "gh-init-")));
    try {
      const variants = cases.map((testCase) => ({ testCase, transport: "stdio" as const }));
      const prepared = await prepareRun(options, { ...subject, target }, variants, folder.path);
      const { manifest, settings, secrets } = prepared;
      folder.begin(manifest, secrets);
      const first = (await executeRun(manifest, folder, { ...prepared, jobs: 1, signal }))[0]?.cases[0];
      const failure = first?.findings.find(({ check }) => check === "server.starts");
      if (failure) throw new InputError([failure.message, first?.stderr ?? ""].join("\n").trim());
      const record = manifest.sessions[0] && (await folder.readSession(manifest.sessions[0]));
      return { events: record?.events ?? [], isolated: settings.isolated };
    } finally {
      rmSync(folder.path, { recursive: true, force: true });
    }
  };

  const listing: Case = { id: "init/list", ready: "initialized", steps: [{ rpc: "tools/list" }] };
  const { events, isolated } = await trial(subject.target, [listing]);
  const tools = [...pairExchanges(events).byLine.values()].at(-1)?.tools ?? [];
  if (!hasPlugin(subject.target)) {
    return {
      notes: [`The server lists ${counted(tools.length, "tool")}. None was called, as nothing is faked behind it.`],
    };
  }
  if (!isolated) {
    throw new InputError(
      "init calls each of the server's tools, and without namespaces that could change your files or a real Ghidra. " +
        'See "ghidra-harness doctor" for how to get them, or write the target by hand.',
    );
  }
  // No call can leave the sandbox, so a server that connects only when called can be tried too.
  const target = { ...subject.target, bootstrap: tools.map(({ name }) => name) };
  const cases = trialCases(tools, subject.target);
  return proposePins(subject.target, cases, (await trial(target, cases)).events);
}
