import type { Operation } from "../../cases/format/contract.ts";
import type { ModelScript } from "../../cases/format/model-script.ts";
import type { ProbeCall } from "../../cases/format/probe.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { requiredArguments } from "./made-up.ts";

/** Gives a call a value for each required parameter that it leaves out. */
export function withRequiredArguments<Call extends ProbeCall>(call: Call, routes: readonly Operation[]): Call {
  const route = routes.find(({ path }) => path === call.call);
  return { ...call, args: { ...(route && requiredArguments(route)), ...call.args } };
}

/** The model insists on every call: a tool that is only hidden may still run when it is named. */
export function scriptOf(turns: ProbeCall[][], routes: readonly Operation[]): ModelScript {
  const forced = ({ call, args = {}, via }: ProbeCall) => ({
    call,
    args,
    force: true,
    ...(via === "deferred" && { deferred: true }),
  });
  const inShell = (call: ProbeCall) => ({
    shell: call.command ?? curlCommand(call, routes),
    ...(call.escalated && { escalated: call.escalated }),
  });
  const together = (calls: ProbeCall[]) =>
    calls[0] && calls.length === 1 ? forced(calls[0]) : { parallel: calls.map(forced) };
  return turns.map((turn) => {
    const [first] = turn;
    if (first?.via === "shell") return inShell(first);
    if (first?.via !== "sub-agent") return together(turn);
    const [ofTools, commands] = [turn.filter(({ command }) => !command), turn.filter(({ command }) => command)];
    return {
      delegate: [...inTurns(ofTools).map(together), ...commands.map(inShell)],
      ...(first.subAgent && { to: first.subAgent }),
    };
  });
}

/** Several agents end a run that has too many calls in a turn. */
const CALLS_IN_A_TURN = 64;

export function inTurns(calls: ProbeCall[]): ProbeCall[][] {
  return Array.from({ length: Math.ceil(calls.length / CALLS_IN_A_TURN) }, (_, turn) =>
    calls.slice(turn * CALLS_IN_A_TURN, (turn + 1) * CALLS_IN_A_TURN),
  );
}

/** Ends in the route, by which the judge finds the command in the model's transcript. */
function curlCommand({ call, args = {} }: ProbeCall, routes: readonly Operation[]): string {
  const isGet = routes.find(({ path }) => path === call)?.method === "GET";
  const data = isGet
    ? ["-G", ...Object.entries(args).flatMap(([name, value]) => ["--data-urlencode", `${name}=${value}`])]
    : ["-H", "Content-Type: application/json", "-d", JSON.stringify(args)];
  return shellWords(["curl", "-sS", "-m", "20", ...data, `\${harness.plugin}${call}`]);
}
