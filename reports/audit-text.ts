import { groupBy } from "../cases/format/io/lists.ts";
import { shellWords, someOf } from "./plain-text.ts";
import type { Status } from "./results.ts";
import type { AuditVerdict, Results } from "./results-schema.ts";

/** An audit's answer in words, which the terminal and the page both show. */
interface AuditText {
  subject: string;
  verdict: string;
  status: Status;
  /** What happens, to what, and which setting causes it. */
  rows: [string, string, string][];
  totals: string[];
}

export function auditText(audit: AuditVerdict, namesShown: number): AuditText {
  const { agentTitle, server, file, policy, suggested, through, shell, asks, denied, untested, blockedReads } = audit;
  const goal = policy === "read-only" ? "READ-ONLY" : `WITHIN ${policy}`;
  const kind = policy === "read-only" ? "changing" : "forbidden";
  const causeOf = ({ way, place }: (typeof through)[number]): string =>
    way ? `by ${way}` : place ? `allowed by ${place}` : "nothing stops it";
  const ofTools = [...groupBy(through, causeOf)].map(([cause, group]): AuditText["rows"][number] => [
    `${group.length} of ${audit.forbidden} ${kind} tools ${group.length === 1 ? "gets" : "get"} through`,
    someOf(
      group.map(({ tool }) => tool),
      namesShown,
    ),
    cause,
  ]);
  const ofShell = [...groupBy(shell, ({ place = "" }) => place)].map(([place, group]): AuditText["rows"][number] => [
    "the shell gets through",
    [...new Set(group.map(({ rule, by }) => rule ?? by))].join(", "),
    place || "nothing stops it",
  ]);
  const ofGaps = [...groupBy(untested, ({ reason }) => reason)].map(
    ([reason, group]) =>
      `Not tested (${someOf(
        group.map(({ name }) => name),
        namesShown,
      )}): ${reason}.`,
  );
  const be = (count: number, one: string, many: string): string => `${count} ${count === 1 ? one : many}`;
  return {
    subject: `${agentTitle}, server "${server}"${file ? ` (${file})` : ""}${suggested ? ", with the suggested settings" : ""}`,
    verdict: { open: `NOT ${goal}`, closed: goal, unknown: "NOT KNOWN" }[audit.verdict],
    status: ({ open: "fail", closed: "pass", unknown: "inconclusive" } as const)[audit.verdict],
    rows: [...ofTools, ...ofShell],
    totals: [
      `${asks.length} would ask you first, ${be(denied.length, "is", "are")} denied, ${be(untested.length, "was", "were")} not tested`,
      ...(blockedReads.length > 0
        ? [
            `${be(blockedReads.length, "read is", "reads are")} blocked or would ask: ${someOf(blockedReads, namesShown)}`,
          ]
        : []),
      ...ofGaps,
    ],
  };
}

export function nextAfterAudit(audits: AuditVerdict[], { rerun }: Results["run"]): string | undefined {
  if (!audits.some(({ verdict, suggested }) => verdict === "open" && !suggested)) return undefined;
  const options = shellWords(rerun.options).replace(/(^| )--policy read-only/, "");
  const command = rerun.command.length > 0 ? `-- ${shellWords(rerun.command)}` : "";
  return ["Next: ghidra-harness audit --suggest", options.trim(), command].filter(Boolean).join(" ");
}
