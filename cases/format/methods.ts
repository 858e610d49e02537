import { isRecord } from "./io/json.ts";
import type { Operations } from "./methods-schema.ts";
import type { Target } from "./target.ts";
import type { ListedTool, ToolCallParams } from "./tool-map.ts";
import type { Effect } from "./vocabulary.ts";

interface MethodCall {
  method: string;
  params: Record<string, unknown>;
}

/** The target's operations, if it has this method among them. */
export function operationsWith({ operations }: Target, method: string | undefined): Operations | undefined {
  return operations && method !== undefined && effectOf(operations, method) ? operations : undefined;
}

export function allMethods({ effects }: Operations): string[] {
  return Object.values(effects).flat();
}

export function effectOf({ effects }: Operations, method: string): Effect | undefined {
  return Object.entries(effects).find(([, methods]) => methods.includes(method))?.[0] as Effect | undefined;
}

/** One spelling for an operation of a tool, whether the server joins names with dots or with underscores. */
export function operationKey(...parts: unknown[]): string {
  return parts
    .filter((part) => part !== undefined)
    .join("_")
    .replaceAll(".", "_");
}

export function methodKey(operations: Operations, method: string): string {
  const { tool, operation } = placeOf(operations, method);
  return operationKey(tool, operation);
}

/** What every tool's name starts with, up to and including its separator. */
export function toolPrefix(tools: readonly ListedTool[]): string {
  const [first = ""] = tools.map(({ name }) => name);
  const candidates = [...first.matchAll(/[._]/g)].map(({ index }) => first.slice(0, index + 1));
  return candidates.findLast((prefix) => tools.every(({ name }) => name.startsWith(prefix))) ?? "";
}

/** The tools/call for a method. A server may give an operation a tool of its own, which takes the parameters bare. */
export function toolCallOf(
  operations: Operations,
  { method, params }: MethodCall,
  tools: ListedTool[],
): ToolCallParams {
  const prefix = toolPrefix(tools);
  const { tool, operation } = placeOf(operations, method);
  const own = prefix + operationKey(tool, operation);
  if (operation === undefined || tools.some(({ name }) => name === own)) return { name: own, arguments: params };
  return { name: prefix + tool, arguments: { [operations.selector]: operation, [operations.params]: params } };
}

/** The key of each operation that a list of tools offers. */
export function offeredKeys({ selector }: Operations, tools: readonly ListedTool[]): string[] {
  const { length } = toolPrefix(tools);
  return tools.flatMap(({ name, inputSchema }) => {
    const choices = choicesOf(inputSchema, selector);
    return (choices.length > 0 ? choices : [undefined]).map((choice) => operationKey(name.slice(length), choice));
  });
}

/** The methods that a tools/call runs: its own and those that it holds. An unknown one is named by its tool. */
export function methodsRunBy(operations: Operations, { name, arguments: args }: ToolCallParams): MethodCall[] {
  const isNamed = (tool: string): boolean => `_${operationKey(name)}`.endsWith(`_${tool}`);
  const methods = allMethods(operations);
  // A tool for one operation, as help is, may have a parameter that is named like the selector.
  const bare = methods.find((method) => isNamed(methodKey(operations, method)));
  const chosen = methods.find((method) => {
    const { tool, operation } = placeOf(operations, method);
    return operation !== undefined && operation === args[operations.selector] && isNamed(tool);
  });
  const wrapped = args[operations.params];
  const params = bare ? args : isRecord(wrapped) ? wrapped : {};
  return [{ method: bare ?? chosen ?? name, params }, ...methodsHeldIn(params)];
}

/** Each object with a `method`, at any depth: the items of a batch, or a request that is written out. */
export function methodsHeldIn(value: unknown): MethodCall[] {
  if (typeof value !== "object" || value === null) return [];
  const inner = Object.values(value).flatMap(methodsHeldIn);
  if (!isRecord(value) || typeof value.method !== "string") return inner;
  return [{ method: value.method, params: [value.arguments, value.params].find(isRecord) ?? {} }, ...inner];
}

function placeOf({ groups = {} }: Operations, method: string): { tool: string; operation?: string } {
  const [group = "", ...name] = method.split(".");
  const [tool = "", ...part] = ((Object.hasOwn(groups, group) && groups[group]) || group).split("/");
  return name.length === 0 ? { tool } : { tool, operation: [...part, ...name].join(".") };
}

/** The values that a schema allows for an argument, as an enum or as a constant in each alternative. */
function choicesOf(schema: unknown, argument: string): unknown[] {
  if (!isRecord(schema)) return [];
  const rule = isRecord(schema.properties) && schema.properties[argument];
  const own = isRecord(rule) ? [rule.enum ?? rule.const ?? []].flat() : [];
  const branches = [schema.oneOf ?? schema.anyOf ?? []].flat();
  return [...new Set([...own, ...branches.flatMap((branch) => choicesOf(branch, argument))])];
}
