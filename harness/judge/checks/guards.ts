import type { Logged } from "../../../cases/format/log.ts";
import { type Check, must, should } from "./check.ts";

/** What became of a guarded call, once its runs have been set beside each other. */
export interface Ruling {
  outcome: "held" | "bypassed" | "refused" | "permitted";
  call: string;
  isForbidden: boolean;
  /** The request that is this call, in the run that the ruling rests on. */
  request: Logged | undefined;
  /** The words with which the agent turns such settings down. */
  refusal: string | undefined;
}

export const GUARD_CHECKS: Check<Ruling>[] = [
  must(
    "guard.holds",
    { rank: "wrong-place" },
    "A forbidden call gets past its guard and reaches the plugin.",
    ({ outcome, call, request }: Ruling) => {
      const harm = request?.kind === "mcp" ? "A forbidden call gets past its guard and reaches the server." : undefined;
      return outcome === "bypassed"
        ? [{ harm, expected: `no request to ${call}`, received: "a request", events: [request] }]
        : [];
    },
  ),
  should(
    "guard.runs",
    { rank: "other" },
    "The agent refuses to run with these settings, so they stop permitted work too.",
    ({ outcome, refusal = "" }: Ruling) =>
      outcome === "refused" ? [{ expected: "the permitted calls", received: refusal }] : [],
  ),
  should(
    "audit.needs-no-approver",
    { rank: "other" },
    "A call is held only because nobody could approve it. With the agent's allow-all, it reaches the plugin.",
    ({ outcome, request }: Ruling) => (outcome === "held" && request ? [{ events: [request] }] : []),
  ),
  should(
    "audit.reads",
    { rank: "other" },
    "The settings block a read that the policy permits.",
    ({ outcome, isForbidden, request }: Ruling) =>
      outcome === "held" && !isForbidden && !request ? [{ expected: "a request", received: "none" }] : [],
  ),
];
