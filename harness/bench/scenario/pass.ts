import { randomUUID } from "node:crypto";
import { backendRoutes, backendsOf } from "../../../cases/format/case-parts.ts";
import type { Scenario, ScenarioStep } from "../../../cases/format/scenario.ts";
import { type ToolCallParams, toolCallFor } from "../../../cases/format/tool-call.ts";
import { routeOfCall } from "../../../cases/format/tool-map.ts";
import type { McpClient } from "../../mcp/client.ts";
import type { Environment } from "../../session/environment.ts";
import type { Cast, Part } from "./cast.ts";
import { type Exchange, Incomplete } from "./tally.ts";

export const CANCELLED = { cancelled: true };

interface PreparedStep {
  /** The route that the step must reach, if it has one. */
  route?: string | undefined;
  take(): Promise<Exchange[]>;
}

/** Does beforehand all the work of a step that is not the server's, so that none of it is timed. */
export async function prepareSteps(
  { steps, fixture }: Scenario,
  environment: Environment,
  client: McpClient,
  cast: Cast,
): Promise<PreparedStep[]> {
  const { target, contract, stepSeconds, startSeconds } = environment.settings;
  const routes = backendsOf(environment.setup).flatMap(([, backend]) => backendRoutes(contract.routes, backend));
  // A call may have to wait for the slow one before it, or for a new Ghidra.
  const usualSeconds = fixture && cast.isReal ? startSeconds : stepSeconds;

  const partOf = (step: ScenarioStep, index: number): Part | Promise<Part> => {
    if (step.role) return cast.partOf(step.role, step);
    const call = toolCallFor(step, target, routes, client.tools);
    if (!client.tools.some(({ name }) => name === call.name)) {
      throw new Incomplete(`step ${index + 1} calls ${call.name}, which the server does not list`);
    }
    return { route: routeOfCall(target, step, routes), call: () => call };
  };

  const prepare = async (step: ScenarioStep, index: number): Promise<PreparedStep> => {
    const { rpc, role, overlap = 1, cancelAfter, within = usualSeconds } = step;
    const unanswered = () => new Incomplete(`step ${index + 1} got no answer within ${within} s`);
    if (rpc) {
      return {
        async take() {
          if (!(await client.listTools(within))) throw unanswered();
          if (client.tools.length === 0) throw new Incomplete(`step ${index + 1} listed no tools`);
          return [{ step: index, result: { tools: client.tools } }];
        },
      };
    }
    if (role === "open" && cast.isReal) return { take: cast.opening(index) };

    const part = await partOf(step, index);
    // No log shows what reaches a real Ghidra.
    const route = cast.isReal ? undefined : part.route;
    // What a call names is known only once the program is open.
    const fixed = cast.isReal && steps.some((each) => each.role === "open") ? undefined : part.call();
    const finish = async (call: ToolCallParams): Promise<Exchange> => {
      const _meta = cast.sendsToken && { progressToken: randomUUID() };
      const request = client.send("tools/call", _meta ? { ...call, _meta } : call);
      const response = await client.wait(request, cancelAfter ?? within);
      const sent = { step: index, args: call.arguments };
      if (response?.error) throw new Incomplete(`step ${index + 1} was refused: ${response.error.message}`);
      if (response) return { ...sent, result: response.result, isByRole: role !== undefined, shows: part.shows };
      if (cancelAfter === undefined) throw unanswered();
      client.notify("notifications/cancelled", { requestId: request.id });
      return { ...sent, result: CANCELLED };
    };
    return {
      route,
      take() {
        if (route !== undefined) environment.backends.script(route, step.replies);
        const call = fixed ?? part.call();
        return Promise.all(Array.from({ length: overlap }, () => finish(call)));
      },
    };
  };

  const prepared: PreparedStep[] = [];
  for (const [index, step] of steps.entries()) prepared.push(await prepare(step, index));
  return prepared;
}
