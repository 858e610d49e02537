import type { Case } from "./case.ts";
import { backendsOf, caseRoutes } from "./case-parts.ts";
import type { Operation } from "./contract.ts";
import { isRecord } from "./io/json.ts";
import type { Step } from "./step.ts";
import type { Target, WrittenMapping } from "./target.ts";

const LONG_NAME_STEM = 40;
const CLASH_SUFFIX = /^([_-]?\d+|[_-][\da-f]{4,}|_get|_post)?$/;

/** A tool as a server listed it. Only the name is known to be well formed. */
export interface ListedTool {
  name: string;
  description?: unknown;
  inputSchema?: unknown;
  outputSchema?: unknown;
}

export interface ToolCallParams {
  name: string;
  arguments: Record<string, unknown>;
}

/** The tools on one page of a tools/list result. */
export function listedTools(result: unknown): ListedTool[] {
  const tools = isRecord(result) && Array.isArray(result.tools) ? result.tools : [];
  return tools.filter(isRecord).map((tool) => ({ ...tool, name: typeof tool.name === "string" ? tool.name : "" }));
}

/** Such an argument says where the plugin is, so a made-up value would send the call astray. */
export function isLocator(argument: string): boolean {
  return /^(server|endpoint|instance(_id)?|ghidra_server)$|(^|_)(port|url|host|hostname)$/i.test(argument);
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
export type Mapping = Omit<WrittenMapping, "or"> & {
  tool: string;
  /** None is written, so the tool is the route itself: it has the route's name, parameters and defaults. */
  isDerived?: true;
};

const mappingsByMap = new WeakMap<object, Mapping[]>();

/** Each tool's usual mapping comes before any tool's other ones. */
export function writtenMappings({ tools }: Pick<Target, "tools">): Mapping[] {
  if (!tools) return [];
  const known = mappingsByMap.get(tools);
  if (known) return known;
  const entries = Object.entries(tools);
  const mappings = [
    ...entries.map(([tool, { or: _, ...mapping }]) => ({ tool, ...mapping })),
    ...entries.flatMap(([tool, { or = [] }]) => or.map((mapping) => ({ tool, ...mapping }))),
  ];
  mappingsByMap.set(tools, mappings);
  return mappings;
}

export function mappingFor(target: Target, path: string): Mapping | undefined {
  return writtenMappings(target).find(({ route }) => route === path);
}

/** The mapping that a call is held to, whether it names a route or a tool. */
export function mappingOfCall(target: Target, { call = "", route }: Pick<Step, "call" | "route">): Mapping | undefined {
  if (call.startsWith("/")) return mappingFor(target, call) ?? derivedMapping(call);
  const own = writtenMappings(target).filter(({ tool }) => tool === call);
  return (
    own.find((mapping) => mapping.route === route) ??
    own[0] ??
    (route ? { ...derivedMapping(route), tool: call } : undefined)
  );
}

/** A mapping for each tool that serves one of these routes, and for each that is written without a route. */
export function mappingsOn(target: Target, routes: readonly Operation[]): Mapping[] {
  return target.tools ? writtenMappings(target) : routes.map(({ path }) => derivedMapping(path));
}

function derivedMapping(route: string): Mapping {
  return { tool: conventionalName(route), route, isDerived: true };
}

/** The tool that serves a route: the mapped one, or else the one named after it. */
export function toolForRoute(
  target: Target,
  route: Pick<Operation, "path"> & Partial<Pick<Operation, "description" | "params">>,
  tools: ListedTool[],
): string {
  const mapping = mappingFor(target, route.path);
  if (mapping) return mapping.tool;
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

/** The case with the route of each call written into its step. */
export function withRoutes(testCase: Case, target: Target, contractRoutes: readonly Operation[]): Case {
  const adds = backendsOf(testCase).some(([, { add }]) => add);
  const routes = adds ? caseRoutes(contractRoutes, testCase) : contractRoutes;
  const steps = testCase.steps.map((step) => {
    const route = routeOfCall(target, step, routes);
    return route === undefined ? step : { ...step, route };
  });
  return { ...testCase, steps };
}

const routesByList = new WeakMap<readonly Operation[], Map<string, string>>();

function routesByName(routes: readonly Operation[]): Map<string, string> {
  const known =
    routesByList.get(routes) ?? new Map(routes.toReversed().map(({ path }) => [conventionalName(path), path]));
  routesByList.set(routes, known);
  return known;
}

/** The name under which a route's tool takes a parameter. Undefined if its mapping leaves the parameter out. */
export function argumentForParam(target: Target, path: string, param: string): string | undefined {
  return argumentIn(mappingFor(target, path), param);
}

export function argumentIn(mapping: Mapping | undefined, param: string): string | undefined {
  const renames = mapping?.arguments;
  return renames ? Object.keys(renames).find((argument) => [renames[argument]].flat().includes(param)) : param;
}
