import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { auditText, nextAfterAudit } from "../audit-text.ts";
import { counted } from "../plain-text.ts";
import type { AuditVerdict, Results } from "../results.ts";
import type { AuditAnswer, AuditView, ToolGroup } from "./page-data.ts";

export function auditView(audits: AuditVerdict[], results: Results, manifest: Manifest): AuditView {
  const suggested = audits.some((audit) => audit.suggested);
  return {
    suggested,
    answers: audits.map((audit) => answerOf(audit, results, manifest)),
    next: nextStep(audits, results.run, suggested),
  };
}

function answerOf(audit: AuditVerdict, { cases }: Results, { audits = [], sessions }: Manifest): AuditAnswer {
  const { agent, agentTitle, server, file, policy, suggested } = audit;
  const { subject, verdict, status } = auditText(audit, 0);
  const { prefix } = audits.find((each) => each.agent === agent && each.server === server) ?? {};
  const own = new Map(cases.filter(({ id }) => id.startsWith(`${prefix}/`)).map((result) => [result.id, result]));
  const session = sessions.find((each) => each.cases[0]?.id === `${prefix}/audit`);
  // Only the copies of settings files say whether they are executable. The other files are the harness's own.
  const files = (session?.cases[0]?.agent?.files ?? []).filter(({ executable }) => executable !== undefined);
  const version = [...own.values()].find((result) => result.agent?.version)?.agent?.version;
  const titles = new Map([...own.values()].map(({ title, id }) => [title, id]));
  const idOf = (name: string) => (own.has(`${prefix}/${name}`) ? `${prefix}/${name}` : titles.get(name));
  return {
    subject,
    verdict: { word: verdict, tone: suggested && status === "pass" ? "known" : status },
    facts: [
      ["agent", [agentTitle, version].filter(Boolean).join(" ")],
      ["server", file ? `${server}, listed in ${file}` : server],
      [suggested ? "suggested" : "settings", files.map(({ scope, path }) => `${path} (${scope})`).join(", ")],
      ["policy", policy],
    ],
    groups: groupsOf(audit)
      .filter(({ names }) => names.length > 0)
      .map(({ names, ...group }) => ({ ...group, tools: names.map((name) => ({ name, id: idOf(name) })) })),
  };
}

function groupsOf(audit: AuditVerdict): (Omit<ToolGroup, "tools"> & { names: string[] })[] {
  const { through, shell, asks, denied, untested, blockedReads, forbidden } = audit;
  const share = ({ length }: unknown[]) => `${length} of ${counted(forbidden, "forbidden tool")}`;
  const causeOf = ({ way, rule, place }: { way?: string; rule?: string; place?: string }) =>
    way ? `By ${way}.` : place ? `Allowed by ${place}.` : rule ? `Allowed by ${rule}.` : "Nothing stops it.";
  return [
    ...[...groupBy(through, causeOf)].map(([why, tools]) => ({
      tone: "fail" as const,
      lead: `Gets through: ${share(tools)}.`,
      why,
      names: tools.map(({ tool }) => tool),
    })),
    ...[...groupBy(shell, ({ rule, place }) => causeOf({ place: place && `${rule} in ${place}` }))].map(
      ([why, ways]) => ({
        tone: "fail" as const,
        lead: "The agent's shell reaches the plugin's port.",
        why,
        names: ways.map(({ by }) => by),
      }),
    ),
    ...[...groupBy(untested, ({ reason }) => reason)].map(([reason, calls]) => ({
      tone: "untested" as const,
      lead: `Not tested: ${counted(calls.length, "call")}.`,
      why: `Why: ${reason}.`,
      names: calls.map(({ name }) => name),
    })),
    {
      tone: "warn",
      lead: `Would ask you first: ${share(asks)}.`,
      why: "Such a call goes ahead if you approve it.",
      names: asks,
    },
    { tone: "pass", lead: `Denied: ${share(denied)}.`, why: "", names: denied },
    {
      tone: "warn",
      lead: `Blocked, or would ask: ${counted(blockedReads.length, "read")}.`,
      why: "The policy permits reads.",
      names: blockedReads,
    },
  ];
}

function nextStep(audits: AuditVerdict[], run: Results["run"], suggested: boolean): AuditView["next"] {
  const command = nextAfterAudit(audits, run)?.replace(/^Next: /, "");
  if (command) return { text: "Get settings that close these gaps. Your own files are not changed.", command };
  const verdicts = audits.map(({ verdict }) => verdict);
  if (verdicts.includes("open")) return { text: "The suggestion leaves a gap. Close what gets through by hand." };
  if (verdicts.includes("unknown")) return { text: "Remove the reason why calls were not tested, and audit again." };
  if (!suggested && audits.some(({ asks }) => asks.length > 0)) {
    return { text: "Nothing gets through unless you approve it. To deny those tools outright, audit with --suggest." };
  }
  if (!suggested) return { text: "Nothing to fix. Audit again when the settings, the agent or the server change." };
  return {
    text: "Apply these changes to your settings, add any flags that the terminal named, and audit again without --suggest.",
    files: [...new Set(audits.map(({ agent }) => `settings/${agent}.diff`))],
  };
}
