import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { loadHttpContract } from "../../fake-ghidra/backends.ts";
import { diffContracts } from "../../fake-ghidra/contract/diff.ts";
import { checkCheckout } from "../../fake-ghidra/ghidra-mcp/check.ts";
import { liveAddress } from "../../fake-ghidra/ghidra-mcp/live/client.ts";
import { type RecordedServer, recordReplies } from "../../fake-ghidra/ghidra-mcp/live/record.ts";
import { refuseForeignFiles, saveRecording } from "../../fake-ghidra/ghidra-mcp/live/save.ts";
import { surveyPlugin } from "../../fake-ghidra/ghidra-mcp/live/survey.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { plain, someOf } from "../../reports/plain-text.ts";
import { harnessVersion } from "../store/version.ts";

interface RecordFlags {
  url: string[];
  out: string;
  program?: string;
  timeout: number;
}

export async function record({ url: urls, out, program, timeout }: RecordFlags): Promise<void> {
  const addresses = urls.map((url) => liveAddress("--url", url, process.env.GHIDRA_MCP_AUTH_TOKEN));
  refuseForeignFiles(out);
  const known = loadContract().routes;
  const servers: RecordedServer[] = [];
  for (const address of addresses) {
    const survey = await surveyPlugin(address, known);
    if (servers.some(({ profile }) => profile === survey.profile)) {
      throw new InputError(`--url ${address.url}: this is a second ${survey.profile} server. Give one of each kind.`);
    }
    const recorded = await recordReplies(address, survey, { program, seconds: timeout });
    // A plugin that has ended would otherwise pass for one with few replies, and replace a good recording.
    await surveyPlugin(address, known);
    servers.push(recorded);
    const { profile, routes, exchanges, leftOut } = recorded;
    const errors = exchanges.filter(({ error }) => error).length;
    print([
      `${profile}: ${routes.length} routes, ${exchanges.length} replies (${errors} of them errors)`,
      ...[...groupBy(leftOut, ({ reason }) => reason.replace(/ its parameter .*/, " a parameter"))].map(
        ([reason, group]) =>
          `  left out ${someOf(
            group.map(({ path }) => path),
            2,
          )}: ${reason}`,
      ),
    ]);
  }
  saveRecording(out, servers, harnessVersion());
  print([`Wrote ${out}. Its replies hold the program's names, strings and code: read them before you share them.`]);
}

export function check(folder: string, { json }: { json?: boolean }): void {
  const findings = checkCheckout(folder, loadContract().routes);
  const groups = [...groupBy(findings, ({ kind }) => kind)];
  if (json) {
    const summary = Object.fromEntries(groups.map(([kind, { length }]) => [kind, length]));
    console.log(JSON.stringify({ format: 1, summary, findings }, null, 2));
  } else {
    print([
      ...groups.flatMap(([kind, group]) => [
        `${kind} (${group.length})`,
        ...group.map(({ subject, message }) => `  ${subject}: ${message}`),
        "",
      ]),
      findings.length === 0
        ? "No drift."
        : `Drift: ${groups.map(([kind, { length }]) => `${length} ${kind}`).join(", ")}.`,
    ]);
  }
  process.exitCode = findings.length > 0 ? 1 : 0;
}

export function diff(before: string, after: string, flags: { json?: boolean; allowAdditive?: boolean }): void {
  const load = (name: string) => loadHttpContract(name === "embedded" ? undefined : name);
  const { servers, changes } = diffContracts(load(before), load(after));
  const ofLevel = (level: string) => changes.filter((change) => change.level === level);
  const summary = { breaking: ofLevel("breaking").length, additive: ofLevel("additive").length };
  const findings = [...ofLevel("breaking"), ...ofLevel("additive")];
  if (flags.json) console.log(JSON.stringify({ format: 1, servers, summary, findings }, null, 2));
  else {
    const total = changes.length === 0 ? "No change" : `${summary.breaking} breaking and ${summary.additive} additive`;
    print([
      ...findings.map(
        ({ level, route, message, servers: on }) =>
          `${level}  ${route}: ${message}${on[0] ? ` (${on.join(", ")})` : ""}`,
      ),
      `${total}${servers[0] ? ` on ${servers.join(", ")}` : ""}.`,
    ]);
  }
  process.exitCode = (flags.allowAdditive ? summary.breaking : changes.length) > 0 ? 1 : 0;
}

function print(lines: string[]): void {
  console.log(lines.map(plain).join("\n"));
}
