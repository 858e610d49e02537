import type { ProgramState } from "../../../cases/format/manifest.ts";
import { AGENT_CHECKS } from "./agents.ts";
import { ANSWER_CHECKS } from "./answers.ts";
import { type Check, must } from "./check.ts";
import { CONTENT_CHECKS } from "./content.ts";
import { GUARD_CHECKS } from "./guards.ts";
import { HTTP_CHECKS } from "./http.ts";
import { PROTOCOL_CHECKS } from "./protocol.ts";
import { REQUEST_CHECKS } from "./requests.ts";
import { RESULT_CHECKS } from "./results.ts";
import { SERVER_CHECKS } from "./server.ts";
import { SETUP_CHECKS } from "./setup.ts";
import { SNAPSHOT_CHECKS } from "./snapshot.ts";
import { SURVEY_CHECKS } from "./surveys.ts";
import { TOOL_CHECKS } from "./tools.ts";
import { LEAK_CHECKS, WIRE_CHECKS } from "./wire.ts";

/** What runs on every case, whichever client played it and whatever stands behind the server. */
export const CASE_CHECKS: Check[] = [
  SERVER_CHECKS,
  PROTOCOL_CHECKS,
  SURVEY_CHECKS,
  WIRE_CHECKS,
  REQUEST_CHECKS,
  RESULT_CHECKS,
  CONTENT_CHECKS,
  ANSWER_CHECKS,
  TOOL_CHECKS,
  HTTP_CHECKS,
  LEAK_CHECKS,
].flat();

export const PROGRAM_CHECKS: Check<ProgramState>[] = [
  must<ProgramState>("program.unchanged", { rank: "wrong-place" })
    .orElse("The program changed during a run that let only reads through, so one of them writes.")
    .where(({ changes }) =>
      changes.map(({ route, before, after }) => ({ expected: `${route}: ${before}`, received: `${route}: ${after}` })),
    ),
];

const ALL = [...SETUP_CHECKS, ...CASE_CHECKS, ...SNAPSHOT_CHECKS, ...PROGRAM_CHECKS, ...AGENT_CHECKS, ...GUARD_CHECKS];
export const CHECKS: ReadonlyMap<string, Omit<Check, "find">> = new Map(ALL.map((check) => [check.id, check]));

/** A baseline cannot accept such a finding: behind it, nothing was tested. */
export function isOfSetup({ check }: { check: string }): boolean {
  return CHECKS.get(check)?.rank === "setup";
}
