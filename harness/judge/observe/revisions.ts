// What a session shows of the revisions of MCP that its server speaks.

import type { Session } from "../../../cases/format/manifest.ts";
import { offersStateless } from "../../../cases/format/mcp.ts";
import type { Transport } from "../../../cases/format/vocabulary.ts";
import { callsIn } from "./calls.ts";
import type { Setting } from "./steps.ts";

/** Only one case raises the offer, so that only one shard of a run acts on it. */
const ASKS_FIRST = /^catalog\/discover(@|$)/;

/** `offered`: a client that asks first gets 2026-07-28. `forced`: so does one that begins with the handshake. */
export interface NewerRevision {
  transport: Transport;
  how: "offered" | "forced";
}

export function newerRevisionIn({ cases, transport }: Session, log: Setting["log"]): NewerRevision | undefined {
  if (!callsIn(log, "server/discover").some(({ answer }) => offersStateless(answer?.message.result))) return undefined;
  if (cases.some(({ id }) => ASKS_FIRST.test(id))) return { transport, how: "offered" };
  const handshakes = callsIn(log, "initialize");
  const isRefused = handshakes.length > 0 && handshakes.every(({ answer }) => !answer?.message.result);
  return isRefused ? { transport, how: "forced" } : undefined;
}
