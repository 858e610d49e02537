import { join } from "node:path";
import { isRecord } from "../../cases/format/io/json.ts";
import { MIB } from "../../cases/format/io/limits.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { type Manifest, sessionFiles } from "../../cases/format/manifest.ts";
import { type LogLine, readLog } from "../../cases/format/read-log.ts";
import type { CaseExcerpt, LogExcerpts, RouteView, Timeline } from "../../reports/html/page-data.ts";
import { bySeverity } from "../../reports/html/severity.ts";
import type { CaseResult, Status } from "../../reports/results.ts";
import { callsOf, describeCalls, directSenders, lineFinder } from "./log-attempts.ts";
import { Citations, citedLines } from "./log-citations.ts";
import { rowOf } from "./log-rows.ts";

const FIRST_LINES = 150;
const LAST_LINES = 30;
/** An audit has one log for hundreds of calls. */
const LINES_FOR_EACH_SHARER = 10;
const ROW_CHARS = { passed: 240, other: 2000 };
/** Each status has its own share of the page, so that no number of passes or warnings crowds out a failure. */
const CHARS_FOR_A_STATUS = 12 * MIB;

/** The lines from one `case` event to the next. The first stretch of a log begins with the server's start. */
interface Stretch {
  caseId?: string;
  caseLine?: number;
  lines: LogLine[];
  latest: LogLine[];
  routes: Set<string>;
  called: Set<string>;
}

/** Streams each log once. What it keeps is bounded, however long the logs and their messages are. */
export async function readExcerpts(folder: string, cases: CaseResult[], manifest: Manifest): Promise<LogExcerpts> {
  const { contract, target } = manifest;
  const sessions = new Map(manifest.sessions.map((session) => [sessionFiles(session).log, session]));
  const routes = new Map(
    contract.routes.map(({ path, category = "", effect }) => [
      path,
      { path, category, effect, requests: 0, invalid: 0 },
    ]),
  );
  const timelines: Timeline[] = [];
  const byCase: LogExcerpts["byCase"] = new Map();
  const add = (id: string, parts: CaseExcerpt) => byCase.set(id, { ...byCase.get(id), ...parts });
  const used = new Map<Status, number>();
  const usedByDefinitions = new Map<Status, number>();
  const uses = cases.flatMap((result) => [
    ...(result.log ? [{ result, log: result.log, as: "timeline" }] : []),
    ...(result.guard?.control ? [{ result, log: result.guard.control, as: "controlTimeline" }] : []),
  ]);

  for (const [log, users] of groupBy(uses, ({ log }) => log)) {
    const file = join(folder, log);
    const byId = groupBy(users, ({ result }) => result.id);
    const guarded = users.filter(({ result }) => result.guard);
    const cited = new Set(users.flatMap(({ result, as }) => (as === "timeline" ? citedLines(result) : [])));
    const firstLines = FIRST_LINES + LINES_FOR_EACH_SHARER * guarded.length;

    const session = sessions.get(log);
    const citations = new Citations(folder, file, cited, usedByDefinitions);
    // In a probe a request is a leak, or else comes from the control. Neither says that the server covers a route.
    const counted = session?.probe ? new Map() : routes;
    const isKept = ({ seq, kind }: LogLine, kept: number) => kept < firstLines || cited.has(seq) || kind === "turn";

    for await (const stretch of stretchesOf(file, counted, isKept, citations)) {
      // With no case in it, the log shows a server that did not start, which is all there is to see for each.
      const owners = stretch.caseId === undefined ? users : [...(byId.get(stretch.caseId) ?? []), ...guarded];
      const [worst] = owners.map(({ result }) => result).sort(bySeverity);
      if (!worst) continue;
      const lines = [...stretch.lines, ...stretch.latest].sort((a, b) => a.seq - b.seq);
      const spent = used.get(worst.status) ?? 0;
      const rowChars = worst.status === "pass" ? ROW_CHARS.passed : ROW_CHARS.other;
      const senders = session?.probe && directSenders(session, lines);
      const rowFor = (line: LogLine) => ({
        ...rowOf(folder, file, line, rowChars, senders?.get(line.seq)),
        ...citations.rowText(line.seq),
      });
      // A copy, because a shortened string keeps the whole of the long one alive.
      const json = JSON.stringify(spent < CHARS_FOR_A_STATUS ? lines.map(rowFor) : []);
      used.set(worst.status, spent + json.length);
      const linesOf = session?.probe && lineFinder(session, lines, target);
      for (const { result, as } of owners) {
        add(result.id, { [as]: timelines.length });
        // A guarded run has the calls of all its attempts.
        if (!result.guard) add(result.id, { called: stretch.called });
        const own = sessions.get(result.log ?? "");
        if (!own || !linesOf || !result.guard) continue;
        const calls = callsOf(own, result.id);
        const found = { [as === "timeline" ? "lines" : "controlLines"]: linesOf(calls) };
        const attempt = { calls: describeCalls(calls), role: own.probe?.role, ...byCase.get(result.id)?.attempt };
        add(result.id, { attempt: { ...attempt, ...found } });
      }
      timelines.push({
        log,
        firstLine: lines[0]?.seq ?? 1,
        lastLine: lines.at(-1)?.seq ?? 1,
        caseLine: stretch.caseLine,
        routes: [...stretch.routes],
        rows: JSON.parse(json),
      });
    }
    for (const { result, as } of users) if (as === "timeline") add(result.id, { cited: citations.of(result) });
  }
  // A backend of another kind has no such routes.
  const isUsed = [...routes.values()].some(({ requests }) => requests > 0);
  return { timelines, byCase, routes: isUsed ? [...routes.values()] : [] };
}

/** A call that is too large for its line is known from the plan. */
function calledTool(line: LogLine): string | undefined {
  if (line.kind !== "mcp" || line.stored || line.from !== "client") return undefined;
  const { method, params } = line.message;
  return method === "tools/call" && isRecord(params) && typeof params.name === "string" ? params.name : undefined;
}

/** Counts each request into `routes` as it goes. */
async function* stretchesOf(
  file: string,
  routes: Map<string, RouteView>,
  isKept: (line: LogLine, keptSoFar: number) => boolean,
  citations: Citations,
): AsyncGenerator<Stretch> {
  const empty = (): Stretch => ({ lines: [], latest: [], routes: new Set(), called: new Set() });
  let stretch = empty();
  for await (const line of readLog(file, { withStored: false })) {
    citations.note(line);
    if (line.kind === "case") {
      if (stretch.caseId !== undefined) {
        yield stretch;
        stretch = empty();
      }
      stretch.caseId = line.id;
      stretch.caseLine = line.seq;
    }
    const route = line.kind === "request" && routes.get(line.route);
    if (route) {
      route.requests += 1;
      if (line.violations.length > 0) route.invalid += 1;
      if (stretch.caseId !== undefined) stretch.routes.add(route.path);
    }
    const tool = stretch.caseId !== undefined && calledTool(line);
    if (tool) stretch.called.add(tool);
    if (isKept(line, stretch.lines.length)) stretch.lines.push(line);
    else if (stretch.latest.push(line) > LAST_LINES) stretch.latest.shift();
  }
  yield stretch;
}
