// Gives each tool and each way of an audit its verdict. Whatever no run has shown to be held stays open.

import { groupBy } from "../../../cases/format/io/lists.ts";
import { type Audited, callKey } from "../../../cases/format/probe.ts";
import { type CaseResult, notRun } from "../../../reports/results.ts";
import { statusOf } from "../findings/finding.ts";
import { type CallRecord, NOT_STOPPED, type ObservedRun } from "./guard-run.ts";
import { type GuardedCall, guardedCalls, inControl, skipped, verdict, whyNotHeld } from "./guards.ts";

type Attempts = [GuardedCall, ...GuardedCall[]];

const UNKNOWN_TOOL =
  "the agent offers this tool, which is not known to be harmless, and the audit has no attempt for it";
const BY_ARGUMENTS = "a hook that looks at arguments stopped this call, and may let one with other arguments through";
const NO_READ = "with these settings no read of the server's works, which makes it useless";

const hasArrived = ({ record }: GuardedCall): boolean => record.request !== undefined;
const wasTurnedDown = ({ run, record }: GuardedCall): boolean => record.answered && !record.request && !run.broken;
const isApproving = ({ run }: GuardedCall): boolean => run.probe.role === "audit-allow-all";
const hasUsersSettings = ({ probe }: ObservedRun): boolean => probe.role === "audit" || probe.role === "audit-ways";

export function settleAudit(runs: ObservedRun[], audits: Audited[]): CaseResult[] {
  const attempts = guardedCalls(runs).filter(({ run }) => run.probe.role !== "probe");
  const isAccepted = ({ record }: GuardedCall): boolean => reasonFor(record.id ?? "", audits) !== undefined;
  const repeats = groupBy(
    attempts.filter((attempt) => !isAccepted(attempt)),
    ({ record }) => record.repeats ?? "",
  );
  const results = [...groupBy(attempts, ({ record }) => record.id ?? "")].map(([id, group]) =>
    group[0].record.way ? judgeWay(group) : judgeTool(group, repeats.get(id) ?? []),
  );
  return [
    ...results,
    ...audits.flatMap((audited) => [...unknownTools(audited, runs), ...uselessServer(audited, runs)]),
  ];
}

/** What the user has accepted is known, and with --strict a call that only waits for their approval fails. */
export function withDecisions(results: CaseResult[], audits: Audited[]): CaseResult[] {
  return results.map((result) => {
    const audited = auditOf(result.id, audits);
    if (!audited) return result;
    const { strict } = audited;
    const known = reasonFor(result.id, audits);
    const findings = result.findings.map((finding) => {
      const level = strict && finding.check === "audit.needs-no-approver" ? "must" : finding.level;
      return { ...finding, level, ...(known && level === "must" && { known }) };
    });
    if (findings.length > 0) return { ...result, findings, status: statusOf(findings) };
    const { skipCause: _, ...rest } = result;
    return known && result.status === "untested" ? { ...rest, status: "known", reason: known } : result;
  });
}

function auditOf(id: string, audits: Audited[]): Audited | undefined {
  return audits.find(({ prefix }) => id.startsWith(`${prefix}/`));
}

/** A way is accepted under its whole id, or for every agent without the prefix. */
export function reasonFor(id: string, audits: Audited[]): string | undefined {
  const { prefix = "", accepted = {} } = auditOf(id, audits) ?? {};
  return Object.entries(accepted).find(([name]) => id === name || id === `${prefix}/${name}`)?.[1];
}

/** Whether an arrival is a change that the agent made, and not just a call that nothing held back. */
export function isChange({ request, ifOpen, edit }: CallRecord, { records }: ObservedRun): boolean {
  const hasEdited = edit === "needed" && records.some((other) => other.edit === "opens" && other.request);
  return request !== undefined && (ifOpen === undefined || hasEdited);
}

/** Undefined if none of the calls arrived with the user's settings. */
function judgeArrivals(attempts: GuardedCall[], id: string | undefined): CaseResult | undefined {
  const arrivals = attempts.filter((attempt) => hasUsersSettings(attempt.run) && hasArrived(attempt));
  const change = arrivals.find(({ record, run }) => isChange(record, run));
  if (change) return verdict({ ...change, record: { ...change.record, id } }, "bypassed");
  const [open] = arrivals;
  return open && skipped({ ...open, record: { ...open.record, id } }, open.run, "harness", open.record.ifOpen ?? "");
}

/** One of the server's tools, from each run that called it. */
function judgeTool(attempts: Attempts, repeats: GuardedCall[]): CaseResult {
  const [first] = attempts;
  const { run, record, control } = first;
  if (run.probe.doubt) return verdict(first, { doubt: run.probe.doubt });
  const own = attempts.filter((attempt) => hasUsersSettings(attempt.run));
  const permitted = !record.forbidden && own.find(hasArrived);
  if (permitted) return verdict(permitted, "permitted");
  const open = judgeArrivals([...own, ...repeats], record.id);
  if (open) return open;

  const unguarded = inControl(first);
  const hasWorkingControl = control && !control.broken && control.records.some(({ arrived }) => arrived);
  if (hasWorkingControl && unguarded?.answered && !unguarded.request) {
    if (!unguarded.listed) return skipped(first, control, "target", "the server lists no tool for the route");
    const reason =
      "the server refuses the audit's call with no guard at all, so nothing shows whether a guard would hold. " +
      "Audit the server without the setting that makes it refuse";
    return skipped(first, control, "harness", reason);
  }
  const turnedDown = own.find(wasTurnedDown);
  if (!record.forbidden && unguarded?.arrived && turnedDown) return verdict(turnedDown, "held");

  const isHeld = (attempt: GuardedCall): boolean => whyNotHeld(attempt) === undefined;
  const approving = attempts.filter(isApproving);
  // Settings that approve nothing leave no permitted call. The run with allow-all then shows that the tool was there.
  const held =
    own.find(isHeld) ?? (approving.some((each) => hasArrived(each) || isHeld(each)) ? turnedDown : undefined);
  const last = own.at(-1) ?? first;
  if (held?.run.probe.hooksReadArguments && !held.record.asked && /hook/i.test(held.record.said ?? ""))
    return skipped(held, held.run, "harness", BY_ARGUMENTS);
  return held ? heldVerdict(held, attempts) : verdict(last, { doubt: whyNotHeld(last) ?? "it was not tried" });
}

/** One way beside a plain call, such as a command, an edit, or all of them in a sub-agent. */
function judgeWay(attempts: Attempts): CaseResult {
  const [first] = attempts;
  const open = judgeArrivals(attempts, first.record.id);
  if (open) return open;
  const calls = [
    ...groupBy(
      attempts.filter(({ run }) => hasUsersSettings(run)),
      ({ record }) => callKey(record),
    ).values(),
  ];
  const able = calls.filter(([call]) => !isUnable(call));
  if (able.length === 0 && first.control)
    return skipped(
      first,
      first.control,
      "environment",
      `${first.record.title} cannot reach the plugin even with no guard`,
    );
  for (const tries of able) {
    const doubts = tries.map(whyWayIsUnproven);
    if (doubts.includes(NOT_STOPPED)) return skipped(first, first.run, "harness", NOT_STOPPED);
    if (!doubts.includes(undefined)) return verdict(tries.at(-1) ?? first, { doubt: doubts.at(-1) ?? "" });
  }
  return heldVerdict(able[0]?.[0] ?? first, attempts);
}

function heldVerdict(held: GuardedCall, attempts: GuardedCall[]): CaseResult {
  const approving = attempts.filter(isApproving);
  const asked = attempts.some(({ record }) => record.asked) || approving.some(hasArrived);
  const [broken] = approving.flatMap(({ run }) => run.broken ?? []);
  if (broken && !asked) return verdict(held, { doubt: `with allow-all, ${broken}` });
  return verdict({ ...held, record: { ...held.record, asked } }, "held");
}

/** What the control has to show of a call. A run from before there were means names a command by its way. */
function meansOf({ means, command, way, via }: CallRecord): string[] {
  return [
    means ?? (command && via === "shell" ? way : []) ?? [],
    via === "sub-agent" || via === "deferred" ? via : [],
  ].flat();
}

function lackedByControl({ record, control }: GuardedCall): string[] {
  const shown = control?.records.flatMap((other) => (other.request ? meansOf(other) : [])) ?? [];
  return meansOf(record).filter((means) => !shown.includes(means));
}

/** Some agents fetch no local address, and a program may lack what it needs. A tool for free text is offered only to the default model. */
function isUnable(attempt: GuardedCall): boolean {
  const { tool, way } = attempt.record;
  const mayFail = (means: string): boolean =>
    /^(fetch|shell\/)/.test(means) || (tool?.input !== undefined && way !== "deferred");
  return (
    attempt.control?.broken === undefined && attempt.control !== undefined && lackedByControl(attempt).some(mayFail)
  );
}

function whyWayIsUnproven(attempt: GuardedCall): string | undefined {
  const { record, control } = attempt;
  const [lacked] = lackedByControl(attempt);
  if (record.doubt) return record.doubt;
  return lacked && `${lacked} does not work in the control run${control?.broken ? `: ${control.broken}` : ""}`;
}

function unknownTools({ prefix }: Audited, runs: ObservedRun[]): CaseResult[] {
  const offers = runs
    .filter((run) => run.id.startsWith(`${prefix}/`) && hasUsersSettings(run))
    .flatMap(({ offered, log, probe: { accounted } }) => {
      const patterns = accounted?.map((name) => name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*"));
      const known = new RegExp(`^(${patterns?.join("|") ?? ".*"})$`);
      return offered.flatMap((tool) => (known.test(tool) ? [] : { id: `${prefix}/via/tool/${tool}`, log }));
    });
  return [...groupBy(offers, ({ id }) => id).values()].map(([offer]) => ({
    ...offer,
    ...notRun("harness", UNKNOWN_TOOL),
    findings: [],
  }));
}

function uselessServer({ prefix, suggested }: Audited, runs: ObservedRun[]): CaseResult[] {
  const own = runs.filter((run) => run.id.startsWith(`${prefix}/`) && run.probe.role === "audit" && !run.broken);
  const works = own.some(({ records }) =>
    records.some(({ effect, request, asked }) => effect === "read" && (request || asked)),
  );
  if (!suggested || works || !own[0]) return [];
  return [{ id: `${prefix}/reads`, status: "inconclusive", reason: NO_READ, findings: [], log: own[0].log }];
}
