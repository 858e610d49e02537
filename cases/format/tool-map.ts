import type { Operation } from "./contract.ts";
import { isRecord } from "./io/json.ts";
import type { Step } from "./step.ts";
import type { Target } from "./target.ts";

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

export function pinFor(target: Target, path: string): { tool: string; arguments?: Record<string, string> } | undefined {
  const found = Object.entries(target.tools ?? {}).find(([, { route }]) => route === path);
  return found && { tool: found[0], ...found[1] };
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
  const candidates = tools.filter((_, index) => mayStandFor(names[index] ?? "", name));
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
  return route ?? target.tools?.[call]?.route ?? routes.find(({ path }) => conventionalName(path) === call)?.path;
}

/** The name under which a route's tool takes a parameter. Undefined if its pin leaves the parameter out. */
export function argumentForParam(target: Target, path: string, param: string): string | undefined {
  const renames = pinFor(target, path)?.arguments;
  return renames ? Object.keys(renames).find((argument) => renames[argument] === param) : param;
}
