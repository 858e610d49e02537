import { isDeepStrictEqual } from "node:util";
import type { Case } from "../../cases/format/case.ts";
import { eventsOf, type Logged } from "../../cases/format/log.ts";
import type { Target } from "../../cases/format/target.ts";
import { typesIn } from "../../cases/format/tool-call.ts";
import { argumentSchemas, conventionalName, type ListedTool } from "../../cases/format/tool-map.ts";
import { someOf } from "../../reports/plain-text.ts";
import type { Request } from "../judge/context.ts";
import { splitByCase } from "../judge/timeline.ts";
import { marker } from "../plan/routing.ts";

export interface TargetProposal {
  /** Absent when the target that the trial started from already fits. */
  target?: Target;
  notes: string[];
}

/** A call for each tool, with a marker in each argument. The target's own management tools are left alone. */
export function trialCases(tools: ListedTool[], { bootstrap = [], connect = [] }: Target): Case[] {
  const management = [...bootstrap, ...connect.map(({ call }) => call)];
  return tools
    .filter(({ name }) => name !== "" && !management.includes(name))
    .map((tool, index) => {
      const args = [...argumentSchemas(tool)].map(([name, schema], serial) => {
        const type = String(typesIn(schema).find((each) => each !== "null"));
        const param = {
          name,
          type,
          default: String(schema.default),
          ...(/addr/i.test(name) && { param_type: "address" }),
        };
        return [name, Array.isArray(schema.enum) ? schema.enum[0] : marker("", param, serial)];
      });
      const step = { call: tool.name, args: Object.fromEntries(args) };
      return { id: `init/${index}`, shared: true, ready: "initialized", steps: [step] };
    });
}

/** Reads from a trial's log which route each tool reached, and in which parameter each argument travelled. */
export function proposePins(base: Target, cases: Case[], events: readonly Logged[]): TargetProposal {
  const timelines = splitByCase(events, cases, () => new Set());
  const trials = cases.flatMap(({ id, steps: [step] }) => {
    const requests = eventsOf(timelines.get(id)?.steps[0] ?? [], "request");
    const request = requests.find(({ route }) => !base.housekeeping?.includes(route)) ?? requests[0];
    return step?.call ? [{ tool: step.call, args: step.args ?? {}, request }] : [];
  });
  const reached = trials.flatMap(({ request, ...trial }) => (request ? [{ ...trial, request }] : []));
  if (reached.length === 0) {
    return { notes: [`No call reached the fake plugin. Give the server its address with --env 'NAME=\${url}'.`] };
  }

  const silent = trials.filter(({ request }) => !request).map(({ tool }) => tool);
  const notes = silent.length > 0 ? [`These tools sent no request in the trial: ${someOf(silent)}.`] : [];
  const readsSchema = eventsOf(
    events.slice(
      0,
      events.findIndex(({ kind }) => kind === "case"),
    ),
    "request",
  ).some(({ route }) => base.connectedBy?.includes(route));
  if (readsSchema && reached.every(({ tool, request }) => tool === conventionalName(request.route))) {
    return { notes: [...notes, `All ${reached.length} tools are named after their routes: ${base.name} fits.`] };
  }

  const tools = reached.map(({ tool, args, request }) => [
    tool,
    { route: request.route, arguments: travel(args, request) },
  ]);
  const firstRead = reached.find(({ request }) => request.effect === "read" && request.violations.length === 0);
  const target: Target = {
    format: 1,
    name: "my-server",
    env: base.env ?? {},
    transports: { stdio: {} },
    housekeeping: base.housekeeping ?? [],
    connectedBy: readsSchema ? (base.connectedBy ?? []) : [],
    ...(!readsSchema && firstRead && { connect: [{ call: firstRead.tool, args: firstRead.args }] }),
    features: {},
    tools: Object.fromEntries(tools),
  };
  const review = "Read the proposed map: it says what the server did, which may not be what it should do.";
  return { target, notes: [...notes, review] };
}

/** Each argument's parameter. One that was not seen on the wire keeps its name, so that a run reports its loss. */
function travel(args: Record<string, unknown>, { query, body }: Request): Record<string, string> {
  const arrived = Object.entries({ ...query, ...body });
  const isSame = (sent: unknown, value: unknown): boolean =>
    isDeepStrictEqual(sent, value) ||
    (typeof sent !== "object" && `${sent}`.toLowerCase() === `${value}`.toLowerCase());
  return Object.fromEntries(
    Object.entries(args).map(([argument, sent]) => {
      const carriers = arrived.filter(([, value]) => isSame(sent, value)).map(([name]) => name);
      return [argument, carriers.includes(argument) ? argument : (carriers[0] ?? argument)];
    }),
  );
}
