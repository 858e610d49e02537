import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Case } from "../../cases/format/case.ts";
import type { Config } from "../../cases/format/config.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import type { Logged } from "../../cases/format/log.ts";
import { hasPlugin, type Target } from "../../cases/format/target.ts";
import { counted } from "../../reports/plain-text.ts";
import { pairExchanges } from "../judge/exchanges.ts";
import { recordRun } from "../run/execute.ts";
import { loadSubject } from "../run/options.ts";
import { prepareRun } from "../run/prepare.ts";
import { abortOnInterrupt } from "../sandbox/interrupt.ts";
import { RunFolder } from "../store/run-folder.ts";
import { proposePins, type TargetProposal, trialCases } from "./pins.ts";

/** Lists the server's tools, calls each once on the fake, and proposes a target from where the calls arrived. */
export async function proposeTarget(options: Config): Promise<TargetProposal> {
  const subject = loadSubject(options);
  const signal = abortOnInterrupt();
  const trial = async (target: Target, cases: Case[]): Promise<{ events: readonly Logged[]; isolated: boolean }> => {
    const folder = new RunFolder(mkdtempSync(join(tmpdir(), "gh-init-")));
    try {
      const variants = cases.map((testCase) => ({ testCase, transport: "stdio" as const }));
      const prepared = await prepareRun(options, { ...subject, target }, variants, folder.path);
      let events: readonly Logged[] = [];
      const {
        cases: [first],
      } = await recordRun(prepared, { folder: folder.path, jobs: 1, signal }, async (play) => {
        const { sessions } = prepared.manifest;
        await play(sessions);
        events = (sessions[0] && (await folder.readSession(sessions[0])))?.events ?? [];
        return undefined;
      });
      const failure = first?.findings.find(({ check }) => check === "server.starts");
      if (failure) throw new InputError([failure.message, first?.stderr ?? ""].join("\n").trim());
      return { events, isolated: prepared.settings.isolated };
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
