import { type EventOf, eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Observation } from "./finding.ts";

const NETWORK_TROUBLE =
  /network|offline|ENOTCACHED|EAI_AGAIN|ENOTFOUND|ENETUNREACH|name resolution|dns error|resolve host/i;

const NETWORK_REMEDY =
  " The sandbox has no network: if the launcher downloads something, run it once by hand, or pass --no-namespaces.";
const CONNECT_REMEDY =
  " If it takes the plugin's address some other way, or connects only when called, describe that in a --target file.";

/** Why a server never got as far as its first case, and what to try. */
export function judgeSetupFailure(
  failure: EventOf<"setup-failed">,
  events: readonly Logged[],
  { stderr, isolated }: { stderr: string; isolated: boolean },
): Observation {
  const junk = eventsOf(events, "junk");
  const printed = junk[0] ? " It printed text that is not JSON-RPC." : "";
  const cited = { received: junk[0]?.text ?? failure.reason, events: [...junk.slice(0, 3), failure] };
  if (failure.stage === "connect") {
    const message = `The server never connected to the fake plugin: ${failure.reason}.${CONNECT_REMEDY}`;
    return { ...cited, check: "server.connects", message, expected: "a request to the fake plugin" };
  }
  const remedy = isolated && NETWORK_TROUBLE.test(stderr) ? NETWORK_REMEDY : "";
  const message = `The server did not start: ${failure.reason}.${printed}${remedy}`;
  return { ...cited, check: "server.starts", message, expected: "an MCP server that answers" };
}
