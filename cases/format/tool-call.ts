import type { Operation } from "./contract.ts";
import { isRecord, parseExact } from "./io/json.ts";
import { operationsWith, toolCallOf } from "./methods.ts";
import type { Step } from "./step.ts";
import type { Target } from "./target.ts";
import {
  argumentForParam,
  argumentSchemas,
  type ListedTool,
  mappingFor,
  type ToolCallParams,
  toolForRoute,
} from "./tool-map.ts";

export type { ToolCallParams };

/** The tools/call for a step. A tool's name is called as written; a route or a method is put in the server's own terms. */
export function toolCallFor(step: Step, target: Target, routes: Operation[], tools: ListedTool[]): ToolCallParams {
  const { call = "", args = {} } = step;
  const operations = operationsWith(target, call);
  if (operations) return toolCallOf(operations, { method: call, params: args }, tools);
  const byRoute = call.startsWith("/");
  const route = routes.find(({ path }) => path === call);
  const name = byRoute ? toolForRoute(target, route ?? { path: call }, tools) : call;
  const schemas = argumentSchemas(tools.find((tool) => tool.name === name));

  const defaults = [...schemas].flatMap(([argument, schema]) =>
    step.defaults && "default" in schema ? [[argument, schema.default]] : [],
  );
  const given = Object.entries(args).map(([key, value]) => {
    if (!byRoute) return [key, step.asText ? structureAsText(value) : value];
    // A tool need not offer a parameter's aliases.
    const param = (!schemas.has(key) && route?.params.find(({ aliases }) => aliases?.includes(key))?.name) || key;
    const argument = argumentForParam(target, call, param) ?? key;
    // As a model would, write a structure as JSON text where the tool asks for text.
    return [argument, step.asText || takesOnlyText(schemas.get(argument)) ? structureAsText(value) : value];
  });
  // A tool may require an argument that never travels, and that no parameter therefore names.
  const {
    examples: [least = {}] = [],
    arguments: renames = {},
    computes = [],
  } = (byRoute && mappingFor(target, call)) || {};
  const declared = route?.params.filter(({ name }) => !computes.includes(name)) ?? [];
  const own = Object.entries(least).filter(
    ([argument]) => !declared.some(({ name }) => [renames[argument]].flat().includes(name)),
  );
  const made = { name, arguments: { ...Object.fromEntries([...defaults, ...own, ...given]), ...step.select } };
  if (!step.exact) return made;
  const json = step.exact.reduce((text, key) => {
    const member = `${JSON.stringify((byRoute && argumentForParam(target, call, key)) || key)}:`;
    return text.replace(`${member}"${args[key]}"`, () => `${member}${args[key]}`);
  }, JSON.stringify(made));
  return parseExact(json) as ToolCallParams;
}

function structureAsText(value: unknown): unknown {
  return typeof value === "object" && value !== null ? JSON.stringify(value) : value;
}

function takesOnlyText(schema: unknown): boolean {
  const types = typesIn(schema).filter((type) => type !== "null");
  return types.length > 0 && types.every((type) => type === "string");
}

/** The JSON types that a schema admits, through its alternatives. Undefined stands for any. */
function typesIn(schema: unknown): unknown[] {
  if (!isRecord(schema)) return [undefined];
  const branches = schema.anyOf ?? schema.oneOf;
  return Array.isArray(branches) ? branches.flatMap(typesIn) : [schema.type].flat();
}
