import { backendRoutes, backendsOf } from "../../../cases/format/case-parts.ts";
import type { ScenarioStep } from "../../../cases/format/scenario.ts";
import { toolCallFor } from "../../../cases/format/tool-call.ts";
import { routeOfCall } from "../../../cases/format/tool-map.ts";
import type { McpClient, PendingRequest } from "../../mcp/client.ts";
import type { Environment } from "../../session/environment.ts";
import { type Exchange, Incomplete } from "./tally.ts";

interface PreparedStep {
  /** The route that the step must reach, if it has one. */
  route?: string | undefined;
  take(): Promise<Exchange[]>;
}

/** Does beforehand all the work of a step that is not the server's, so that none of it is timed. */
export function prepareSteps(steps: ScenarioStep[], environment: Environment, client: McpClient): PreparedStep[] {
  const { target, contract, stepSeconds } = environment.settings;
  const routes = backendsOf(environment.setup).flatMap(([, backend]) => backendRoutes(contract.routes, backend));
  return steps.map(({ rpc, overlap = 1, cancelAfter, within = stepSeconds, ...step }, index): PreparedStep => {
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

    const call = toolCallFor(step, target, routes, client.tools);
    if (!client.tools.some(({ name }) => name === call.name)) {
      throw new Incomplete(`step ${index + 1} calls ${call.name}, which the server does not list`);
    }
    const route = routeOfCall(target, step, routes);
    const finish = async (request: PendingRequest): Promise<Exchange> => {
      const response = await client.wait(request, cancelAfter ?? within);
      if (response?.error) throw new Incomplete(`step ${index + 1} was refused: ${response.error.message}`);
      if (response) return { step: index, args: call.arguments, result: response.result };
      if (cancelAfter === undefined) throw unanswered();
      client.notify("notifications/cancelled", { requestId: request.id });
      return { step: index, args: call.arguments, result: { cancelled: true } };
    };
    return {
      route,
      take() {
        if (route !== undefined) environment.backends.script(route, step.replies);
        return Promise.all(Array.from({ length: overlap }, () => finish(client.send("tools/call", call))));
      },
    };
  });
}
