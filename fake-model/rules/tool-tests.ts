import type { Shape, ToolTest } from "./provider-rules.ts";
import { fullName, type OfferedTool } from "./request.ts";

type Schema = Record<string, unknown>;

const NAMED_CHILDREN = ["properties", "patternProperties", "$defs", "definitions"];
const CHILDREN = ["items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not"];

const isSchema = (value: unknown): value is Schema =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const asSchema = (value: unknown): Schema => (isSchema(value) ? value : {});
const propertyNames = (schema: unknown) => Object.keys(asSchema(asSchema(schema).properties));
const requiredNames = (schema: Schema): unknown[] => (Array.isArray(schema.required) ? schema.required : []);
const hasType = (schema: Schema, type: string) => [schema.type].flat().includes(type);

/** A schema and all below it. It follows keywords only, so an argument that is named `items` is not taken for one. */
function subschemas(schema: unknown): Schema[] {
  if (!isSchema(schema)) return [];
  const children = [
    ...NAMED_CHILDREN.flatMap((keyword) => Object.values(asSchema(schema[keyword]))),
    ...CHILDREN.flatMap((keyword) => schema[keyword]),
  ];
  return [schema, ...children.flatMap(subschemas)];
}

const BREAKS_SHAPE: Record<Exclude<Shape, "unique-names">, (tool: OfferedTool) => boolean> = {
  "object-root": ({ schema }) => schema !== undefined && asSchema(schema).type !== "object",
  "root-properties": ({ schema }) => isSchema(schema) && schema.type === "object" && !isSchema(schema.properties),
  "array-items": ({ schema }) => subschemas(schema).some((part) => hasType(part, "array") && !("items" in part)),
  strict: ({ schema, strict }) =>
    strict === true &&
    subschemas(schema)
      .filter((part) => hasType(part, "object"))
      .some(
        (part) =>
          part.additionalProperties !== false || propertyNames(part).some((key) => !requiredNames(part).includes(key)),
      ),
  "one-schema-field": ({ schema, openApiSchema }) => schema !== undefined && openApiSchema !== undefined,
  "single-type": ({ openApiSchema }) =>
    subschemas(openApiSchema).some(({ type }) => Array.isArray(type) || type === ""),
  // A branch of anyOf may require what its parent declares, so only objects are held to this.
  "required-declared": ({ schema, openApiSchema }) =>
    subschemas(schema ?? openApiSchema)
      .filter((part) => String(part.type).toLowerCase() === "object")
      .some((part) => requiredNames(part).some((key) => !propertyNames(part).includes(String(key)))),
};

/** The tools that fail a test. Past a cap, those are the ones that do not fit. */
export function toolsFailing(test: ToolTest, tools: OfferedTool[]): OfferedTool[] {
  if ("maxTools" in test) return tools.slice(test.maxTools);
  if ("maxNameLength" in test) return tools.filter(({ name }) => name.length > test.maxNameLength);
  if ("maxDescriptionLength" in test) {
    return tools.filter(({ description = "" }) => description.length > test.maxDescriptionLength);
  }
  if ("namePattern" in test) {
    const pattern = new RegExp(test.namePattern);
    return tools.filter(({ name, namespace }) => !pattern.test(name) || !pattern.test(namespace ?? name));
  }
  if ("propertyPattern" in test) {
    const pattern = new RegExp(test.propertyPattern);
    return tools.filter(({ schema }) => propertyNames(schema).some((key) => !pattern.test(key)));
  }
  if ("notAtRoot" in test) return tools.filter(({ schema }) => test.notAtRoot.some((key) => key in asSchema(schema)));
  if ("notInOpenApi" in test) {
    return tools.filter(({ openApiSchema }) =>
      subschemas(openApiSchema).some((part) => test.notInOpenApi.some((key) => key in part)),
    );
  }
  if (test.shape !== "unique-names") return tools.filter(BREAKS_SHAPE[test.shape]);
  const names = tools.map(fullName);
  return tools.filter((tool, index) => names.indexOf(fullName(tool)) < index);
}
