// Arguments for a tool of which only its schema is known. Each value is one that no other argument has.
import { isRecord } from "./io/json.ts";
import { valueAt } from "./placeholders.ts";
import { argumentSchemas, type ListedTool } from "./tool-map.ts";

type Schema = Record<string, unknown>;

const MAX_DEPTH = 4;
const MAX_ITEMS = 8;
const ADDRESS_NAME = /addr|offset_hex|^(ea|rva|va|start|end|location|entry_point)$/i;
const HEX_NAME = /bytes|hex/i;

export function requiredNames({ inputSchema }: ListedTool): string[] {
  return isRecord(inputSchema) && Array.isArray(inputSchema.required) ? inputSchema.required.map(String) : [];
}

/** A value for each of the named arguments. Another `round` gives other values. */
export function sampleArguments(tool: ListedTool, names: readonly string[], round = 0): Record<string, unknown> {
  const schemas = argumentSchemas(tool);
  const order = [...schemas.keys()];
  return Object.fromEntries(
    names.map((name) => {
      const counter = { next: (round * 40 + order.indexOf(name) + 1) * 7 };
      return [name, sample(schemas.get(name), name, { root: tool.inputSchema, counter, depth: 0 })];
    }),
  );
}

/** A schema with its reference followed, and with its first alternative that is not null in the place of a choice. */
export function plainSchema(schema: unknown, root: unknown, hops = 0): Schema {
  if (!isRecord(schema) || hops > MAX_DEPTH) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const branches = [anyOf ?? oneOf ?? allOf ?? []].flat();
  const inner =
    typeof $ref === "string"
      ? valueAt(root, $ref.split("/").slice(1).join("."))
      : branches.find((branch) => isRecord(branch) && branch.type !== "null");
  const merged = { ...plainSchema(inner, root, hops + 1), ...own };
  return Array.isArray(merged.type) ? { ...merged, type: merged.type.find((type) => type !== "null") } : merged;
}

/** Whether a key is the one that a sample of a free object has. */
export function isMadeUpKey(key: string): boolean {
  return /^key\d+$/.test(key);
}

function isAddressName(name: string): boolean {
  return ADDRESS_NAME.test(name);
}

function sample(
  written: unknown,
  name: string,
  at: { root: unknown; counter: { next: number }; depth: number },
): unknown {
  const schema = plainSchema(written, at.root);
  const serial = at.counter.next++;
  const number = (key: string, otherwise: number): number =>
    typeof schema[key] === "number" ? schema[key] : otherwise;
  const deeper = { ...at, depth: at.depth + 1 };
  if ("const" in schema) return schema.const;
  if (Array.isArray(schema.enum))
    return schema.enum.find((each) => each !== schema.default && each !== null) ?? schema.enum[0];
  switch (schema.type) {
    case "boolean":
      return schema.default !== true;
    case "integer":
    case "number": {
      const least = number("minimum", number("exclusiveMinimum", 0) + 1);
      const most = number("maximum", number("exclusiveMaximum", Number.POSITIVE_INFINITY) - 1);
      const value = least + ((serial + 3) % Math.max(1, Math.min(most - least + 1, 997)));
      return value === schema.default && value < most ? value + 1 : value;
    }
    case "array": {
      // A second item shows a tool that sends only the first.
      const wanted = Math.max(number("minItems", 0), at.depth === 0 ? 2 : 1);
      const length = at.depth < MAX_DEPTH ? Math.min(wanted, number("maxItems", MAX_ITEMS), MAX_ITEMS) : 0;
      return Array.from({ length }, () => sample(schema.items, name, deeper));
    }
    case "object": {
      const properties = Object.entries(isRecord(schema.properties) && at.depth < MAX_DEPTH ? schema.properties : {});
      if (properties.length > 0)
        return Object.fromEntries(properties.map(([key, part]) => [key, sample(part, key, deeper)]));
      return schema.additionalProperties === false
        ? {}
        : { [`key${serial}`]: sample(schema.additionalProperties, "", deeper) };
    }
    default: {
      const address = `0x${41000 + serial}0`;
      const candidates = [
        isAddressName(name) ? address : HEX_NAME.test(name) ? `c0de${1000 + serial}` : `mark${serial}q`,
        address,
        address.slice(2),
        ...[schema.default, schema.examples].flat().filter((each) => typeof each === "string"),
      ].map((text) => text.padEnd(Math.min(number("minLength", 0), 256), "0").slice(0, number("maxLength", 1000)));
      return candidates.find((text) => matches(schema.pattern, text)) ?? candidates[0];
    }
  }
}

function matches(pattern: unknown, text: string): boolean {
  try {
    return typeof pattern !== "string" || new RegExp(pattern).test(text);
  } catch {
    return true;
  }
}
