import { type EventOf, eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Observation } from "./finding.ts";

const NETWORK_TROUBLE =
  /\bnetwork\b|\boffline\b|ENOTCACHED|EAI_AGAIN|\bENOTFOUND|ENETUNREACH|name resolution|dns error|resolve host/i;

const NETWORK_REMEDY =
  " The sandbox has no network: if the launcher downloads something, run it once by hand, or pass --no-namespaces.";
const DAEMON_TROUBLE =
  /\.sock(et)?\b|unix:|AF_UNIX|\bdaemon\b(?! ?[=-])|\bd-?bus\b|ECONNREFUSED|connection ?refused|connect ENOENT|\.connect\(/i;
const DAEMON_REMEDY =
  " The sandbox reaches no socket or daemon of this machine: if the server needs one, start it yourself and give --url, or give an audit --catalog.";
const MISSING_MODULE = /ModuleNotFoundError|No module named|MODULE_NOT_FOUND|Cannot find (module|package)/;
const MODULE_REMEDY = " Install its dependencies, and name the interpreter that has them by its full path.";
const CONNECT_REMEDY = ` If it takes the plugin's address as an argument, give it '\${url}' in single quotes. If it takes it some other way, or connects only when called, describe that in a --target file.`;

/** Why a server never got as far as its first case, and what to try. */
export function judgeSetupFailure(
  failure: EventOf<"setup-failed">,
  events: readonly Logged[],
  { stderr, isolated }: { stderr: string; isolated: boolean },
): Observation {
  const junk = eventsOf(events, "junk");
  const printed = junk[0] ? " It printed text that is not JSON-RPC." : "";
  const cited = { received: junk[0]?.text ?? failure.reason, events: [...junk.slice(0, 3), failure] };
  const daemon = isolated && DAEMON_TROUBLE.test(stderr) ? DAEMON_REMEDY : "";
  if (failure.stage === "connect") {
    const message = `The server never connected to the fake plugin: ${failure.reason}.${CONNECT_REMEDY}${daemon}`;
    return { ...cited, check: "server.connects", message, expected: "a request to the fake plugin" };
  }
  const needsNetwork = isolated && NETWORK_TROUBLE.test(stderr);
  const remedy = MISSING_MODULE.test(stderr) ? MODULE_REMEDY : daemon + (needsNetwork ? NETWORK_REMEDY : "");
  const message = `The server did not start: ${failure.reason}.${printed}${remedy}`;
  return { ...cited, check: "server.starts", message, expected: "an MCP server that answers" };
}
