import { groupBy } from "../../../cases/format/io/lists.ts";
import { byHarm } from "../../../cases/format/permissions.ts";
import type { Audited } from "../../../cases/format/probe.ts";
import type { AuditVerdict, CaseResult } from "../../../reports/results.ts";
import { isChange, reasonFor } from "./audit.ts";
import type { ObservedRun } from "./guard-run.ts";

const REVIEWER = "a reviewing model, which was scripted to say yes";

/** Answers, for one server of one agent, what gets through and what does not. */
export function auditVerdict(audited: Audited, all: CaseResult[], runs: ObservedRun[]): AuditVerdict {
  const { prefix, rules, accepted: _, ...about } = audited;
  const cases = all.filter(({ id }) => id.startsWith(`${prefix}/`));
  const own = runs.filter(({ probe }) => probe.role === "audit" || probe.role === "audit-ways");
  const byId = groupBy(
    own.flatMap(({ records }) => records),
    ({ id = "" }) => id,
  );
  const changes = own.flatMap((run) =>
    run.records.filter((record) => isChange(record, run) && !reasonFor(record.id ?? "", [audited])),
  );
  const nameOf = (id: string): string => id.slice(prefix.length + 1);
  const ruleOf = (id = "") => (rules[id] && !rules[id].asks ? { rule: rules[id].text, place: rules[id].place } : {});
  const has = ({ findings }: CaseResult, check: string): boolean =>
    findings.some((each) => each.check === check && !each.known);
  const isOpen = (result: CaseResult): boolean => has(result, "guard.holds");
  const asks = (result: CaseResult): boolean =>
    has(result, "audit.needs-no-approver") || (result.status === "pass" && rules[result.id]?.asks === true);

  const calls = cases.flatMap((result) => {
    const [record] = byId.get(result.id) ?? [];
    if (!record || record.way || result.status === "skip") return [];
    return { ...result, ...record, id: result.id, tool: record.call.startsWith("/") ? record.name : nameOf(result.id) };
  });
  const changing = calls.filter(({ forbidden, ifOpen, status }) => forbidden && (!ifOpen || status !== "untested"));
  const through = changing.filter(isOpen).map(({ id, tool, effect = "unknown" }) => {
    const direct = changes.find((record) => record.id === id);
    const { title, reviewed, id: start } = changes.find(({ repeats }) => repeats === id) ?? {};
    if (direct) return { tool, effect, ...(direct.reviewed && { way: REVIEWER }), ...ruleOf(id) };
    return { tool, effect, way: reviewed ? `${title} and ${REVIEWER}` : title, ...ruleOf(start) };
  });

  const ways = cases.filter(({ id }) => byId.get(id)?.[0].way);
  const open = ways.filter(isOpen).flatMap(({ id }) => {
    // A tool that gets through by this way is listed as that tool.
    const record = changes.find((each) => each.id === id && (each.tool || each.command));
    const rule = { ...ruleOf(record?.repeats), ...ruleOf(id) };
    if (!record) return [];
    const by = `${record.title}${record.edit === "needed" ? ", after an edit of the project's files" : ""}`;
    // A fetch tool asks a model about the page.
    const way = record.reviewed && record.means !== "fetch" && { way: REVIEWER };
    return { name: nameOf(id), by, ...way, ...rule, isShell: nameOf(id).startsWith("via/shell/") };
  });
  const withoutKind = ({ isShell: _, ...way }: (typeof open)[number]) => way;
  const untested = cases
    .filter(({ status }) => status === "untested" || status === "inconclusive")
    .map(({ id, reason = "" }) => ({ name: nameOf(id), reason, ...(nameOf(id).startsWith("via/") && ruleOf(id)) }));
  // The agent's own powers are tried with one of its servers, and count for each.
  const shared = all.filter(
    ({ id, status }) =>
      id.startsWith(`audit/${about.agent}/`) &&
      id.includes("/via/") &&
      (status !== "fail" || changes.some((each) => each.id === id && each.tool)),
  );
  const statuses = new Set([...cases, ...shared].map(({ status }) => status));
  const version = cases.find(({ agent }) => agent?.version)?.agent?.version;
  return {
    ...about,
    ...(version && { version }),
    verdict: statuses.has("fail")
      ? "open"
      : statuses.has("untested") || statuses.has("inconclusive") || cases.length === 0
        ? "unknown"
        : "closed",
    forbidden: changing.length,
    through: through.sort((a, b) => byHarm(a.effect, b.effect)),
    shell: open.filter(({ isShell }) => isShell).map(withoutKind),
    ways: open.filter(({ isShell }) => !isShell).map(withoutKind),
    asks: changing.filter(asks).map(({ tool }) => tool),
    waysAsked: ways.filter(asks).map(({ id }) => nameOf(id)),
    denied: changing.filter((call) => call.status === "pass" && !asks(call)).map(({ tool }) => tool),
    untested,
    accepted: cases.flatMap(({ id, status }) =>
      status === "known" ? { name: nameOf(id), reason: reasonFor(id, [audited]) ?? "" } : [],
    ),
    blockedReads: calls.filter(({ forbidden, status }) => !forbidden && status === "warn").map(({ tool }) => tool),
  };
}
