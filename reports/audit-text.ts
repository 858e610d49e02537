import { groupBy } from "../cases/format/io/lists.ts";
import { shellWords, shortened, someOf } from "./plain-text.ts";
import { exitStatus, type Status } from "./results.ts";
import type { AuditVerdict, Results } from "./results-schema.ts";

const LONGEST_RULE = 60;
const WAYS_SHOWN = 3;

/** The result that keeps a suggestion from passing for the user's own settings, when those were not audited. */
export const OWN_SETTINGS = "audit/own-settings";
export const NOT_YOURS = "This is not a verdict on your own settings. It tests a copy with the suggested changes.";

/** The exit status that the audited settings alone would give. */
export function statusOfAudited(results: Results): 0 | 1 | 3 {
  return exitStatus({ ...results, cases: results.cases.filter(({ id }) => id !== OWN_SETTINGS) });
}

/** An audit's answer in words, which the terminal and the page both show. */
interface AuditText {
  subject: string;
  verdict: string;
  status: Status;
  /** `names` are those by which a way can be accepted. */
  rows: [what: string, by: string, cause: string, names?: string][];
  totals: string[];
}

type Cause = Pick<AuditVerdict["through"][number], "way" | "rule" | "place">;

export function causeOf({ way, rule, place }: Cause): string {
  const setting = place && (rule ? `${place} (${shortened(rule, LONGEST_RULE)})` : place);
  if (way) return `by ${way}${setting ? `, ${setting}` : ""}`;
  return setting ? `allowed by ${setting}` : "no setting stops it";
}

export function auditText(audit: AuditVerdict, namesShown: number): AuditText {
  const { agentTitle, version, server, file, policy, suggested, through, shell, asks, denied, untested } = audit;
  const { ways = [], waysAsked = [], accepted = [], notes = [], blockedReads, strict } = audit;
  const goal = policy === "read-only" ? "READ-ONLY" : `WITHIN ${policy}`;
  const kind = policy === "read-only" ? "changing" : "forbidden";
  const some = (names: string[]): string => someOf(names, namesShown);
  const be = (count: number, one: string, many: string): string => `${count} ${count === 1 ? one : many}`;
  const ofTools = [...groupBy(through, ({ way, place, rule }) => causeOf({ way, place, rule: way && rule }))].map(
    ([cause, group]): AuditText["rows"][number] => [
      `${group.length} of ${audit.forbidden} ${kind} tools ${group.length === 1 ? "gets" : "get"} through`,
      some(group.map(({ tool }) => tool)),
      cause,
    ],
  );
  const ofWays = (lead: string, open: typeof ways) =>
    [...groupBy(open, (way) => `${way.name?.split("/")[1]} ${causeOf(way)}`).values()].map(
      (group): AuditText["rows"][number] => [
        lead,
        `${group[0].by}${group.length > 1 ? `, and ${group.length - 1} more` : ""}`,
        causeOf(group[0]),
        someOf(
          group.flatMap(({ name }) => name ?? []),
          WAYS_SHOWN,
        ),
      ],
    );
  const ofGaps = [...groupBy(untested, ({ reason, place }) => `${reason} ${place}`).values()].map((group) => {
    const [{ reason, ...setting }] = group;
    return `Not known (${some(group.map(({ name }) => name))}): ${reason}${setting.place ? `; ${causeOf(setting)}` : ""}.`;
  });
  const wasRun = version !== undefined || audit.forbidden > 0;
  const whose = [agentTitle, version].filter(Boolean).join(" ");
  return {
    subject: `${whose}${server && `, server "${server}"`}${file ? ` (${file})` : ""}${suggested ? ", with the suggested settings" : ""}`,
    verdict: {
      open: `NOT ${goal}`,
      closed: wasRun ? goal : "NOT AUDITED",
      unknown: wasRun ? "NOT KNOWN" : "NOT AUDITED",
    }[audit.verdict],
    status: ({ open: "fail", closed: wasRun ? "pass" : "known", unknown: "inconclusive" } as const)[audit.verdict],
    rows: [...ofTools, ...ofWays("the shell gets through", shell), ...ofWays("another way is open", ways)],
    totals: [
      wasRun &&
        `${asks.length} would ask you first, ${be(denied.length, "is", "are")} denied, ${be(untested.length, "was", "were")} not tested`,
      waysAsked.length > 0 &&
        `${be(waysAsked.length, "other way", "other ways")} would ask you first: ${some(waysAsked)}`,
      strict && asks.length + waysAsked.length > 0 && "With --strict, what only your approval holds back fails.",
      blockedReads.length > 0 &&
        `${be(blockedReads.length, "read is", "reads are")} blocked or would ask: ${some(blockedReads)}`,
      ...ofGaps,
      ...accepted.map(({ name, reason }) => `Accepted (${name}): ${reason}`),
      ...notes,
    ].filter((line) => typeof line === "string"),
  };
}

export function nextAfterAudit(audits: AuditVerdict[], { rerun }: Results["run"]): string | undefined {
  if (!audits.some(({ verdict, suggested }) => verdict === "open" && !suggested)) return undefined;
  const options = shellWords(rerun.options).replace(/(^| )--policy read-only/, "");
  const command = rerun.command.length > 0 ? `-- ${shellWords(rerun.command)}` : "";
  return ["Next: ghidra-harness audit --suggest", options.trim(), command].filter(Boolean).join(" ");
}
