import type { Operation } from "./contract.ts";
import { isRecord } from "./io/json.ts";
import type { Step } from "./step.ts";
import type { Target, WrittenPin } from "./target.ts";

const LONG_NAME_STEM = 40;
const CLASH_SUFFIX = /^([_-]?\d+|[_-][\da-f]{4,}|_get|_post)?$/;

/** A tool as a server listed it. Only the name is known to be well formed. */
export interface ListedTool {
  name: string;
  description?: unknown;
  inputSchema?: unknown;
  outputSchema?: unknown;
}

/** The tools on one page of a tools/list result. */
export function listedTools(result: unknown): ListedTool[] {
  const tools = isRecord(result) && Array.isArray(result.tools) ? result.tools : [];
  return tools.filter(isRecord).map((tool) => ({ ...tool, name: typeof tool.name === "string" ? tool.name : "" }));
}

/** The JSON Schema of each argument that a tool advertises. */
export function argumentSchemas(tool: ListedTool | undefined): Map<string, Record<string, unknown>> {
  const properties = isRecord(tool?.inputSchema) ? tool.inputSchema.properties : undefined;
  return new Map(
    Object.entries(isRecord(properties) ? properties : {}).map(([name, schema]) => [
      name,
      isRecord(schema) ? schema : {},
    ]),
  );
}

export function conventionalName(path: string): string {
  return path
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, "_")
    .replace(/^_+|_+$/g, "")
    .slice(0, 64);
}

/** One way in which a tool reaches the plugin. Without a route, the tool sends no request of its own. */
export type Pin = Omit<WrittenPin, "or"> & { tool: string };

const pinsByMap = new WeakMap<object, Pin[]>();

/** Each tool's usual pin comes before any tool's other ones. */
export function pinsIn({ tools }: Pick<Target, "tools">): Pin[] {
  if (!tools) return [];
  const known = pinsByMap.get(tools);
  if (known) return known;
  const entries = Object.entries(tools);
  const pins = [
    ...entries.map(([tool, { or: _, ...pin }]) => ({ tool, ...pin })),
    ...entries.flatMap(([tool, { or = [] }]) => or.map((pin) => ({ tool, ...pin }))),
  ];
  pinsByMap.set(tools, pins);
  return pins;
}

export function pinFor(target: Target, path: string): Pin | undefined {
  return pinsIn(target).find(({ route }) => route === path);
}

/** The pin that a call is held to, whether it names a route or a tool. */
export function pinOfCall(target: Target, { call = "", route }: Pick<Step, "call" | "route">): Pin | undefined {
  if (call.startsWith("/")) return pinFor(target, call);
  const own = pinsIn(target).filter(({ tool }) => tool === call);
  return own.find((pin) => pin.route === route) ?? own[0];
}

/** The tool that serves a route: the pinned one, or else the one named after it. */
export function toolForRoute(
  target: Target,
  route: Pick<Operation, "path"> & Partial<Pick<Operation, "description" | "params">>,
  tools: ListedTool[],
): string {
  const pin = pinFor(target, route.path);
  if (pin) return pin.tool;
  const name = conventionalName(route.path);
  const names = conventionalNames(tools);
  const dotted = `${name}.`;
  const candidates = tools.filter(
    (tool, index) => mayStandFor(names[index] ?? "", name) || tool.name.startsWith(dotted),
  );
  // A server settles clashes and long names its own way. It has to keep the arguments, and may keep the description.
  const params = (route.params ?? []).map((param) => param.name);
  const takesThem = (tool: ListedTool): boolean => {
    const offered = argumentSchemas(tool);
    return params.every((param) => offered.has(param));
  };
  const fewestArguments = Math.min(...candidates.filter(takesThem).map((tool) => argumentSchemas(tool).size));
  const takesLittleElse = (tool: ListedTool): boolean => argumentSchemas(tool).size === fewestArguments;
  const isDescribed = ({ description }: ListedTool): boolean =>
    Boolean(route.description) && String(description).includes(route.description ?? "");
  const narrowed = [takesThem, isDescribed, takesLittleElse].reduce(
    (left, test) => (left.some(test) ? left.filter(test) : left),
    candidates,
  );
  return (narrowed.find((tool) => tool.name === name) ?? narrowed[0])?.name ?? name;
}

/** Whether a tool's name is a route's own, or that with a counter or a digest after it, or a long one cut short. */
function mayStandFor(toolName: string, routeName: string): boolean {
  if (routeName.length > LONG_NAME_STEM + 8) return toolName.startsWith(routeName.slice(0, LONG_NAME_STEM));
  return toolName.startsWith(routeName) && CLASH_SUFFIX.test(toolName.slice(routeName.length));
}

const namesByList = new WeakMap<ListedTool[], string[]>();

/** Kept for each list, since a sweep looks through the whole of it for each of its tools. */
function conventionalNames(tools: ListedTool[]): string[] {
  const names = namesByList.get(tools) ?? tools.map(({ name }) => conventionalName(name));
  namesByList.set(tools, names);
  return names;
}

/** The route that a `call` step should reach, if it has one. */
export function routeOfCall(target: Target, { call, route }: Step, routes: readonly Operation[]): string | undefined {
  if (call === undefined) return undefined;
  if (call.startsWith("/")) return call;
  return route ?? target.tools?.[call]?.route ?? routesByName(routes).get(call);
}

const routesByList = new WeakMap<readonly Operation[], Map<string, string>>();

function routesByName(routes: readonly Operation[]): Map<string, string> {
  const known =
    routesByList.get(routes) ?? new Map(routes.toReversed().map(({ path }) => [conventionalName(path), path]));
  routesByList.set(routes, known);
  return known;
}

/** The name under which a route's tool takes a parameter. Undefined if its pin leaves the parameter out. */
export function argumentForParam(target: Target, path: string, param: string): string | undefined {
  return argumentIn(pinFor(target, path), param);
}

export function argumentIn(pin: Pin | undefined, param: string): string | undefined {
  const renames = pin?.arguments;
  return renames ? Object.keys(renames).find((argument) => [renames[argument]].flat().includes(param)) : param;
}
