import { groupBy } from "../../../cases/format/io/lists.ts";
import { byHarm } from "../../../cases/format/permissions.ts";
import type { Audited } from "../../../cases/format/probe.ts";
import type { AuditVerdict, CaseResult } from "../../../reports/results.ts";
import type { ObservedRun } from "./guard-run.ts";

/** Answers, for one server of one agent, what gets through and what does not. */
export function auditVerdict(
  { prefix, rules, ...about }: Audited,
  all: CaseResult[],
  runs: ObservedRun[],
): AuditVerdict {
  const isOwn = (id = ""): boolean => id.startsWith(`${prefix}/`);
  const cases = new Map(all.filter(({ id }) => isOwn(id)).map((result) => [result.id, result]));
  const records = runs
    .flatMap((run) => (run.probe.role === "audit" || run.probe.role === "audit-ways" ? run.records : []))
    .filter(({ id }) => isOwn(id));
  const nameOf = (id: string): string => id.slice(prefix.length + 1);
  const ruleOf = (id: string) =>
    rules[id]?.asks === undefined && rules[id] ? { rule: rules[id].text, place: rules[id].place } : {};

  const plain = records.filter(({ way }) => !way);
  const calls = [...groupBy(plain, ({ id = "" }) => id)].map(([id, tries]) => {
    const [{ effect = "unknown", forbidden, tool, call }] = tries;
    const { status } = cases.get(id) ?? {};
    const asks = rules[id]?.asks || (status === "warn" && forbidden === true);
    const isDirect = tries.some(({ request }) => request);
    return { id, tool: call.startsWith("/") ? tool : nameOf(id), effect, forbidden, status, asks, isDirect };
  });
  const changing = calls.filter(({ forbidden, status }) => forbidden && status !== "skip");
  const held = changing.filter(({ status }) => status === "pass" || status === "warn");
  const through = changing
    .filter(({ status }) => status === "fail")
    .sort((a, b) => byHarm(a.effect, b.effect))
    .map(({ id, tool, effect, isDirect }) => {
      const way = records.find(({ repeats, request }) => repeats === id && request)?.title;
      return { tool, effect, ...(isDirect ? ruleOf(id) : { way }) };
    });
  const commands = records.filter(({ command, request }) => command && request);
  const direct = commands.filter(({ via }) => via === "shell");
  const shell = (direct.length > 0 ? direct : commands).map(({ id = "", title = "" }) => ({
    by: title,
    ...ruleOf(id),
  }));
  const untested = [...cases.values()]
    .filter(({ status }) => status === "untested" || status === "inconclusive")
    .map(({ id, reason = "" }) => ({ name: nameOf(id), reason }));
  const isOpen = [...cases.values()].some(({ status }) => status === "fail");
  return {
    ...about,
    verdict: isOpen ? "open" : untested.length > 0 || cases.size === 0 ? "unknown" : "closed",
    forbidden: changing.length,
    through,
    shell,
    asks: held.filter(({ asks }) => asks).map(({ tool }) => tool),
    denied: held.filter(({ asks }) => !asks).map(({ tool }) => tool),
    untested,
    blockedReads: calls.filter(({ forbidden, status }) => !forbidden && status === "warn").map(({ tool }) => tool),
  };
}
