import { plain } from "../../reports/plain-text.ts";
import { exitStatus } from "../../reports/results.ts";
import { runAudit } from "../audit/audit.ts";
import { type Flags, optionsFromFlags } from "../run/options.ts";
import { abortOnInterrupt } from "../sandbox/interrupt.ts";
import { printResults } from "./judge.ts";

interface AuditFlags extends Flags {
  config?: string[];
  onlyConfig?: boolean;
  agentArg?: string[];
  serverName?: string[];
  catalog?: string;
  policy: string;
  suggest?: boolean;
  apply?: boolean;
  strict?: boolean;
}

export async function audit(command: string[], flags: AuditFlags): Promise<void> {
  const statuses: number[] = [];
  const say = (line: string): void => console.log(plain(line));
  await runAudit(optionsFromFlags(flags, command), {
    configs: flags.config ?? [],
    onlyConfigs: flags.onlyConfig ?? false,
    agentArgs: flags.agentArg ?? [],
    serverNames: flags.serverName ?? [],
    catalog: flags.catalog,
    policy: flags.policy,
    strict: flags.strict ?? false,
    suggest: flags.suggest ?? flags.apply ?? false,
    apply: flags.apply ?? false,
    signal: abortOnInterrupt(),
    say,
    report(results, folder, advice) {
      printResults(results, folder);
      for (const line of advice) say(line);
      statuses.push(exitStatus(results));
    },
  });
  process.exitCode = statuses.includes(1) ? 1 : Math.max(...statuses);
}
