import { isRecord, parseJson } from "./io/json.ts";
import type { Step } from "./step.ts";

const PLACEHOLDER = /\$\{(\w+)\}/g;
/** The name of a variable may hold that of a backend, as in `${second.url}`. */
const VARIABLE = /\$\{([\w.-]+)\}/g;

/** Stands for the file of the fixture. No step has to extract it. */
export const BINARY = "binary";
/** In a case with `ready: opened`, stands for that program as the server's tools name it. */
export const PROGRAM = "program";

/** What the steps of a case have extracted so far, by name. */
type Extracted = ReadonlyMap<string, unknown>;

export function placeholdersIn({ args, expect }: Step): string[] {
  return [...JSON.stringify([args, expect]).matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

/** A step with the extracted values in its arguments and expectations. Other placeholders stay as they are written. */
export function withExtracted(step: Step, values: Extracted): Step {
  if (values.size === 0) return step;
  const { args, expect } = step;
  return { ...step, ...(args && { args: fill(args, values) }), ...(expect && { expect: fill(expect, values) }) };
}

function fill<Value>(value: Value, values: Extracted): Value;
function fill(value: unknown, values: Extracted): unknown {
  if (Array.isArray(value)) return value.map((item) => fill(item, values));
  if (isRecord(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, fill(item, values)]));
  if (typeof value !== "string") return value;
  // A placeholder that stands alone keeps the type of its value.
  const [, alone = ""] = /^\$\{(\w+)\}$/.exec(value) ?? [];
  if (values.has(alone)) return values.get(alone);
  return value.replace(PLACEHOLDER, (written, name: string) => {
    const found = values.has(name) ? values.get(name) : written;
    return typeof found === "string" ? found : JSON.stringify(found);
  });
}

/** Fills in a session's variables, such as `${url}` and `${port}`. One that has no value stays as it is written. */
export function withVariables(text: string, lookUp: (name: string) => string | undefined): string {
  return text.replace(VARIABLE, (written, name: string) => lookUp(name) ?? written);
}

/** A copy with a value at a path such as `page.cursor`. */
export function withValueAt(root: unknown, path: string, value: unknown): Record<string, unknown> {
  const [key = "", ...rest] = path.split(".");
  const record = isRecord(root) ? root : {};
  return { ...record, [key]: rest.length > 0 ? withValueAt(record[key], rest.join("."), value) : value };
}

/** The value at a path such as `functions.0.address`, or undefined. */
export function valueAt(root: unknown, path: string): unknown {
  let value = root;
  for (const key of path.split(".")) {
    // A resource, for one, carries its JSON as text.
    if (typeof value === "string") value = parseJson(value);
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Record<string, unknown>)[key];
  }
  return value;
}
