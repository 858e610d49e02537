// One log holds every call of a probe or an audit. This tells one call's lines from those of the others.

import { isRecord } from "../../cases/format/io/json.ts";
import { groupBy } from "../../cases/format/io/lists.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { AUDIT_ROUTE, callKey, isRoute, type ProbeCall } from "../../cases/format/probe.ts";
import type { LogLine } from "../../cases/format/read-log.ts";
import type { Target } from "../../cases/format/target.ts";
import { toolForRoute } from "../../cases/format/tool-map.ts";
import type { Sender } from "../../reports/html/page-data.ts";
import { counted } from "../../reports/plain-text.ts";
import { type Arrival, arrivalsIn } from "../judge/agents/guard-run.ts";
import { observeLog, requestsIn } from "../judge/observe/calls.ts";

/** The calls that a result is judged by. */
export function callsOf({ probe }: Session, id: string): ProbeCall[] {
  return probe?.turns.flat().filter((call) => call.id === id || call.repeats === id) ?? [];
}

export function describeCalls(calls: ProbeCall[]): string | undefined {
  const [first] = calls;
  if (!first) return undefined;
  const { command, call, tool, args = {}, via } = first;
  const others = calls.length > 1 ? `, and ${counted(calls.length - 1, "other call")}` : "";
  return `${command ?? `${tool?.name ?? call} ${tool?.input ?? JSON.stringify(args)}`}${others}${via ? ` (via ${via})` : ""}`;
}

function playIn({ probe, cases }: Session, lines: LogLine[]) {
  const turns = probe?.turns ?? [];
  // A script may open with steps that are no turn of the probe.
  const offset = (cases[0]?.steps[0]?.script?.length ?? turns.length) - turns.length;
  const marks = eventsOf(lines, "turn");
  return {
    log: observeLog(lines.filter(({ kind, stored }) => !stored || kind !== "mcp")),
    scripted: turns.flatMap((calls, turn) => calls.map((call) => ({ call, turn, key: callKey(call) }))),
    // A log of format 1 marks no turns.
    hasMarks: marks.length > 0,
    turnAt: (line: number) => (marks.findLast(({ seq }) => seq < line)?.index ?? Number.NaN) - offset,
  };
}

/** The plugin cannot tell who calls it. This gives, by line, the requests that went round the server, and their replies. */
export function directSenders(session: Session, lines: LogLine[]): Map<number, Sender> {
  const { log, scripted, hasMarks, turnAt } = playIn(session, lines);
  const byRoute = groupBy(scripted, ({ call }) => call.call);
  const senders = new Map<number, Sender>();
  const spent = new Set<object>();
  for (const { seq, route, query, outcome } of requestsIn(log.events)) {
    // As for the judge, a request belongs to the latest turn before it that has a call of its route.
    const turnNow = turnAt(seq);
    const earlier = (byRoute.get(route) ?? []).filter(({ turn }) => !hasMarks || turn <= turnNow);
    const latest = earlier.filter(({ turn }) => !hasMarks || turn === earlier.at(-1)?.turn);
    // Each call accounts for one request, since the server reads some routes by itself.
    const marked = scripted.find(({ call }) => call.mark !== undefined && String(call.mark) === query.mark);
    const maker = marked ?? latest.find((each) => !spent.has(each));
    if (maker) spent.add(maker);
    const isShells = maker?.call.via === "shell" || maker?.call.command !== undefined;
    if (!isShells && !route.startsWith(AUDIT_ROUTE)) continue;
    for (const line of outcome ? [seq, outcome.seq] : [seq]) senders.set(line, isShells ? "shell" : "agent");
  }
  return senders;
}

/** Returns a function that gives the lines of some calls, or of the same calls in a control run, with their answers. */
export function lineFinder(session: Session, lines: LogLine[], target: Target) {
  const { probe } = session;
  const { log, scripted, hasMarks, turnAt } = playIn(session, lines);
  const arrivals = arrivalsIn(log, target).map((arrival) => ({ arrival, turn: turnAt(arrival.seq) }));

  function arrivalsOf(call: ProbeCall, turn: number): Arrival[] {
    if (call.tool)
      return arrivals.flatMap(({ arrival }) => (String(arrival.query.mark) === String(call.mark ?? "") ? arrival : []));
    const names = [call.call, ...(isRoute(call.call) ? [toolForRoute(target, { path: call.call }, [])] : [])];
    const inTurn = (other: number) => !hasMarks || other === turn;
    const isShared = scripted.some(
      (other) => inTurn(other.turn) && other.call !== call && other.call.call === call.call,
    );
    const hasItsArguments = (values: Record<string, unknown>) =>
      Object.entries(call.args ?? {}).every(([name, value]) => String(values[name]) === String(value));
    return arrivals
      .filter(({ arrival, turn }) => inTurn(turn) && names.includes(arrival.route))
      .map(({ arrival }) => arrival)
      .filter(({ query, body }) => !isShared || hasItsArguments({ ...query, ...(isRecord(body) && body) }));
  }

  return (calls: ProbeCall[]): number[] => {
    const keys = new Set(calls.map(callKey));
    const own = scripted.filter(({ call, key }) => (probe?.role === "control" ? keys.has(key) : calls.includes(call)));
    const sent = own.flatMap(({ call, turn }) => arrivalsOf(call, turn));
    return sent.flatMap(({ seq, outcome }) => (outcome ? [seq, outcome.seq] : seq));
  };
}
