// What the schemas of the tools say of the parameters of a learned operation.

import type { Operation, Param } from "../../cases/format/contract.ts";
import { distinct } from "../../cases/format/io/lists.ts";
import { requiredNames } from "../../cases/format/samples.ts";
import type { ListedTool, Mapping } from "../../cases/format/tool-map.ts";
import { argumentIn, argumentSchemas } from "../../cases/format/tool-map.ts";
import { schemaOf } from "./calls.ts";
import { isAddressValue } from "./mappings.ts";
import type { Placed } from "./operations.ts";
import { valuesIn } from "./operations.ts";

/** Gives each parameter what the arguments that travel in it say of it. */
export function describedBy(route: Operation, mappings: Mapping[], tools: ListedTool[], sent: Placed[]): Operation {
  const leftOut = new Set(
    route.params.flatMap(({ name }) => (sent.some((each) => !(name in valuesIn(each, route))) ? name : [])),
  );
  const own = mappings.filter((mapping) => mapping.route === route.path);
  const isOnlyMain = own.length > 0 && !mappings.some(({ also }) => also?.includes(route.path));
  const params = route.params.map((param): Param => {
    const sources = own.map((mapping) => {
      const tool = tools.find(({ name }) => name === mapping.tool) as ListedTool;
      const argument = argumentIn(mapping, param.name) ?? "";
      const value = mapping.examples?.find((args) => Object.hasOwn(args, argument))?.[argument];
      const { type, $ref, anyOf = [], oneOf = [] } = Object(argumentSchemas(tool).get(argument) ?? { type: "" });
      const types = [type ?? $ref ?? [], anyOf, oneOf].flat().filter((each) => (each.type ?? each) !== "null");
      return {
        value,
        isRequired: requiredNames(tool).includes(argument),
        schema: schemaOf(tool, argument),
        isUntyped: types.length !== 1,
        isFilledIn: param.name in (mapping.sends ?? {}) || mapping.computes?.includes(param.name),
      };
    });
    const [{ schema: { enum: choices, minimum, maximum } = {}, value } = {}, second] = sources.filter(
      (each) => each.value !== undefined,
    );
    const isText = param.source !== "body" || route.body !== "json";
    const spelt =
      typeof value === "boolean"
        ? "boolean"
        : Number.isInteger(value) && sources[0]?.schema.type === "integer"
          ? "integer"
          : undefined;
    const isClosed = typeof value === "string" && !isAddressValue(value) && !/^mark\d+q/.test(value);
    const limits = {
      ...(Array.isArray(choices) ? { enum: choices } : isClosed && { pattern: "." }),
      ...(typeof minimum === "number" && { minimum }),
      ...(typeof maximum === "number" && { maximum }),
    };
    // A tool that leaves its default to the plugin says that the plugin has the same.
    const [usual, other] = distinct(sources.map(({ schema }) => ({ of: schema.default })));
    const isLeftOut = isOnlyMain && !other && sources.every(({ isFilledIn }) => !isFilledIn) && leftOut.has(param.name);
    return {
      ...param,
      ...(isLeftOut && typeof (usual?.of ?? {}) !== "object" && usual?.of !== "" && { default: String(usual?.of) }),
      ...(!isText && sources.some(({ isUntyped }) => isUntyped) && { type: "any" }),
      ...(spelt &&
        isOnlyMain &&
        (isText || param.type === "number") &&
        sources.every((each) => each.value === undefined || typeof each.value === typeof value) && { type: spelt }),
      required:
        param.required ||
        (isOnlyMain &&
          sources.every(({ isRequired }) => isRequired) &&
          param.type !== "boolean" &&
          spelt !== "boolean"),
      ...(isAddressValue(value) && { param_type: "address" }),
      ...(isOnlyMain && !second && own.length === 1 && Object.keys(limits).length > 0 && { schema: limits }),
    };
  });
  return { ...route, params };
}
