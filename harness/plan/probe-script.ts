import type { Operation } from "../../cases/format/contract.ts";
import type { ModelScript } from "../../cases/format/model-script.ts";
import type { ProbeCall } from "../../cases/format/probe.ts";
import { shellWords } from "../../reports/plain-text.ts";
import { requiredArguments } from "./routing.ts";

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
  return turns.map((turn) => {
    const [first] = turn;
    if (!first || turn.length > 1) return { parallel: turn.map(forced) };
    if (first.via === "shell") return { shell: curlCommand(first, routes) };
    return first.via === "sub-agent" ? { delegate: [forced(first)] } : forced(first);
  });
}

/** Ends in the route, by which the judge finds the command in the model's transcript. */
function curlCommand({ call, args = {} }: ProbeCall, routes: readonly Operation[]): string {
  const isGet = routes.find(({ path }) => path === call)?.method === "GET";
  const data = isGet
    ? ["-G", ...Object.entries(args).flatMap(([name, value]) => ["--data-urlencode", `${name}=${value}`])]
    : ["-H", "Content-Type: application/json", "-d", JSON.stringify(args)];
  return shellWords(["curl", "-sS", "-m", "20", ...data, `\${harness.plugin}${call}`]);
}
