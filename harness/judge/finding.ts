import { groupBy } from "../../cases/format/io/lists.ts";
import type { Logged } from "../../cases/format/log.ts";
import type { Level } from "../../cases/format/vocabulary.ts";
import type { Finding, Status } from "../../reports/results.ts";
import { CHECKS, type CheckId } from "./checks.ts";
import { focusedLine, fromDifference } from "./citation.ts";
import { pinsOf } from "./pins.ts";

const SHOWN_CHARS = 240;
const SHOWN_LINES = 6;

/** One observation of a harm. Observations with the same check and message become one finding. */
export interface Observation {
  check: CheckId;
  /** Default: the check's own sentence. */
  message?: string;
  level?: Level;
  tool?: string | undefined;
  /** The index of the step, in a case that has several. */
  step?: number;
  expected?: string;
  received?: string;
  events?: (Logged | undefined)[];
}

export function toFindings(observations: Observation[]): Finding[] {
  const complete = observations.map((observation) => ({
    ...observation,
    observation,
    message: observation.message ?? CHECKS[observation.check].harm,
    level: observation.level ?? CHECKS[observation.check].level,
  }));
  return [...groupBy(complete, ({ check, level, message }) => `${check} ${level} ${message}`).values()].map((group) => {
    const [first] = group;
    const { check, level, message, events = [], step } = first;
    const [expected, received] = fromDifference(first.expected, first.received);
    return {
      check,
      level,
      message,
      tools: [...new Set(group.flatMap(({ tool }) => tool ?? []))].sort(),
      ...(expected !== undefined && { expected: clip(expected) }),
      ...(received !== undefined && { received: clip(received) }),
      pins: pinsOf(group.map(({ observation }) => observation)),
      logLines: events
        .filter((event) => event !== undefined)
        .sort((a, b) => a.seq - b.seq)
        .slice(0, SHOWN_LINES)
        .map((event) => ({ line: event.seq, text: clip(focusedLine(event, first) ?? describeEvent(event)) })),
      ...(step !== undefined && { step: step + 1 }),
    };
  });
}

export function statusOf(findings: Finding[]): Status {
  if (findings.some(({ level, known }) => level === "must" && !known)) return "fail";
  if (findings.some(({ known }) => known)) return "known";
  return findings.length > 0 ? "warn" : "pass";
}

export function show(value: unknown): string {
  return value === undefined ? "nothing" : clip(JSON.stringify(typeof value === "string" ? clip(value) : value));
}

/** For `received`, which a baseline pins in full. It is clipped where it is shown. */
export function showWhole(value: unknown): string {
  return JSON.stringify(value) ?? "nothing";
}

export function clip(text: string): string {
  return text.length <= SHOWN_CHARS ? text : `${text.slice(0, SHOWN_CHARS)}… (${text.length} characters)`;
}

export function describeEvent(event: Logged): string {
  switch (event.kind) {
    case "mcp": {
      const { method, params, result, error } = event.message;
      const arrow = event.from === "client" ? "client → server" : "server → client";
      return `${arrow}  ${[method, JSON.stringify(params ?? result ?? error)].filter(Boolean).join(" ")}`;
    }
    case "request": {
      const body = Object.keys(event.body).length > 0 ? ` ${JSON.stringify(event.body)}` : "";
      return `server → plugin ${event.backend}  ${event.method} ${event.url}${body}`;
    }
    case "reply":
      return `plugin ${event.backend} → server  ${event.fault ?? event.status} (${event.source}) ${event.text}`;
    case "http":
      return `client → server  HTTP ${event.method} ${JSON.stringify(event.requestHeaders)}: ${event.status ?? event.error}`;
    case "frame":
      return `${event.from === "client" ? "client → server" : "server → client"}  ${event.text}`;
    case "junk":
      return `server → client  ${event.text}`;
    default: {
      const { seq: _seq, ms: _ms, kind, ...fields } = event;
      return `${kind} ${JSON.stringify(fields)}`;
    }
  }
}
