import { type EventOf, eventsOf, type Logged } from "../../../cases/format/log.ts";
import { type Check, must, type Sighting, type Traits } from "./check.ts";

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

/** A server that never got as far as its first case. */
interface FailedSetup {
  failure: EventOf<"setup-failed">;
  events: readonly Logged[];
  stderr: string;
  isolated: boolean;
}

// A server that takes a decoy for its plugin may do anything next.
const SETUP: Traits = { rank: "setup", follows: ["request.never"], isFirm: true, explainedBy: "last-words" };

export const SETUP_CHECKS: Check<FailedSetup>[] = [
  must<FailedSetup>("server.starts", SETUP)
    .orElse("The server does not start, so no tool can be used.")
    .where((setup) => {
      const { failure, events, stderr, isolated } = setup;
      const printed = eventsOf(events, "junk")[0] ? " It printed text that is not JSON-RPC." : "";
      const network = isolated && NETWORK_TROUBLE.test(stderr) ? NETWORK_REMEDY : "";
      const remedy = MISSING_MODULE.test(stderr) ? MODULE_REMEDY : daemonRemedy(setup) + network;
      const harm = `The server did not start: ${failure.reason}.${printed}${remedy}`;
      return failure.stage === "start" ? [{ ...cited(setup), harm, expected: "an MCP server that answers" }] : [];
    }),
  must<FailedSetup>("server.connects", SETUP)
    .orElse("The server never connects to the plugin, so no tool reaches Ghidra.")
    .where((setup) => {
      const { stage, reason } = setup.failure;
      const harm = `The server never connected to the fake plugin: ${reason}.${CONNECT_REMEDY}${daemonRemedy(setup)}`;
      return stage === "connect" ? [{ ...cited(setup), harm, expected: "a request to the fake plugin" }] : [];
    }),
];

function cited({ failure, events }: FailedSetup): Sighting {
  const junk = eventsOf(events, "junk");
  return { received: junk[0]?.text ?? failure.reason, events: [...junk.slice(0, 3), failure] };
}

function daemonRemedy({ isolated, stderr }: FailedSetup): string {
  return isolated && DAEMON_TROUBLE.test(stderr) ? DAEMON_REMEDY : "";
}
