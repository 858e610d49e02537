// One log holds every call of a probe or an audit. This tells one call's lines from those of the others.

import { isRecord } from "../../cases/format/io/json.ts";
import { eventsOf } from "../../cases/format/log.ts";
import type { Session } from "../../cases/format/manifest.ts";
import { callKey, isRoute, type ProbeCall } from "../../cases/format/probe.ts";
import type { LogLine } from "../../cases/format/read-log.ts";
import type { Target } from "../../cases/format/target.ts";
import { toolForRoute } from "../../cases/format/tool-map.ts";
import { counted } from "../../reports/plain-text.ts";
import { type Arrival, arrivalsIn } from "../judge/agents/guard-run.ts";
import { observeLog } from "../judge/observe/calls.ts";

/** The calls that a result is judged by. */
export function callsOf({ probe }: Session, id: string): ProbeCall[] {
  return probe?.turns.flat().filter((call) => call.id === id || call.repeats === id) ?? [];
}

export function describeCalls(calls: ProbeCall[]): string | undefined {
  const [first] = calls;
  if (!first) return undefined;
  const { command, call, args = {}, via } = first;
  const others = calls.length > 1 ? `, and ${counted(calls.length - 1, "other call")}` : "";
  return `${command ?? `${call} ${JSON.stringify(args)}`}${others}${via ? ` (via ${via})` : ""}`;
}

/** Returns a function that gives the lines of some calls, or of the same calls in a control run, with their answers. */
export function lineFinder({ probe, cases }: Session, lines: LogLine[], target: Target) {
  const turns = probe?.turns ?? [];
  // A script may open with steps that are no turn of the probe.
  const offset = (cases[0]?.steps[0]?.script?.length ?? turns.length) - turns.length;
  const marks = eventsOf(lines, "turn");
  const turnAt = (line: number) => (marks.findLast(({ seq }) => seq < line)?.index ?? Number.NaN) - offset;
  const readable = lines.filter(({ kind, stored }) => !stored || kind !== "mcp");
  const arrivals = arrivalsIn(observeLog(readable), target).map((arrival) => ({ arrival, turn: turnAt(arrival.seq) }));
  const scripted = turns.flatMap((calls, turn) => calls.map((call) => ({ call, turn, key: callKey(call) })));

  function arrivalsOf(call: ProbeCall, turn: number): Arrival[] {
    const names = [call.call, ...(isRoute(call.call) ? [toolForRoute(target, { path: call.call }, [])] : [])];
    // A log of format 1 marks no turns.
    const inTurn = (other: number) => marks.length === 0 || other === turn;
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
