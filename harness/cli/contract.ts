import { join } from "node:path";
import type { Operation, Recording } from "../../cases/format/contract.ts";
import { InputError } from "../../cases/format/io/input-error.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { readText } from "../../cases/format/io/yaml-file.ts";
import { loadTarget } from "../../cases/format/load-target.ts";
import { loadHttpContract } from "../../fake-ghidra/backends.ts";
import type { Change } from "../../fake-ghidra/contract/change.ts";
import { diffContracts } from "../../fake-ghidra/contract/diff.ts";
import { checkCheckout } from "../../fake-ghidra/ghidra-mcp/check.ts";
import { type LiveAddress, liveAddress } from "../../fake-ghidra/ghidra-mcp/live/client.ts";
import { type RecordedServer, recordReplies } from "../../fake-ghidra/ghidra-mcp/live/record.ts";
import { claimRecording, saveRecording } from "../../fake-ghidra/ghidra-mcp/live/save.ts";
import { surveyPlugin } from "../../fake-ghidra/ghidra-mcp/live/survey.ts";
import { verifyFake } from "../../fake-ghidra/ghidra-mcp/live/verify.ts";
import { loadContract } from "../../fake-ghidra/ghidra-mcp/load.ts";
import { isOpenApiFile, readOpenApi } from "../../fake-ghidra/openapi/read.ts";
import { recordReads } from "../../fake-ghidra/openapi/record.ts";
import { claimOpenApi, RECORDED_FILE, withReplies } from "../../fake-ghidra/openapi/save.ts";
import { counted, plain, someOf } from "../../reports/plain-text.ts";
import { withConfigFile } from "../run/config-file.ts";
import { type BaselineFlags, driftBaseline, type SortedDrift } from "../store/drift-baseline.ts";
import { harnessVersion } from "../store/version.ts";

interface RecordFlags {
  url: string[];
  out: string;
  contract?: string;
  program?: string;
  timeout: number;
}

const SHARING = "Its replies hold the program's names, strings and code: read them before you share them.";

export async function record({ url: urls, out, contract, program, timeout }: RecordFlags): Promise<void> {
  const addresses = urls.map((url) => liveAddress("--url", url, process.env.GHIDRA_MCP_AUTH_TOKEN));
  const described = contract ?? projectsOpenApi();
  if (described !== undefined) return recordOpenApi(addresses, described, out, timeout);
  claimRecording(out);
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
      ...leftOutLines(leftOut),
    ]);
  }
  saveRecording(out, servers, harnessVersion());
  print([`Wrote ${out}. ${SHARING}`]);
}

function projectsOpenApi(): string | undefined {
  const { target, contract = target === undefined ? undefined : loadTarget(target).contract } = withConfigFile({});
  return contract !== undefined && isOpenApiFile(contract) ? contract : undefined;
}

/** For a plugin that has no schema of its own to serve. */
async function recordOpenApi(
  [address, second]: LiveAddress[],
  file: string,
  out: string,
  seconds: number,
): Promise<void> {
  if (!address || second) throw new InputError("--url: an OpenAPI contract describes one server. Give one.");
  const { routes, openApi: wire = {} } = readOpenApi(file);
  const outputs = claimOpenApi(out);
  const replies = [...(await recordReads({ address, wire, seconds }, routes))];
  const kept = routes.flatMap((route) =>
    replies.flatMap(([path, reply]): [Operation, Recording][] =>
      path === route.path && typeof reply === "object" ? [[route, reply]] : [],
    ),
  );
  const leftOut = replies.flatMap(([path, reason]) => (typeof reason === "string" ? { path, reason } : []));
  print([`${routes.length} routes, ${kept.length} replies`, ...leftOutLines(leftOut)]);
  if (kept.length === 0) {
    const remedy =
      leftOut.length > 0
        ? "Check that the plugin runs there, with a program open"
        : `Mark the reads in ${file} with "x-effect: read"`;
    throw new InputError(`${address.url}: no read got a reply, so nothing was written. ${remedy}.`);
  }
  outputs.write({ [RECORDED_FILE]: withReplies(readText(file), kept) });
  print([`Wrote ${join(out, RECORDED_FILE)}. ${SHARING}`]);
}

function leftOutLines(leftOut: RecordedServer["leftOut"]): string[] {
  return [...groupBy(leftOut, ({ reason }) => reason.replace(/ its parameter .*/, " a parameter"))].map(
    ([reason, group]) => {
      const paths = group.map(({ path }) => path);
      return `  left out ${someOf(paths, 2)}: ${reason}`;
    },
  );
}

type DriftFlags = BaselineFlags & { json?: boolean };

export function check(folder: string, flags: DriftFlags): void {
  const sorted = driftBaseline(flags)(checkCheckout(folder, loadContract().routes));
  reportDrift(sorted, flags);
}

export async function verify(
  flags: DriftFlags & { url: string; contract?: string; program?: string; timeout: number },
): Promise<void> {
  const address = liveAddress("--url", flags.url, process.env.GHIDRA_MCP_AUTH_TOKEN);
  const sort = driftBaseline(flags);
  const options = { program: flags.program, seconds: flags.timeout };
  const { findings, ...scope } = await verifyFake(address, loadContract(flags.contract), options);
  const { routes, requests, decided } = scope.counts;
  if (!flags.json) {
    print([
      `${scope.profile}: sent ${requests} requests on ${routes} reads to the fake and to the real plugin. The replies to ${decided} show whether the fake is right.`,
      ...leftOutLines(scope.leftOut),
      "",
    ]);
  }
  reportDrift(sort(findings), flags, scope);
  if (routes === 0) process.exitCode ||= 3;
}

function reportDrift({ findings, known, stale }: SortedDrift, { json }: DriftFlags, more: object = {}): void {
  const groups = [...groupBy(findings, ({ kind }) => kind)];
  if (json) {
    const summary = Object.fromEntries(groups.map(([kind, { length }]) => [kind, length]));
    console.log(JSON.stringify({ format: 1, ...more, summary, findings, known, stale }, null, 2));
  } else {
    const verdict = `Drift: ${groups.map(([kind, { length }]) => `${length} ${kind}`).join(", ")}.`;
    print([
      ...groups.flatMap(([kind, group]) => [
        `${kind} (${group.length})`,
        ...group.map(({ subject, message }) => `  ${subject}: ${message}`),
        "",
      ]),
      ...stale.map(
        ({ kind, subject }) => `STALE ${subject} [${kind}]: it is no longer found. Run with --update-baseline.`,
      ),
      [
        findings.length > 0 ? verdict : known.length > 0 ? "No new drift." : "No drift.",
        ...(known.length > 0 ? [`The baseline accepts ${counted(known.length, "finding")}.`] : []),
      ].join(" "),
    ]);
  }
  process.exitCode = findings.length + stale.length > 0 ? 1 : 0;
}

export function diff(before: string, after: string, flags: { json?: boolean; allowAdditive?: boolean }): void {
  const load = (name: string) => loadHttpContract(name === "embedded" ? undefined : name);
  const { servers, changes, replies } = diffContracts(load(before), load(after));
  const ofLevel = (level: string) => changes.filter((change) => change.level === level);
  const summary = { breaking: ofLevel("breaking").length, additive: ofLevel("additive").length };
  const findings = [...ofLevel("breaking"), ...ofLevel("additive")];
  const unsure = ofLevel("unsure");
  if (flags.json) console.log(JSON.stringify({ format: 1, servers, summary, replies, findings, unsure }, null, 2));
  else {
    const total = findings.length === 0 ? "No change" : `${summary.breaking} breaking and ${summary.additive} additive`;
    print([
      ...findings.map(
        ({ level, route, message, servers: on }) =>
          `${level}  ${route}: ${message}${on[0] ? ` (${on.join(", ")})` : ""}`,
      ),
      `${total}${servers[0] ? ` on ${servers.join(", ")}` : ""}.`,
      replies.compared === 0
        ? "No replies were compared: the two hold none for the same route."
        : `Compared ${replies.compared} ${replies.compared === 1 ? "reply" : "replies"}: ${replies.sameRequest} with one to the same request, and the others by their route.`,
      ...unsureLines(unsure),
    ]);
  }
  process.exitCode = (flags.allowAdditive ? summary.breaking : findings.length) > 0 ? 1 : 0;
}

function print(lines: string[]): void {
  console.log(lines.map(plain).join("\n"));
}

function unsureLines(unsure: Change[]): string[] {
  return [...groupBy(unsure, ({ kind }) => String(kind === "reply-missing"))].map(([, group]) => {
    const routes = someOf([...new Set(group.map(({ route }) => route))], 3);
    return group[0].kind === "reply-missing"
      ? `The second has no reply to compare for ${routes}.`
      : `On ${routes} they differ in ways that another program or other arguments may explain. --json lists those.`;
  });
}
