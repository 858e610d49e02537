import { type Static, Type } from "@sinclair/typebox";
import { closed, oneOf } from "./schema-parts.ts";
import { EFFECTS, PROFILES } from "./vocabulary.ts";

export const ParamSchema = closed({
  name: Type.String(),
  type: Type.String({ description: "string, integer, boolean, number, object, array, json or any." }),
  source: oneOf(["query", "body"]),
  required: Type.Boolean(),
  default: Type.Optional(Type.String({ description: "Always text, as the plugin declares it." })),
  description: Type.Optional(Type.String()),
  param_type: Type.Optional(Type.String({ description: "`address` for an address." })),
  allow_empty: Type.Optional(Type.Boolean()),
  accepts_name: Type.Optional(Type.Boolean({ description: "An address parameter that also takes a symbol's name." })),
  aliases: Type.Optional(Type.Array(Type.String())),
});

export const RouteSchema = closed({
  path: Type.String({ pattern: "^/" }),
  method: oneOf(["GET", "POST"]),
  category: Type.String(),
  description: Type.Optional(Type.String()),
  category_description: Type.Optional(Type.String()),
  servers: Type.Array(oneOf(PROFILES)),
  effect: oneOf(EFFECTS),
  honours_dry_run: Type.Optional(Type.Boolean({ description: "Absent where it is not known." })),
  catalog_only: Type.Optional(Type.Boolean({ description: "In the catalog, but in no schema that the fake serves." })),
  params: Type.Array(ParamSchema),
  params_by_server: Type.Optional(Type.Record(Type.String(), Type.Array(ParamSchema))),
});

export type Param = Static<typeof ParamSchema>;
export type Route = Static<typeof RouteSchema>;
