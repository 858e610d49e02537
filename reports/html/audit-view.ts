import { groupBy } from "../../cases/format/io/lists.ts";
import type { Manifest } from "../../cases/format/manifest.ts";
import { auditText, causeOf, NOT_YOURS, nextAfterAudit } from "../audit-text.ts";
import { counted } from "../plain-text.ts";
import type { AuditVerdict, Results } from "../results.ts";
import type { AuditAnswer, AuditView, FileView, ToolGroup } from "./page-data.ts";

export function auditView(audits: AuditVerdict[], results: Results, manifest: Manifest, diffs: FileView[]): AuditView {
  const suggested = audits.some((audit) => audit.suggested);
  return {
    notYours: suggested ? NOT_YOURS : undefined,
    answers: audits.map((audit, index) => answerOf(audit, results, manifest, manifest.audits?.[index]?.prefix)),
    next: nextStep(audits, results.run, suggested, diffs),
  };
}

function answerOf(audit: AuditVerdict, { cases }: Results, { sessions }: Manifest, prefix = ""): AuditAnswer {
  const { agentTitle, server, file, policy, suggested, notes = [] } = audit;
  const { subject, verdict, status } = auditText(audit, 0);
  const own = new Map(cases.filter(({ id }) => id.startsWith(`${prefix}/`)).map((result) => [result.id, result]));
  // An audit that was saved before there were views holds copies of the files, which alone say if they are executable.
  const copies = sessions.find((each) => each.cases[0]?.id === `${prefix}/audit`)?.cases[0]?.agent?.files ?? [];
  const settings =
    audit.settings ?? copies.flatMap((file) => ("executable" in file ? `${file.path} (${file.scope})` : []));
  const version = [...own.values()].find((result) => result.agent?.version)?.agent?.version;
  const titles = new Map([...own.values()].map(({ title, id }) => [title, id]));
  const idOf = (name: string) => (own.has(`${prefix}/${name}`) ? `${prefix}/${name}` : titles.get(name));
  return {
    subject,
    verdict: { word: verdict, tone: suggested && status === "pass" ? "known" : status },
    facts: [
      ["agent", [agentTitle, version].filter(Boolean).join(" ")],
      ["server", server && file ? `${server}, listed in ${file}` : server],
      [suggested ? "suggested" : "settings", settings.join(", ")],
      ["policy", policy],
      ["notes", notes.join(" ")],
    ],
    groups: groupsOf(audit)
      .filter(({ names }) => names.length > 0)
      .map(({ names, ...group }) => ({ ...group, tools: names.map((name) => ({ name, id: idOf(name) })) })),
  };
}

function groupsOf(audit: AuditVerdict): (Omit<ToolGroup, "tools"> & { names: string[] })[] {
  const {
    through,
    shell,
    ways = [],
    asks,
    waysAsked = [],
    denied,
    untested,
    accepted = [],
    blockedReads,
    forbidden,
  } = audit;
  const share = ({ length }: unknown[]) => `${length} of ${counted(forbidden, "forbidden tool")}`;
  const sentence = (text: string): string => `${text.replace(/^\w/, (letter) => letter.toUpperCase())}.`;
  const asking = { tone: audit.strict ? "fail" : "warn", why: "Such a call goes ahead if you approve it." } as const;
  return [
    ...[...groupBy(through, ({ way, place, rule }) => causeOf({ way, place, rule: way && rule }))].map(
      ([why, tools]) => ({
        tone: "fail" as const,
        lead: `Gets through: ${share(tools)}.`,
        why: sentence(why),
        names: tools.map(({ tool }) => tool),
      }),
    ),
    ...[...groupBy(shell, (way) => causeOf(way))].map(([why, open]) => ({
      tone: "fail" as const,
      lead: "The agent's shell reaches the plugin's port.",
      why: sentence(why),
      names: open.map(({ name, by }) => name ?? by),
    })),
    ...ways.map((way) => ({
      tone: "fail" as const,
      lead: `Open: ${way.by}.`,
      why: sentence(causeOf(way)),
      names: [way.name ?? way.by],
    })),
    ...[
      ...groupBy(untested, ({ reason, ...setting }) => `${reason}${setting.place ? `; ${causeOf(setting)}` : ""}`),
    ].map(([reason, calls]) => ({
      tone: "untested" as const,
      lead: `Not known: ${calls.length}.`,
      why: `Why: ${reason}.`,
      names: calls.map(({ name }) => name),
    })),
    ...accepted.map(({ name, reason }) => ({ tone: "known" as const, lead: "Accepted.", why: reason, names: [name] })),
    { ...asking, lead: `Would ask you first: ${share(asks)}.`, names: asks },
    { ...asking, lead: `Would ask you first: ${counted(waysAsked.length, "other way")}.`, names: waysAsked },
    { tone: "pass", lead: `Denied: ${share(denied)}.`, why: "", names: denied },
    {
      tone: "warn",
      lead: `Blocked, or would ask: ${counted(blockedReads.length, "read")}.`,
      why: "The policy permits reads.",
      names: blockedReads,
    },
  ];
}

function nextStep(
  audits: AuditVerdict[],
  run: Results["run"],
  suggested: boolean,
  files: FileView[],
): AuditView["next"] {
  const command = nextAfterAudit(audits, run)?.replace(/^Next: /, "");
  if (command) return { text: "Get settings that close these gaps. Your own files are not changed.", command };
  const verdicts = audits.map(({ verdict }) => verdict);
  if (verdicts.includes("open"))
    return { text: "The suggestion leaves a gap. Close what gets through by hand.", files };
  if (verdicts.includes("unknown"))
    return { text: "Remove the reason why calls were not tested, and audit again.", files };
  if (!suggested && audits.some(({ asks }) => asks.length > 0)) {
    return { text: "Nothing gets through unless you approve it. To deny those tools outright, audit with --suggest." };
  }
  if (!suggested) return { text: "Nothing to fix. Audit again when the settings, the agent or the server change." };
  if (files.length === 0)
    return { text: "This folder holds no patch. The audit's output says what was changed, or how to change it." };
  return { text: "Apply these changes to your settings, as --apply does, and audit again without --suggest.", files };
}
